use sea_orm::entity::prelude::*;

use crate::{ApprovalId, ReceiptId, TaskId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "approvals")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: ApprovalId,
    pub task_id: TaskId,
    /// Names the one commit that it is about.
    pub receipt_id: ReceiptId,
    pub status: ApprovalStatus,
    /// What is asked, as plain text.
    pub summary: String,
    /// A username.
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
    /// Its task was cancelled first.
    Expired,
}
