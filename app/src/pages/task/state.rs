//! What is read of a task whenever it moves, and what can be done with it then.

use cynic::{Id, QueryFragment, QueryVariables};

use super::{
    composer::Steering,
    facts::{Relative, TaskFacts},
};
use crate::{
    api::{Stage, TaskStatus, schema},
    components::{Approval, Cap, Card, Plan, Rights, Role, StageState, TaskStage, WorkspaceState, assignee_choices},
    pages::artifacts::Destination,
};

#[derive(QueryVariables)]
pub(super) struct Reading {
    pub(super) id: Id,
    /// The merge queue can be long, so it is read only for a task that may be in it.
    pub(super) queued: bool,
}

/// The light part of the page. The rounds and the transcript are large, so each is read on its own terms.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Reading")]
pub(super) struct TaskQuery {
    #[arguments(id: $id)]
    task: Option<State>,
    #[arguments(id: $id)]
    #[cynic(rename = "task", alias)]
    card: Option<Card>,
    #[arguments(id: $id)]
    #[cynic(rename = "task", alias)]
    facts: Option<TaskFacts>,
    pub(super) agents: Vec<Role>,
    pub(super) viewer: Rights,
}

#[derive(Clone, PartialEq)]
pub(super) struct Task {
    pub(super) state: State,
    pub(super) card: Card,
    pub(super) facts: TaskFacts,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task")]
pub(super) struct State {
    pub(super) id: Id,
    pub(super) revision: String,
    pub(super) owner_id: Id,
    pub(super) steering: Option<Steering>,
    pub(super) description: String,
    pub(super) description_html: String,
    pub(super) answer_html: Option<String>,
    pub(super) plan_html: Option<String>,
    pub(super) stages: Vec<TaskStage>,
    pub(super) cap: Cap,
    #[cynic(rename = "pendingApproval", alias)]
    pub(super) asked: Option<Approval>,
    #[cynic(rename = "pendingApproval", alias)]
    pub(super) proposal: Option<Proposal>,
    paused: bool,
    over_budget: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
pub(super) struct Proposal {
    pub(super) plan: Option<Plan>,
}

/// What gets a task that stands still going again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remedy {
    Assign,
    Resume,
    RaiseCap,
    Retry,
}

impl TaskQuery {
    pub(super) fn task(&self) -> Option<Task> {
        Some(Task { state: self.task.clone()?, card: self.card.clone()?, facts: self.facts.clone()? })
    }
}

impl Task {
    pub(super) fn remedy(&self) -> Option<Remedy> {
        match self.card.status {
            _ if self.is_archived() => None,
            TaskStatus::Pending if self.card.agent.is_none() && self.facts.subtasks.is_empty() => Some(Remedy::Assign),
            TaskStatus::Blocked if self.state.paused => Some(Remedy::Resume),
            TaskStatus::Blocked if self.state.over_budget => Some(Remedy::RaiseCap),
            TaskStatus::Blocked | TaskStatus::Cancelled | TaskStatus::Failed => Some(Remedy::Retry),
            _ => None,
        }
    }

    pub(super) fn is_archived(&self) -> bool {
        self.facts.workspace.state == WorkspaceState::Archived
    }

    pub(super) fn can_pause(&self) -> bool {
        matches!(self.card.status, TaskStatus::Assigned | TaskStatus::InProgress | TaskStatus::Review)
            && self.state.asked.is_none()
    }

    pub(super) fn can_reassign(&self) -> bool {
        let Card { agent, stage, status, .. } = &self.card;
        agent.is_some()
            && matches!(stage, Stage::Plan | Stage::Code)
            && *status != TaskStatus::Review
            && !status.is_over()
    }

    /// All that could take it, but the agent that has it.
    pub(super) fn assignees(&self, agents: &[Role]) -> Vec<(String, String)> {
        let mut choices = assignee_choices(agents, &self.facts.workspace.id);
        choices.retain(|(_, name)| self.card.agent.as_ref().is_none_or(|agent| agent.name != *name));
        choices
    }

    pub(super) fn destination(&self) -> Destination {
        Destination::Task { workspace: self.facts.workspace.id.clone(), task: self.state.id.clone() }
    }

    pub(super) fn is_merging(&self) -> bool {
        self.card.stage == Stage::Merge && !self.card.status.is_over()
    }

    pub(super) fn can_revert(&self) -> bool {
        let given_up = |revert: &Relative| matches!(revert.status, TaskStatus::Cancelled | TaskStatus::Failed);
        let merged = self.state.stages.last().is_some_and(|delivery| delivery.state == StageState::Done);
        merged && !self.is_archived() && self.facts.reverted_by.as_ref().is_none_or(given_up)
    }
}
