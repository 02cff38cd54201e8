use sea_orm::entity::prelude::*;

use crate::{AgentId, EventId, TaskId, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "events")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: EventId,
    /// Such as `task.created`.
    pub kind: String,
    /// The kind up to its dot.
    pub(super) topic: String,
    /// A username, an agent's name, or Muster.
    pub actor: String,
    /// Goes on from the actor's name.
    pub summary: String,
    pub(super) for_admins: bool,
    /// Null rather than false, which keeps it out of the audit log's index.
    pub(super) audited: Option<bool>,
    /// The agent that did it, or else the one whose task it is about.
    pub(super) agent_id: Option<AgentId>,
    pub workspace_id: Option<WorkspaceId>,
    pub task_id: Option<TaskId>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();
