//! Rows that the API has worded: messages, channels, inboxes, decisions and agent tokens.

use cynic::{Id, QueryFragment};
use leptos::prelude::*;

use super::{Ago, Badge, Button, Filters, Notice, Problem, Prose, Tone, chips, each};
use crate::{
    api::{Mutation, schema},
    clock::Time,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Entry {
    id: Id,
    opens: Option<String>,
    current: bool,
    title: String,
    flags: Vec<String>,
    text: Option<String>,
    html: Option<String>,
    problem: Option<String>,
    chips: Vec<String>,
    notes: Vec<String>,
    task_id: Option<Id>,
    time: Option<Time>,
    action: Option<String>,
}

/// `act` is what the button of an entry does with its id.
pub(crate) fn entries(all: Signal<Vec<Entry>>, act: fn(Mutation, Id)) -> AnyView {
    let filters = Filters::new();
    let row = move |entry: Memo<Entry>| {
        let acting = Mutation::new();
        move || entry.get().view(filters, acting, act)
    };
    each(move || all.get(), |entry| format!("{}{}", entry.opens.as_deref().unwrap_or_default(), entry.id.inner()), row)
}

impl Entry {
    fn view(self, filters: Filters, acting: Mutation, act: fn(Mutation, Id)) -> AnyView {
        let (id, opens) = (self.id.clone(), self.opens);
        let href = move || opens.as_ref().map(|name| filters.href(&[name], id.inner()));
        let mut head = vec![view! { <a href=href data-noscroll>{self.title}</a> }.into_any()];
        head.extend(self.flags.into_iter().map(|text| view! { <Badge tone=Tone::NeedsYou text /> }.into_any()));
        head.extend(self.time.map(|time| view! { <Ago time /> }.into_any()));

        let mut notes: Vec<_> = self.notes.into_iter().map(|note| view! { <span>{note}</span> }.into_any()).collect();
        notes.extend(self.task_id.map(|id| {
            view! { <a href=format!("/tasks/{}", id.inner())>{format!("Task #{}", id.inner())}</a> }.into_any()
        }));

        let parts = [
            Some(line("title", head)),
            self.text.map(|text| line("verbatim", vec![text.into_any()])),
            self.html.map(|html| view! { <Prose html /> }.into_any()),
            self.problem.map(|problem| view! { <Notice tone=Tone::NeedsYou>{problem}</Notice> }.into_any()),
            chips(self.chips, "labels"),
            Some(line("meta", notes)),
            Some(view! { <Problem of=acting /> }.into_any()),
            self.action.map(|label| {
                view! { <Button starts=acting on_click=move || act(acting, self.id.clone())>{label}</Button> }
                    .into_any()
            }),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        view! { <article class="row entry" aria-current=self.current.then_some("true")>{parts}</article> }.into_any()
    }
}

fn line(class: &'static str, parts: Vec<AnyView>) -> AnyView {
    view! { <p class=class>{parts}</p> }.into_any()
}
