use async_graphql::{Context, Enum, Object, SimpleObject};
use muster_domain::{Result, Right, freeze, overview};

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

    /// The checklist of a new installation, in order. Empty for anyone but an admin.
    async fn first_steps(&self, ctx: &Context<'_>) -> Result<Vec<FirstStep>> {
        let steps = overview::first_steps(ctx.db(), &ctx.backend().models, ctx.actor()?).await?;
        Ok(steps.into_iter().map(|(kind, done)| FirstStep { kind: kind.into(), done }).collect())
    }

    /// Why commands cannot be confined on this machine, and how to mend it. Until then, each asks a person.
    async fn sandbox_problem(&self, ctx: &Context<'_>) -> Option<String> {
        ctx.backend().repositories.sandbox_problem().await
    }
}

#[derive(SimpleObject)]
struct FirstStep {
    kind: FirstStepKind,
    done: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "overview::FirstStep")]
enum FirstStepKind {
    Model,
    Workspace,
    Task,
    Completion,
    Chat,
    Team,
}
