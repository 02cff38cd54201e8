mod cost;
mod graph;
mod lists;
mod mutation;
mod progress;
mod task;
mod transcript;

use async_graphql::Enum;
pub(crate) use lists::{BoardColumn, BoardFilter, TaskCount, TaskQuery};
use muster_domain::tasks;
pub(crate) use mutation::TaskMutation;
pub(crate) use task::Task;
pub(crate) use transcript::Step;

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "tasks::Status")]
pub(crate) enum TaskStatus {
    Pending,
    Assigned,
    InProgress,
    Review,
    Blocked,
    Completed,
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "tasks::Priority")]
pub(crate) enum Priority {
    Low,
    Medium,
    High,
    Urgent,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "tasks::Stage")]
pub(crate) enum Stage {
    Plan,
    /// A task's plan waits for a person or the lead. In a pipeline this is part of PLAN.
    PlanApproval,
    Code,
    Checks,
    Review,
    Test,
    Security,
    Approval,
    Merge,
    PullRequest,
}
