use async_graphql::{Context, ID, Object};
use muster_domain::{AgentId, Db, Result, agents};

use crate::batch::{Batched, Loader};
use crate::context::{Call, known};
use crate::models;

#[derive(Default)]
pub(crate) struct AgentQuery;

#[Object]
impl AgentQuery {
    #[graphql(complexity = "crate::limits::list_cost(child_complexity)")]
    async fn agents(&self, ctx: &Context<'_>) -> Result<Vec<Agent>> {
        Ok(Batched::all(agents::list(ctx.db(), ctx.actor()?).await?).map(Agent).collect())
    }
}

#[derive(Default)]
pub(crate) struct AgentMutation;

#[Object]
impl AgentMutation {
    /// Adds an agent, which takes over the work that others of its role fail at.
    async fn create_agent(&self, ctx: &Context<'_>, name: String, role: String, model_id: Option<ID>) -> Result<Agent> {
        let create = ctx
            .write(async move |tx, actor| agents::create(&tx, &actor, &name, &role, models::optional(model_id)?).await);
        create.await.map(Batched::alone).map(Agent)
    }

    /// Without a model, the agent goes back to its role's.
    async fn set_agent_model(&self, ctx: &Context<'_>, id: ID, model_id: Option<ID>) -> Result<Agent> {
        let set = ctx.write(async move |tx, actor| {
            agents::set_model(&tx, &actor, known(&id, "agent")?, models::optional(model_id)?).await
        });
        set.await.map(Batched::alone).map(Agent)
    }
}

pub(crate) struct Agent(Batched<agents::Agent, Loaders>);

#[derive(Default)]
struct Loaders {
    working: Loader<AgentId, ()>,
}

#[Object]
impl Agent {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    async fn role(&self) -> String {
        self.0.role.to_string()
    }

    /// Whether `createTask` accepts its role.
    async fn takes_tasks(&self) -> bool {
        self.0.role.takes_tasks()
    }

    /// Without one, it uses its role's.
    async fn model_id(&self) -> Option<ID> {
        self.0.model_id.map(Into::into)
    }

    /// Whether it has a live run.
    async fn working(&self, ctx: &Context<'_>) -> Result<bool> {
        let load = || async { Ok(agents::working(ctx.db()).await?.into_iter().map(|id| (id, ())).collect()) };
        Ok(self.0.loaders().working.optional(self.0.id, load).await?.is_some())
    }
}

impl Agent {
    pub(crate) async fn by_ids(db: &Db, ids: Vec<AgentId>) -> Result<Vec<(AgentId, Self)>> {
        Ok(Batched::all(agents::by_ids(db, &ids).await?).map(Self).map(|agent| (agent.0.id, agent)).collect())
    }
}
