use sea_orm::entity::prelude::*;

use super::ToolSpec;
use crate::{AgentId, PersonId, RunId, TaskId, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "runs")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: RunId,
    pub agent_id: AgentId,
    /// Whom it serves. It has at most that person's rights.
    pub person_id: PersonId,
    pub(super) subject: String,
    pub task_id: Option<TaskId>,
    /// Its task's, and all that it may see.
    pub(super) workspace_id: Option<WorkspaceId>,
    /// The next run on its subject starts afresh.
    pub(super) closed: bool,
    /// The position of its last compaction. No step before that is needed to go on.
    pub(super) context_from: i32,
    /// Frozen with the tools, since providers cache and sign the start of a conversation.
    pub system: String,
    pub tools: crate::Json<Vec<ToolSpec>>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();
