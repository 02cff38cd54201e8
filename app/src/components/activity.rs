//! Lines of the activity log.

use cynic::{Id, QueryFragment};
use leptos::prelude::*;

use super::{Ago, each};
use crate::{
    api::{PageInfo, TaskLink, schema},
    clock::Time,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Event {
    cursor: String,
    actor: String,
    summary: String,
    task_id: Option<Id>,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct EventConnection {
    pub(crate) nodes: Vec<Event>,
    pub(crate) page_info: PageInfo,
}

/// Lines link to their tasks, except in the history `of` one task, where they leave out its title instead.
#[component]
pub(crate) fn Activity(events: Signal<Vec<Event>>, #[prop(optional)] of: Option<Signal<TaskLink>>) -> impl IntoView {
    let line = move |event: Memo<Event>| {
        let event = event.get();
        let href = event.task_id.filter(|_| of.is_none()).map(|id| format!("/tasks/{}", id.inner()));
        let summary = match of.map(|task| task.get()) {
            Some(TaskLink { number, title }) => {
                event.summary.replace(&format!("#{number} {title}"), &format!("#{number}"))
            }
            None => event.summary,
        };
        view! {
            <li>
                <a href=href><b>{event.actor}</b> {format!(" {summary}")}</a>
                <Ago time=event.created_at />
            </li>
        }
    };
    view! {
        <ol class="activity">
            {each(move || events.get(), |event| event.cursor.clone(), line)}
            <li class="if-empty">"What people and agents do will appear here."</li>
        </ol>
    }
}
