use sea_orm::entity::prelude::*;

use crate::{EventId, TaskId, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "events")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: EventId,
    /// Such as `task.created`.
    pub kind: String,
    /// A username, an agent's name, or Muster.
    pub actor: String,
    /// Goes on from the actor's name.
    pub summary: String,
    pub(super) for_admins: bool,
    pub workspace_id: Option<WorkspaceId>,
    pub task_id: Option<TaskId>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();
