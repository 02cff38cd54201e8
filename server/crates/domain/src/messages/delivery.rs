use sea_orm::entity::prelude::*;

use super::Party;
use crate::{MessageId, TaskId, WorkspaceId};

/// One message in one inbox.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "deliveries")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub message_id: MessageId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub reader: Party,
    pub workspace_id: WorkspaceId,
    /// Lower is read first.
    pub(super) rank: i32,
    pub unread: bool,
    /// The agent's own run has yet to deal with it. Null rather than false, which keeps it out of that index.
    pub(super) due: Option<bool>,
    /// It waits in this task's feedback.
    pub(super) task_id: Option<TaskId>,
}
crate::store::entity!();

pub(super) fn of(reader: Party, workspace: WorkspaceId) -> Expr {
    sea_orm::ExprTrait::and(Column::Reader.eq(reader), Column::WorkspaceId.eq(workspace))
}
