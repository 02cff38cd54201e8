//! `/tasks/{id}`: one task, from what was asked to what was merged.

mod actions;
mod budget;
mod calls;
mod comments;
mod composer;
mod edit;
mod facts;
mod graph;
mod history;
mod layout;
mod rounds;
mod state;
mod step;
mod transcript;

use cynic::{Id, Operation};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use self::{
    actions::{Assign, Cancel, Pause, Resume, Retry, Revert},
    budget::{Budget, OverBudget},
    calls::Calls,
    comments::Comments,
    composer::Composer,
    edit::EditTask,
    history::History,
    rounds::Rounds,
    state::{Reading, Remedy, Task, TaskQuery},
    transcript::Transcript,
};
use super::artifacts::{Filter, Shelf, UploadButton};
use crate::{
    api::{Mutation, Query, TaskLink},
    components::*,
    live::Change,
};

#[derive(Clone, Copy)]
struct Parts {
    rounds: Rounds,
    transcript: Transcript,
    comments: Comments,
    history: History,
    artifacts: Shelf,
}

#[component]
pub(crate) fn TaskPage() -> impl IntoView {
    let params = use_params_map();
    let id = Memo::new(move |_| Id::new(params.read().get("id").unwrap_or_default()));
    // Another task's event can be a dependency that moved on.
    let cares = move |change: &Change| change.is_event() || change.concerns_task(&id.read_untracked());
    let queued = RwSignal::new(false);
    let query =
        Query::new(move || Operation::<TaskQuery, _>::query(Reading { id: id.get(), queued: queued.get() }), cares);
    let parts = Parts {
        rounds: Rounds::new(id),
        transcript: Transcript::new(id),
        comments: Comments::new(id),
        history: History::new(id),
        artifacts: Shelf::new(Memo::new(move |_| Filter::of_task(id.get()))),
    };
    query.view(move |data| {
        let agents = Signal::derive(move || data.read().agents.clone());
        let rights = Memo::new(move |_| data.read().viewer);
        Effect::new(move || queued.set(data.read().task().is_some_and(|task| task.is_merging())));
        view! {
            {each(move || data.read().task(), |task| task.state.id.inner().into(), move |task| page(task, agents, rights, parts))}
            <Show when=move || data.read().task().is_none()><NotFound /></Show>
        }
    })
}

