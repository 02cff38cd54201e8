mod lists;
mod mutation;
mod task;
mod transcript;

use async_graphql::Enum;
pub(crate) use lists::{BoardColumn, TaskQuery};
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
enum Priority {
    Low,
    Medium,
    High,
    Urgent,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "tasks::Stage")]
enum Stage {
    Code,
    Checks,
    Review,
    Approval,
    Merge,
}
