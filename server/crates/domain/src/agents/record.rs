use sea_orm::entity::prelude::*;

use super::Role;
use crate::{AgentId, AgentTokenId, MessageId, ModelId, ProgramId, Revision, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "agents")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: AgentId,
    pub name: String,
    /// Its name in lower case.
    pub(super) spelling: String,
    /// How it works: the built-in role that its own is, or is based on.
    pub role: Role,
    pub role_name: String,
    /// What it is good at, for whoever hands out work.
    pub capabilities: crate::Json<Vec<String>>,
    /// Added to its role's prompt.
    pub instructions: String,
    /// It is given no new work.
    pub offline: bool,
    /// An outside agent or a teammate belongs to one. All others work in every workspace.
    pub workspace_id: Option<WorkspaceId>,
    /// An outside agent's.
    pub token_id: Option<AgentTokenId>,
    /// Tells it from the others on its token. The agent that comes with a token has none until it registers.
    pub(super) handle: Option<String>,
    /// An outside agent's last call, give or take a few seconds.
    pub seen_at: Option<DateTimeUtc>,
    /// The agent that spawned it.
    pub parent_id: Option<AgentId>,
    /// The agent at the top of those, which is charged for its calls too.
    pub sponsor_id: Option<AgentId>,
    /// Those that its parent could not use.
    pub withheld_tools: crate::Json<Vec<String>>,
    /// The request to shut down that it has yet to answer.
    pub shutdown_id: Option<MessageId>,
    /// It has deregistered or shut down. Only history names it.
    pub gone: bool,
    /// Without one, it uses its role's.
    pub model_id: Option<ModelId>,
    /// With one, that does its work, and no model is called.
    pub program_id: Option<ProgramId>,
}
crate::store::entity!();

impl Model {
    /// Muster does not run it. It calls in over MCP.
    pub fn is_outside(&self) -> bool {
        self.token_id.is_some()
    }

    pub fn revision(&self) -> Revision {
        Revision::of((&self.name, &*self.capabilities, &self.instructions, self.offline))
    }
}
