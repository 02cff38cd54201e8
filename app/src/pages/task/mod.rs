//! `/tasks/{id}`: one task, from what was asked to what was merged.

mod actions;
mod facts;
mod rounds;
mod transcript;

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::{
    actions::{Assign, Cancel, Retry},
    facts::{Facts, History, TaskFacts},
    rounds::Rounds,
    transcript::Transcript,
};
use crate::{
    api::{ById, ByIdFields, Query, TaskLink, TaskStatus, schema},
    components::*,
    live::Change,
};

/// The light part of the page. The rounds and the transcript are large, so each is read on its own terms.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "ById")]
struct TaskQuery {
    #[arguments(id: $id)]
    task: Option<Task>,
    agents: Vec<Role>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Task {
    id: Id,
    description_html: String,
    answer_html: Option<String>,
    #[cynic(spread)]
    card: Card,
    #[cynic(spread)]
    facts: TaskFacts,
}

#[derive(Clone, Copy)]
struct Parts {
    rounds: Rounds,
    transcript: Transcript,
    history: History,
}

#[component]
pub(crate) fn TaskPage() -> impl IntoView {
    let params = use_params_map();
    let id = Memo::new(move |_| Id::new(params.read().get("id").unwrap_or_default()));
    // Another task's event can be a dependency that moved on.
    let cares = move |change: &Change| change.is_event() || change.concerns_task(&id.read_untracked());
    let query = Query::new(move || Operation::<TaskQuery, _>::query(ById { id: id.get() }), cares);
    let parts = Parts { rounds: Rounds::new(id), transcript: Transcript::new(id), history: History::new(id) };
    query.view(move |data| {
        let agents = Signal::derive(move || data.read().agents.clone());
        view! {
            {each(move || data.get().task, |task| task.id.inner().into(), move |task| page(task, agents, parts))}
            <Show when=move || data.read().task.is_none()><NotFound /></Show>
        }
    })
}

fn page(task: Memo<Task>, agents: Signal<Vec<Role>>, parts: Parts) -> impl IntoView {
    let id = StoredValue::new(task.read().id.clone());
    let status = move || task.read().card.status;
    let link = Signal::derive(move || {
        task.with(|Task { card, .. }| TaskLink { number: card.number, title: card.title.clone() })
    });
    let title = Signal::derive(move || link.with(|TaskLink { number, title }| format!("#{number} {title}")));
    let workspace = task.read().facts.workspace.clone();
    let parent = view! { <a href=format!("/w/{}", workspace.slug)>{workspace.name}</a> }.into_any();
    let action = view! { <Show when=move || !status().is_over()><Cancel task=id /></Show> }.into_any();
    let prose = |title, html: Option<String>| {
        html.filter(|html| !html.is_empty()).map(|html| view! { <Section title><Prose html /></Section> })
    };
    let description = Memo::new(move |_| Some(task.read().description_html.clone()));
    let answer = Memo::new(move |_| task.read().answer_html.clone());
    view! {
        <Page title class="split task" parent action>
            <div class="lead">
                <div class="standing">
                    {move || standing(task.get().card)}
                    <Show when=move || status() == TaskStatus::Pending && task.read().card.agent.is_none()>
                        <Assign task=id agents=agents.get_untracked() />
                    </Show>
                    <Show when=move || status() == TaskStatus::Blocked>
                        <Retry task=id />
                    </Show>
                </div>
                {move || prose("Description", description.get())}
                {move || prose("Answer", answer.get())}
                {parts.rounds.view(id)}
                <Section title="Transcript">{parts.transcript.view()}</Section>
            </div>
            <aside>
                {move || view! { <Facts card=task.get().card facts=task.get().facts /> }}
                <Section title="History">{parts.history.view(link)}</Section>
            </aside>
        </Page>
    }
}

fn standing(card: Card) -> impl IntoView {
    let track = card.track();
    let tone = if card.needs_you() { Tone::NeedsYou } else { card.status.tone() };
    view! {
        {track}
        {card.live_line()}
        {card.status_reason.map(|reason| view! { <Notice tone><p class="verbatim">{reason}</p></Notice> })}
    }
}
