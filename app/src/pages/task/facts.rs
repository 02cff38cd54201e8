//! The side of a task's page: where it stands, its branches, its files, and the tasks around it.

use cynic::{Id, QueryFragment};
use leptos::prelude::*;

use super::state::ReadingFields;
use crate::{
    api::{Agent, TaskLink, TaskStatus, schema},
    clock::Time,
    components::{Ago, Card, Facts, PriorityMark, WorkspaceState, chips, code, task_link},
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task", variables = "Reading")]
pub(super) struct TaskFacts {
    pub(super) workspace: Workspace,
    pub(super) owner: String,
    reporter: Option<Agent>,
    pub(super) files: Vec<String>,
    holds_files: bool,
    pub(super) target_branch: Option<String>,
    start_branch: Option<String>,
    start_pull_request: Option<i32>,
    feature_branch: Option<String>,
    pull_request: Option<PullRequest>,
    parent: Option<Relative>,
    pub(super) subtasks: Vec<Linked>,
    depends_on: Vec<Linked>,
    dependents: Vec<Relative>,
    reverts: Option<Relative>,
    pub(super) reverted_by: Option<Relative>,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(variables = "Reading")]
pub(super) struct Workspace {
    pub(super) id: Id,
    pub(super) slug: String,
    pub(super) name: String,
    pub(super) state: WorkspaceState,
    #[directives(include(if: $queued))]
    merge_queue: Option<Vec<TaskLink>>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct PullRequest {
    number: i32,
    url: String,
    branch: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task")]
pub(super) struct Relative {
    pub(super) number: i32,
    pub(super) title: String,
    pub(super) status: TaskStatus,
}

/// A task with those that it waits for.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task")]
pub(super) struct Linked {
    number: i32,
    title: String,
    status: TaskStatus,
    depends_on: Vec<Relative>,
}

impl TaskFacts {
    /// Apart from its subtasks.
    pub(super) fn needed(&self) -> Vec<Relative> {
        self.depends_on.iter().filter(|task| !self.subtasks.contains(task)).map(Linked::task).collect()
    }

    /// Pairs of a task and one that waits for it, around the task of this `card`.
    pub(super) fn edges(&self, card: &Card) -> Vec<(Relative, Relative)> {
        let own = Relative { number: card.number, title: card.title.clone(), status: card.status };
        // A subtask that another waits for leads here by way of that one.
        let leads_on = |linked: &&Linked| {
            self.subtasks.contains(linked)
                && self.subtasks.iter().any(|other| other.depends_on.contains(&linked.task()))
        };
        let direct = self.depends_on.iter().filter(|linked| !leads_on(linked));
        let mut edges: Vec<_> = direct.map(|linked| (linked.task(), own.clone())).collect();
        edges.extend(self.dependents.iter().map(|task| (own.clone(), task.clone())));
        let others = self.depends_on.iter().filter(|linked| !self.subtasks.contains(linked));
        for linked in self.subtasks.iter().chain(others) {
            edges.extend(linked.depends_on.iter().map(|needed| (needed.clone(), linked.task())));
        }
        edges
    }

    pub(super) fn view(self, card: Card) -> AnyView {
        let queue = self.workspace.merge_queue.as_deref().unwrap_or_default();
        let place = queue.iter().position(|task| task.number == card.number);
        let needed = self.needed().iter().map(Relative::link).collect();
        let waiting = self.dependents.iter().filter(|&task| Some(task) != self.parent.as_ref());
        let start = match self.start_pull_request {
            Some(number) => Some(format!("Pull request {number}").into_any()),
            None => self.start_branch.filter(|branch| Some(branch) != self.feature_branch.as_ref()).map(code),
        };
        let reverted = self.reverted_by.as_ref().is_some_and(|revert| revert.status == TaskStatus::Completed);
        Facts::default()
            .one("Status", Some(view! { {card.status.icon()} {card.status.label()} }.into_any()))
            .one("Merge queue", place.map(|place| format!("{} of {}", place + 1, queue.len()).into_any()))
            .one("Priority", Some(view! { <PriorityMark priority=card.priority /> }.into_any()))
            .text("Agent", card.agent.as_ref().map_or("Unassigned", |agent| &agent.name))
            .text("Reporter", self.reporter.as_ref().map_or(&self.owner, |agent| &agent.name))
            .text("Owner", &self.owner)
            .one("Created", Some(view! { <Ago time=self.created_at /> }.into_any()))
            .one("Labels", chips(card.labels, "labels"))
            .one("Target", self.target_branch.map(code))
            .one("Started from", start)
            .one("Feature branch", self.feature_branch.map(code))
            .one("Pull request", self.pull_request.map(PullRequest::link))
            .one(if self.holds_files { "Holds files" } else { "Files, not held" }, chips(self.files, "paths"))
            .one("Subtask of", self.parent.as_ref().map(Relative::link))
            .list("Depends on", needed)
            .list("Needed by", waiting.map(Relative::link).collect())
            .one("Reverts", self.reverts.as_ref().map(Relative::link))
            .one(if reverted { "Reverted by" } else { "Its revert" }, self.reverted_by.as_ref().map(Relative::link))
            .view()
    }
}

impl Linked {
    pub(super) fn task(&self) -> Relative {
        Relative { number: self.number, title: self.title.clone(), status: self.status }
    }
}

impl PullRequest {
    fn link(self) -> AnyView {
        let text = format!("#{} on GitHub", self.number);
        view! { <p><a href=self.url rel="external noreferrer" title=self.branch>{text}</a></p> }.into_any()
    }
}

impl Relative {
    pub(super) fn row(&self) -> AnyView {
        view! {
            <div class="row slim">
                {self.status.icon()}
                <div class="grow">{task_link(self.number, &self.title)}</div>
                <span class="muted">{self.status.label()}</span>
            </div>
        }
        .into_any()
    }

    fn link(&self) -> AnyView {
        view! { <span title=self.status.label()>{self.status.icon()}</span> {task_link(self.number, &self.title)} }
            .into_any()
    }
}
