//! `/tasks/{id}`: one task, from what was asked to what was merged.

mod actions;
mod budget;
mod calls;
mod facts;
mod rounds;
mod transcript;

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::{
    actions::{Assign, Cancel, Pause, Resume, Retry, Steer},
    budget::{Budget, OverBudget},
    calls::Calls,
    facts::{Facts, History, TaskFacts},
    rounds::Rounds,
    transcript::Transcript,
};
use crate::{
    api::{ById, ByIdFields, Mutation, Query, Stage, TaskLink, TaskStatus, schema},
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
    paused: bool,
    cap: Cap,
    #[cynic(rename = "pendingApproval", alias)]
    asked: Option<Approval>,
    #[cynic(spread)]
    card: Card,
    over_budget: bool,
    #[cynic(spread)]
    facts: TaskFacts,
}

#[derive(Clone, Copy)]
struct Parts {
    rounds: Rounds,
    transcript: Transcript,
    history: History,
}

/// What gets a task that stands still going again.
#[derive(Clone, Copy, PartialEq)]
enum Remedy {
    Assign,
    Resume,
    RaiseCap,
    Retry,
}

impl Task {
    fn remedy(&self) -> Option<Remedy> {
        match self.card.status {
            TaskStatus::Pending if self.card.agent.is_none() => Some(Remedy::Assign),
            TaskStatus::Blocked if self.paused => Some(Remedy::Resume),
            TaskStatus::Blocked if self.over_budget => Some(Remedy::RaiseCap),
            TaskStatus::Blocked | TaskStatus::Cancelled | TaskStatus::Failed => Some(Remedy::Retry),
            _ => None,
        }
    }

    fn can_pause(&self) -> bool {
        matches!(self.card.status, TaskStatus::Assigned | TaskStatus::InProgress | TaskStatus::Review)
            && self.asked.is_none()
    }

    /// A retry has a comment of its own.
    fn can_steer(&self) -> bool {
        !self.card.status.is_over() && !matches!(self.remedy(), Some(Remedy::Assign | Remedy::Retry))
    }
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
    let pausing = Mutation::new();
    let action = view! {
        <Show when=move || task.read().can_pause()><Pause task=id pausing /></Show>
        <Show when=move || !status().is_over()><Cancel task=id /></Show>
    }
    .into_any();
    let (cap, spend) = (Memo::new(move |_| task.read().cap.clone()), Memo::new(move |_| task.read().card.spend));
    let remedy = Memo::new(move |_| task.read().remedy());
    let remedy = move || {
        remedy.get().map(|remedy| match remedy {
            Remedy::Assign => view! { <Assign task=id agents=agents.get_untracked() /> }.into_any(),
            Remedy::Resume => view! { <Resume task=id /> }.into_any(),
            Remedy::RaiseCap => {
                view! { <OverBudget cap reason=Signal::derive(move || task.get().card.status_reason) /> }.into_any()
            }
            Remedy::Retry => view! { <Retry task=id /> }.into_any(),
        })
    };
    let asked = move || task.get().asked.filter(|approval| !approval.is_merge());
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
                    <Problem of=pausing />
                    {remedy}
                    {each(asked, |approval| approval.number.to_string(), |approval| permit(approval.get()))}
                </div>
                {move || prose("Description", description.get())}
                {move || prose("Answer", answer.get())}
                {parts.rounds.view(id)}
                <Section title="Transcript">
                    {parts.transcript.view()}
                    <Show when=move || task.read().can_steer()>
                        <Steer task=id submitted=Signal::derive(move || task.read().card.stage != Stage::Code) />
                    </Show>
                </Section>
                <Calls task=id />
            </div>
            <aside>
                {move || view! { <Facts card=task.get().card facts=task.get().facts /> }}
                <Section title="Spend"><Budget cap spend /></Section>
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

fn permit(approval: Approval) -> impl IntoView {
    let number = approval.number;
    view! {
        <article class="approval" aria-label=format!("Approval #{number}")>
            <Permit approval=approval.clone() />
            <Decision approval place=number.to_string() />
        </article>
    }
}
