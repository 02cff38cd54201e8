use sea_orm::entity::prelude::*;

use super::{ChangedFile, Flag};
use crate::{ReceiptId, TaskId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "receipts")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ReceiptId,
    pub task_id: TaskId,
    /// What the task asked for when this was submitted.
    pub asked: String,
    /// The target branch.
    pub branch: String,
    /// The parent of `commit`.
    pub base_commit: String,
    /// What was checked, reviewed and approved.
    pub commit: String,
    /// The snapshot of the task's files that it was made from.
    pub work_commit: String,
    /// The agent's own account of the change.
    pub summary: String,
    pub files: crate::Json<Vec<ChangedFile>>,
    pub flags: crate::Json<Vec<Flag>>,
    /// No check applies to it.
    pub unchecked: bool,
    /// `None` until all have passed or one has failed.
    pub checks_passed: Option<bool>,
    /// It needed no approval, since it keeps to the low-risk paths.
    pub low_risk: bool,
    /// The change on top of `landing_parent`: `commit` itself, unless the target has moved.
    pub landing_commit: Option<String>,
    pub landing_parent: Option<String>,
    /// The landing commit may be on its way. Only git can say whether it arrived.
    pub publishing: bool,
    pub merged_commit: Option<String>,
    /// GitHub made the merged commit, so Muster's checks never ran on that very one.
    pub merged_by_github: bool,
    pub merged_at: Option<DateTimeUtc>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();
