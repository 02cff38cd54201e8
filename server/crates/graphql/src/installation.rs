use async_graphql::{Context, Object};
use muster_domain::{Result, Right, freeze};

use crate::context::Call;

#[derive(Default)]
pub(crate) struct InstallationQuery;

#[Object]
impl InstallationQuery {
    async fn installation(&self, ctx: &Context<'_>) -> Result<Installation> {
        ctx.actor()?.require(Right::View).map(|()| Installation)
    }
}

#[derive(Default)]
pub(crate) struct InstallationMutation;

#[Object]
impl InstallationMutation {
    /// Stops every agent at once, or lets them all go on from their last recorded steps.
    async fn set_frozen(&self, ctx: &Context<'_>, frozen: bool) -> Result<Installation> {
        let switch = ctx.write(
            async move |tx, actor| {
                if frozen { freeze::begin(&tx, &actor).await } else { freeze::lift(&tx, &actor).await }
            },
        );
        switch.await.map(|()| Installation)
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

    /// The username of whoever has frozen all agents, while they are.
    async fn frozen_by(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        Ok(freeze::current(ctx.db()).await?.map(|freeze| freeze.by))
    }

    async fn has_model(&self, ctx: &Context<'_>) -> Result<bool> {
        ctx.backend().models.is_set().await
    }

    /// Why commands cannot be confined on this machine, and how to mend it. Until then, each asks a person.
    async fn sandbox_problem(&self, ctx: &Context<'_>) -> Option<String> {
        ctx.backend().repositories.sandbox_problem().await
    }
}
