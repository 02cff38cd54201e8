//! `/tasks/{id}`: one task, from what was asked to what was merged.

mod actions;
mod budget;
mod calls;
mod comments;
mod edit;
mod facts;
mod history;
mod rounds;
mod transcript;

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::{
    actions::{Assign, Cancel, Pause, Resume, Retry, Revert, Steer},
    budget::{Budget, OverBudget},
    calls::Calls,
    comments::Comments,
    edit::EditTask,
    facts::{Relative, TaskFacts},
    history::History,
    rounds::Rounds,
    transcript::Transcript,
};
use crate::{
    api::{ById, ByIdFields, Mutation, Query, TaskLink, TaskStatus, schema},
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
    plan_html: Option<String>,
    stages: Vec<TaskStage>,
    paused: bool,
    cap: Cap,
    #[cynic(rename = "pendingApproval", alias)]
    asked: Option<Question>,
    #[cynic(spread)]
    card: Card,
    over_budget: bool,
    #[cynic(spread)]
    facts: TaskFacts,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
struct Question {
    #[cynic(spread)]
    approval: Approval,
    plan: Option<Plan>,
}

#[derive(Clone, Copy)]
struct Parts {
    rounds: Rounds,
    transcript: Transcript,
    comments: Comments,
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
            TaskStatus::Pending if self.card.agent.is_none() && self.facts.subtasks.is_empty() => Some(Remedy::Assign),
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
        !self.card.status.is_over() && self.card.agent.is_some() && self.remedy() != Some(Remedy::Retry)
    }

    fn can_revert(&self) -> bool {
        let given_up = |revert: &Relative| matches!(revert.status, TaskStatus::Cancelled | TaskStatus::Failed);
        let merged = self.stages.last().is_some_and(|delivery| delivery.state == StageState::Done);
        merged && self.facts.reverted_by.as_ref().is_none_or(given_up)
    }
}

#[component]
pub(crate) fn TaskPage() -> impl IntoView {
    let params = use_params_map();
    let id = Memo::new(move |_| Id::new(params.read().get("id").unwrap_or_default()));
    // Another task's event can be a dependency that moved on.
    let cares = move |change: &Change| change.is_event() || change.concerns_task(&id.read_untracked());
    let query = Query::new(move || Operation::<TaskQuery, _>::query(ById { id: id.get() }), cares);
    let parts = Parts {
        rounds: Rounds::new(id),
        transcript: Transcript::new(id),
        comments: Comments::new(id),
        history: History::new(id),
    };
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
        <Revert task=id possible=Signal::derive(move || task.read().can_revert()) />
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
    let asked = move || task.get().asked.filter(|asked| !asked.approval.is_merge());
    let prose = |title, html: Option<String>| {
        html.filter(|html| !html.is_empty()).map(|html| view! { <Section title><Prose html /></Section> })
    };
    let description = Memo::new(move |_| Some(task.read().description_html.clone()));
    // A plan that is all that was asked for is the answer too.
    let plan =
        Memo::new(move |_| task.with(|task| task.plan_html.clone().filter(|_| task.plan_html != task.answer_html)));
    let subtasks = move || task.read().facts.subtasks.iter().map(Relative::row).collect::<Vec<_>>();
    let answer = Memo::new(move |_| task.read().answer_html.clone());
    view! {
        <Page title class="split task" parent action>
            <div class="lead">
                <div class="standing">
                    {move || standing(task.get())}
                    <Problem of=pausing />
                    {remedy}
                    {each(asked, |asked| asked.approval.number.to_string(), |asked| question(asked.get()))}
                </div>
                {move || prose("Description", description.get())}
                {move || prose("Plan", plan.get())}
                {move || prose("Answer", answer.get())}
                <Show when=move || !task.read().facts.subtasks.is_empty()>
                    <Section title="Subtasks">
                        <div class="rows">{subtasks}</div>
                    </Section>
                </Show>
                {parts.rounds.view(id)}
                <Section title="Transcript">
                    {parts.transcript.view()}
                    <Show when=move || task.read().can_steer()>
                        <Steer task=id stage=Signal::derive(move || task.read().card.stage) />
                    </Show>
                </Section>
                <Section title="Comments">{parts.comments.view()}</Section>
                <Calls task=id />
            </div>
            <aside>
                {details(task, agents)}
                <Section title="Spend"><Budget cap spend /></Section>
                <Section title="History">{parts.history.view(link)}</Section>
            </aside>
        </Page>
    }
}

fn details(task: Memo<Task>, agents: Signal<Vec<Role>>) -> AnyView {
    let (editing, adding) = (DialogState::default(), DialogState::default());
    view! {
        <div class="section">
            {move || task.get().facts.view(task.get().card)}
            <div class="actions">
                <Button on_click=move || editing.show()>"Edit"</Button>
                <Show when=move || !task.read().card.status.is_over()>
                    <Button on_click=move || adding.show()>"Add subtask"</Button>
                </Show>
            </div>
            <Dialog title="Edit task" state=editing><EditTask task=task.get() editing /></Dialog>
            <Dialog title="New subtask" state=adding>
                <NewTask
                    workspace=task.get().facts.workspace.id
                    agents=agents.get()
                    parent=task.get().id
                    on_created=move || adding.finish()
                />
            </Dialog>
        </div>
    }
    .into_any()
}

fn standing(Task { card, stages, .. }: Task) -> impl IntoView {
    let track = card.track(stages);
    let tone = if card.needs_you() { Tone::NeedsYou } else { card.status.tone() };
    view! {
        {track}
        {card.live_line()}
        {card.status_reason.map(|reason| view! { <Notice tone><p class="verbatim">{reason}</p></Notice> })}
    }
}

fn question(Question { approval, plan }: Question) -> impl IntoView {
    let number = approval.number;
    let asked = plan.map_or_else(|| view! { <Permit approval=approval.clone() /> }.into_any(), Plan::view);
    view! {
        <article class="approval" aria-label=format!("Approval #{number}")>
            {asked}
            <Decision approval place=number.to_string() />
        </article>
    }
}
