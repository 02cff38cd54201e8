//! The enums and small selections that many pages share.

use cynic::{Enum, Id, QueryFragment, QueryVariables};

use super::schema;
use crate::clock::Time;

cynic::impl_scalar!(Time, schema::DateTime);

#[derive(Enum, Clone, Copy, PartialEq)]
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

#[derive(Enum, Clone, Copy, PartialEq)]
pub(crate) enum Priority {
    Low,
    Medium,
    High,
    Urgent,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Plan,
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

#[derive(Enum, Clone, Copy, PartialEq)]
pub(crate) enum ApprovalStatus {
    Pending,
    Approved,
    Rejected,
    Expired,
}

#[derive(QueryVariables)]
pub(crate) struct ById {
    pub(crate) id: Id,
}

#[derive(QueryVariables)]
pub(crate) struct BySlug {
    pub(crate) slug: String,
}

#[derive(QueryVariables)]
pub(crate) struct After {
    pub(crate) after: Option<String>,
}

/// One page of a list that belongs to something.
#[derive(QueryVariables)]
pub(crate) struct PageOf {
    pub(crate) id: Id,
    pub(crate) after: Option<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct PageInfo {
    pub(crate) has_next_page: bool,
    pub(crate) end_cursor: Option<String>,
}

impl PageInfo {
    /// Where the next page starts, if there is one.
    pub(crate) fn next(&self) -> Option<String> {
        self.end_cursor.clone().filter(|_| self.has_next_page)
    }
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Agent {
    pub(crate) name: String,
    pub(crate) role: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task")]
pub(crate) struct TaskLink {
    pub(crate) number: i32,
    pub(crate) title: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Workspace")]
pub(crate) struct WorkspaceLink {
    pub(crate) slug: String,
    pub(crate) name: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "WorkspaceConnection")]
pub(crate) struct WorkspaceNames {
    pub(crate) nodes: Vec<WorkspaceName>,
}

impl WorkspaceNames {
    /// Each one's id, labelled with its name.
    pub(crate) fn choices(&self) -> Vec<(String, String)> {
        self.nodes.iter().map(|workspace| (workspace.id.inner().into(), workspace.name.clone())).collect()
    }
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Workspace")]
pub(crate) struct WorkspaceName {
    pub(crate) id: Id,
    pub(crate) name: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "PersonConnection")]
pub(crate) struct PersonNames {
    pub(crate) nodes: Vec<PersonName>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Person")]
pub(crate) struct PersonName {
    pub(crate) id: Id,
    pub(crate) name: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Receipt")]
pub(crate) struct CheckCoverage {
    pub(crate) unchecked: bool,
    pub(crate) low_risk: bool,
}

pub(crate) fn is_unchecked(receipt: &Option<CheckCoverage>) -> bool {
    receipt.as_ref().is_some_and(|receipt| receipt.unchecked)
}
