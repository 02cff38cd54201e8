use sea_orm::entity::prelude::*;

use crate::{ApprovalId, PersonId, ReceiptId, TaskId, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "approvals")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: ApprovalId,
    pub task_id: TaskId,
    pub workspace_id: WorkspaceId,
    /// For a merge. It names the one commit that is to land.
    pub receipt_id: Option<ReceiptId>,
    pub kind: ApprovalKind,
    /// What exactly is asked for, within its task.
    pub key: String,
    /// For a command, a set-up or a check. For a tool, its name and arguments. For a question, its text.
    pub command: Option<String>,
    pub network: bool,
    pub unconfined: bool,
    /// Those that the command asks to reach, which the person may also allow for good.
    pub hosts: crate::Json<Vec<String>>,
    /// What a set-up or a check runs on.
    pub commit: Option<String>,
    pub plan: crate::Json<Option<crate::pipeline::Plan>>,
    pub carried_out: bool,
    /// Whom it has been put to. `None` while it is for the lead to decide.
    pub(super) told: crate::Json<Option<Vec<PersonId>>>,
    /// Nobody in its workspace may approve it.
    pub(super) undecidable: bool,
    pub status: ApprovalStatus,
    /// What is asked, as plain text.
    pub summary: String,
    /// A username or, for a plan, perhaps the lead's name.
    pub decided_by: Option<String>,
    pub decided_at: Option<DateTimeUtc>,
    pub comment: Option<String>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, strum::Display)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ApprovalStatus {
    Pending,
    Approved,
    Rejected,
    /// Its task was cancelled, or sent back to its agent, first.
    Expired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum ApprovalKind {
    /// A commit, to be merged or put up as a pull request.
    Merge,
    Plan,
    /// One that an agent wants to run.
    Command,
    /// The workspace's set-up command, on manifests that a task has changed or outside the sandbox.
    Setup,
    /// The workspace's check command, outside the sandbox.
    Check,
    /// An agent's call to a tool of an outside server.
    Tool,
    /// Something that an agent describes in its own words. Muster carries nothing out for it.
    Action,
    /// An agent's. It allows nothing, so anyone who may work can answer.
    Question,
}
