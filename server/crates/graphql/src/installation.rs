use async_graphql::{Context, Object};
use muster_domain::{Result, Right};

use crate::context::Call;

#[derive(Default)]
pub(crate) struct InstallationQuery;

#[Object]
impl InstallationQuery {
    async fn installation(&self, ctx: &Context<'_>) -> Result<Installation> {
        ctx.actor()?.require(Right::View).map(|()| Installation)
    }
}

struct Installation;

#[Object]
impl Installation {
    async fn version(&self) -> &str {
        env!("CARGO_PKG_VERSION")
    }

    /// A scripted model drives the agents, and nothing is kept.
    async fn demo(&self, ctx: &Context<'_>) -> bool {
        ctx.backend().demo
    }

    async fn has_model(&self, ctx: &Context<'_>) -> Result<bool> {
        ctx.backend().models.is_set().await
    }

    /// Why commands cannot be confined on this machine, and how to mend it. None runs until then.
    async fn sandbox_problem(&self, ctx: &Context<'_>) -> Option<String> {
        ctx.backend().repositories.sandbox_problem().await
    }
}
