//! An agent at a glance.

use cynic::{Enum, Id, QueryFragment};
use leptos::prelude::*;

use super::{Roster, agent_form::AgentForm, shutdown};
use crate::{
    api::{TaskStatus, schema},
    clock::Time,
    components::*,
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Agent {
    pub(super) id: Id,
    pub(super) name: String,
    pub(super) role: String,
    pub(super) model_id: Option<Id>,
    pub(super) program_id: Option<Id>,
    status: AgentStatus,
    pub(super) switched_off: bool,
    pub(super) outside: bool,
    /// Only an outside agent or a teammate has one.
    pub(super) origin: Option<String>,
    asked_to_shut_down: bool,
    pub(super) capabilities: Vec<String>,
    pub(super) instructions: String,
    last_seen_at: Option<Time>,
    current_tasks: Vec<CurrentTask>,
    workload: Vec<TaskCount>,
    spent_this_month: Option<Spend>,
    pub(super) revision: String,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(crate) enum AgentStatus {
    Busy,
    Active,
    Idle,
    Offline,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task")]
pub(crate) struct CurrentTask {
    number: i32,
    title: String,
    activity: Option<String>,
    activity_since: Option<Time>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct TaskCount {
    status: TaskStatus,
    count: i32,
}

pub(super) fn row(agent: Memo<Agent>, roster: Roster) -> AnyView {
    let editing = DialogState::default();
    view! {
        <article class="row agent" id=format!("agent-{}", agent.read().key()) aria-label=move || agent.get().name>
            {move || agent.read().identity(roster)}
            {move || agent.read().work()}
            {move || agent.read().record()}
            <div class="actions">
                {agent.read().origin.is_some().then(|| shutdown::button(agent, roster.rights))}
                <Show when=move || roster.admin.get()>
                    <Button class="quiet" on_click=move || editing.show()>"Edit"</Button>
                </Show>
            </div>
            <Dialog title="Edit agent" state=editing revision=Signal::derive(move || agent.get().revision)>
                <AgentForm agent roster editing />
            </Dialog>
        </article>
    }
    .into_any()
}

impl Agent {
    pub(super) fn key(&self) -> String {
        self.id.inner().into()
    }

    /// Whether each of the words is in its name, role, status, origin or capabilities.
    pub(super) fn matches(&self, words: &str) -> bool {
        let about = [&self.name, &self.role, self.look().1, self.origin.as_deref().unwrap_or_default()].join(" ");
        let about = format!("{about} {}", self.capabilities.join(" ")).to_ascii_lowercase();
        words.to_ascii_lowercase().split_whitespace().all(|word| about.contains(word))
    }

    fn look(&self) -> (Tone, &'static str) {
        match self.status {
            AgentStatus::Busy => (Tone::Working, "Busy"),
            AgentStatus::Active => (Tone::Proven, "Active"),
            AgentStatus::Idle => (Tone::Waiting, "Idle"),
            AgentStatus::Offline if self.switched_off => (Tone::NeedsYou, "Offline"),
            AgentStatus::Offline => (Tone::Waiting, "Offline"),
        }
    }

    fn identity(&self, roster: Roster) -> AnyView {
        let (tone, text) = self.look();
        let leaving = self.asked_to_shut_down.then(|| "Asked to shut down".into());
        let role = Some(words::role(&self.role)).filter(|role| !role.eq_ignore_ascii_case(&self.name));
        let runs_on = roster.models.program_name(&self.program_id).or_else(|| roster.models.name(&self.model_id));
        let about = [role, runs_on, self.origin.clone(), leaving];
        let about = about.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        view! {
            <div class="identity">
                <p class="title">{self.name.clone()} <Badge tone text /></p>
                {(!about.is_empty()).then(|| view! { <p class="meta">{about}</p> })}
                {chips(self.capabilities.clone(), "labels")}
            </div>
        }
        .into_any()
    }

    fn work(&self) -> AnyView {
        let count = |&TaskCount { status, count }: &TaskCount| {
            let label = if status == TaskStatus::Review { "in review" } else { status.label() };
            view! { <li>{status.icon()} {format!("{count} {}", label.to_ascii_lowercase())}</li> }
        };
        view! {
            <div class="work">
                {self.current_tasks.iter().map(CurrentTask::view).collect_view()}
                <ul class="task-counts" aria-label="Workload">{self.workload.iter().map(count).collect_view()}</ul>
            </div>
        }
        .into_any()
    }

    fn record(&self) -> AnyView {
        let heartbeat = match self.last_seen_at {
            Some(time) => view! { {if self.outside { "Last heard " } else { "Last step " }} <Ago time /> }.into_any(),
            None if self.outside => "Not heard from yet".into_any(),
            None => "No step yet".into_any(),
        };
        let spent = self.spent_this_month.filter(|spend| spend.tokens > 0.0 || spend.dollars > 0.0);
        view! {
            <div class="record">
                <p>{heartbeat}</p>
                {spent.map(|spend| view! { <p>{format!("{} this month", spend.cost())}</p> })}
            </div>
        }
        .into_any()
    }
}

impl CurrentTask {
    pub(crate) fn view(&self) -> AnyView {
        let activity = self.activity.clone().unwrap_or_else(|| "Working".into());
        view! {
            <div class="doing">{task_link(self.number, &self.title)}</div>
            <LiveLine activity since=self.activity_since />
        }
        .into_any()
    }
}