fn page(task: Memo<Task>, agents: Signal<Vec<Role>>, rights: Memo<Rights>, parts: Parts) -> impl IntoView {
    let may_work = move || rights.read().has(Right::Work);
    let id = StoredValue::new(task.read().state.id.clone());
    let status = move || task.read().card.status;
    let link = Signal::derive(move || {
        task.with(|Task { card, .. }| TaskLink { number: card.number, title: card.title.clone() })
    });
    let title = Signal::derive(move || link.with(|TaskLink { number, title }| format!("#{number} {title}")));
    let workspace = task.read().facts.workspace.clone();
    let parent = view! { <a href=format!("/w/{}", workspace.slug)>{workspace.name}</a> }.into_any();
    let pausing = Mutation::new();
    let action = view! {
        <Show when=move || may_work() && task.read().can_pause()><Pause task=id pausing /></Show>
        <Show when=move || may_work() && !status().is_over()><Cancel task=id /></Show>
        <Revert task=id possible=Signal::derive(move || may_work() && task.read().can_revert()) />
    }
    .into_any();
    let (cap, spend) = (Memo::new(move |_| task.read().state.cap.clone()), Memo::new(move |_| task.read().card.spend));
    let remedy = Memo::new(move |_| {
        task.read()
            .remedy()
            .filter(|&remedy| if remedy == Remedy::RaiseCap { rights.read().has(Right::Approve) } else { may_work() })
    });
    let remedy = move || {
        remedy.get().map(|remedy| match remedy {
            Remedy::Assign => {
                view! { <Assign task=id choices=untrack(|| task.read().assignees(&agents.read())) /> }.into_any()
            }
            Remedy::Resume => view! { <Resume task=id /> }.into_any(),
            Remedy::RaiseCap => {
                view! { <OverBudget cap reason=Signal::derive(move || task.get().card.status_reason) /> }.into_any()
            }
            Remedy::Retry => view! { <Retry task=id /> }.into_any(),
        })
    };
    let asked = move || task.get().state.asked.filter(|asked| !asked.is_merge());
    let prose = |title, html: Option<String>| {
        html.filter(|html| !html.is_empty()).map(|html| view! { <Section title><Prose html /></Section> })
    };
    let description = Memo::new(move |_| Some(task.read().state.description_html.clone()));
    // A plan that is all that was asked for is the answer too.
    let plan = Memo::new(move |_| {
        task.with(|task| task.state.plan_html.clone().filter(|_| task.state.plan_html != task.state.answer_html))
    });
    let subtasks = move || task.read().facts.subtasks.iter().map(|subtask| subtask.task().row()).collect::<Vec<_>>();
    let answer = Memo::new(move |_| task.read().state.answer_html.clone());
    view! {
        <Page title class="split task" parent action>
            <div class="lead">
                <div class="standing">
                    {move || standing(task.get())}
                    <Problem of=pausing />
                    {remedy}
                    {each(asked, |asked| asked.number.to_string(), move |asked| question(task, asked))}
                </div>
                {move || prose("Description", description.get())}
                {move || prose("Plan", plan.get())}
                {move || prose("Answer", answer.get())}
                <Show when=move || !task.read().facts.subtasks.is_empty()>
                    <Section title="Subtasks">
                        <div class="rows">{subtasks}</div>
                    </Section>
                </Show>
                {graph::section(Memo::new(move |_| task.read().facts.edges(&task.read().card)), link.read().number)}
                {parts.rounds.view(id)}
                <Section title="Artifacts" id="task-artifacts">{parts.artifacts.view(None)}</Section>
                <Section title="Transcript">{parts.transcript.view()}</Section>
                <Section title="Comments" id="comments">
                    {parts.comments.view()}
                    <Show when=may_work>
                        <Composer task=id steering=Memo::new(move |_| task.read().state.steering.clone()) />
                    </Show>
                </Section>
                <Calls task=id />
            </div>
            <aside>
                {details(task, id, agents, rights)}
                <Section title="Spend"><Budget cap spend rights /></Section>
                <Section title="History">{parts.history.view(link)}</Section>
            </aside>
        </Page>
    }
}

fn details(task: Memo<Task>, id: StoredValue<Id>, agents: Signal<Vec<Role>>, rights: Memo<Rights>) -> AnyView {
    let [editing, adding, reassigning] = [(); 3].map(|()| DialogState::default());
    view! {
        <div class="section">
            {move || task.get().facts.view(task.get().card)}
            <Show when=move || rights.read().has(Right::Work) && !task.read().is_archived()>
                <div class="actions">
                    <Button on_click=move || editing.show()>"Edit"</Button>
                    <Show when=move || !task.read().card.status.is_over()>
                        <Button on_click=move || adding.show()>"Add subtask"</Button>
                    </Show>
                    <Show when=move || task.read().can_reassign()>
                        <Button on_click=move || reassigning.show()>"Reassign"</Button>
                    </Show>
                    <UploadButton label="Attach a file" to=task.with_untracked(Task::destination) />
                </div>
            </Show>
            <Dialog title="Edit task" state=editing revision=Signal::derive(move || task.read().state.revision.clone())>
                <EditTask task editing />
            </Dialog>
            <Dialog title="Reassign task" state=reassigning>
                <Assign task=id choices=task.read().assignees(&agents.read()) dialog=reassigning />
            </Dialog>
            <Dialog title="New subtask" state=adding>
                <NewTask
                    workspace=task.get().facts.workspace.id
                    agents=agents.get()
                    parent=task.get().state.id
                    on_created=move || adding.finish()
                />
            </Dialog>
        </div>
    }
    .into_any()
}

fn standing(Task { card, state, .. }: Task) -> impl IntoView {
    let track = card.track(state.stages);
    let tone = if card.needs_you() { Tone::NeedsYou } else { card.status.tone() };
    view! {
        {track}
        {card.live_line()}
        {card.status_reason.map(|reason| view! { <Notice tone><p class="verbatim">{reason}</p></Notice> })}
    }
}

fn question(task: Memo<Task>, approval: Memo<Approval>) -> impl IntoView {
    let (number, plan) = (approval.read().number, task.get().state.proposal.and_then(|proposal| proposal.plan));
    view! {
        <article class="approval" aria-label=format!("Approval #{number}")>
            {approval.get().matter(plan)}
            <Decision approval place=number.to_string() />
        </article>
    }
}
