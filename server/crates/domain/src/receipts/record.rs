use sea_orm::entity::prelude::*;

use super::ChangedFile;
use crate::{ReceiptId, TaskId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "receipts")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ReceiptId,
    pub task_id: TaskId,
    /// The target branch.
    pub branch: String,
    /// The parent of `commit`.
    pub base_commit: String,
    /// What was checked, reviewed and approved.
    pub commit: String,
    /// The agent's own account of the change.
    pub summary: String,
    pub files: crate::Json<Vec<ChangedFile>>,
    /// The workspace had no check command.
    pub unchecked: bool,
    pub checks_passed: Option<bool>,
    /// The change on top of `landing_parent`: `commit` itself, unless the target has moved.
    pub landing_commit: Option<String>,
    pub landing_parent: Option<String>,
    /// The landing commit may be on its way. Only git can say whether it arrived.
    pub publishing: bool,
    pub merged_commit: Option<String>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();
