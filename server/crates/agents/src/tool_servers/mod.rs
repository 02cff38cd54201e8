//! Muster as a client of outside MCP servers.
//!
//! Each run has connections of its own. So no state passes from one task to another, and a server that has to be
//! killed takes only one call with it.

mod answer;
mod connection;
mod faults;
mod pool;
mod program;
mod redactor;

use async_trait::async_trait;
pub(crate) use connection::Connection;
use muster_domain::runs::ToolSpec;
use muster_domain::tool_servers::{self, Definition, Endpoint, ToolServerProbe};
use muster_domain::{Db, ToolServerId, agents};
pub(crate) use pool::Pool;
pub use redactor::Redactor;

use crate::Crew;
use crate::halt::Halt;
use crate::roles::Part;

/// Whether a run can wait for a person's approval.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asking {
    Possible,
    /// A run that only talks has no task to hold an approval, and a task whose plan is being judged holds one already.
    Impossible,
}

impl Part {
    /// Muster's own tools, and then the outside ones that are granted to the role. A teammate gets none that its
    /// parent lacks.
    pub(crate) async fn tools(&self, db: &Db, own: Vec<ToolSpec>, asking: Asking) -> Result<Vec<ToolSpec>, Halt> {
        let mut granted = tool_servers::granted_to(db, self.role.id).await?;
        let mut above = self.agent.parent_id;
        while let Some(id) = above {
            let parent = Self::own(db, agents::get(db, id).await?).await?;
            let theirs = tool_servers::granted_to(db, parent.role.id).await?;
            granted.retain(|tool| theirs.contains(tool));
            above = parent.agent.parent_id;
        }
        let usable = granted.iter().filter(|tool| tool.safe || asking == Asking::Possible);
        Ok(own.into_iter().chain(usable.map(|tool| tool.spec())).collect())
    }
}

#[async_trait]
impl ToolServerProbe for Crew {
    async fn list_tools(&self, endpoint: &Endpoint) -> Result<Vec<Definition>, String> {
        let (connection, tools) = Connection::open(endpoint).await?;
        tokio::spawn(connection.close());
        Ok(tools)
    }

    fn hang_up(&self, server: ToolServerId) {
        self.tool_servers.hang_up(server);
    }
}
