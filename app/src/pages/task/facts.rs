//! The side of a task's page: where it stands, its branches, its files, and the tasks around it.

use cynic::{Id, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{TaskLink, TaskStatus, schema},
    clock::Time,
    components::{Ago, Card, Facts, PriorityMark, chips, code, task_link},
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task")]
pub(super) struct TaskFacts {
    pub(super) workspace: Workspace,
    owner: String,
    pub(super) files: Vec<String>,
    holds_files: bool,
    pub(super) target_branch: Option<String>,
    start_branch: Option<String>,
    start_pull_request: Option<i32>,
    feature_branch: Option<String>,
    pull_request: Option<PullRequest>,
    parent: Option<Relative>,
    pub(super) subtasks: Vec<Relative>,
    depends_on: Vec<Relative>,
    dependents: Vec<Relative>,
    reverts: Option<Relative>,
    pub(super) reverted_by: Option<Relative>,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Workspace {
    pub(super) id: Id,
    pub(super) slug: String,
    pub(super) name: String,
    merge_queue: Vec<TaskLink>,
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
    title: String,
    pub(super) status: TaskStatus,
}

impl TaskFacts {
    /// Apart from its subtasks.
    pub(super) fn needed(&self) -> Vec<&Relative> {
        self.depends_on.iter().filter(|task| !self.subtasks.contains(task)).collect()
    }

    pub(super) fn view(self, card: Card) -> AnyView {
        let queue = &self.workspace.merge_queue;
        let place = queue.iter().position(|task| task.number == card.number);
        let needed = self.needed().into_iter().map(Relative::link).collect();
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
