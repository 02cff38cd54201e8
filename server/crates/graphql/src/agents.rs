use async_graphql::{Context, Enum, ID, InputObject, Object};
use chrono::{DateTime, Utc};
use muster_domain::agents::presence::{self, Presence};
use muster_domain::agents::{self, AgentChanges, NewAgent, lifecycle};
use muster_domain::{Actor, AgentId, Db, Result, Right, Tx, WorkspaceId, money, runs, tasks};

use crate::batch::{Batched, Loader};
use crate::context::{Call, known, sought};
use crate::money::Spend;
use crate::tasks::{Task, TaskCount};
use crate::workspaces::Workspace;
use crate::{limits, models, programs};

#[derive(Default)]
pub(crate) struct AgentQuery;

#[Object]
impl AgentQuery {
    async fn agent(&self, ctx: &Context<'_>, id: ID) -> Result<Option<Agent>> {
        let all = agents::list(ctx.db(), ctx.actor()?).await?;
        Ok(all.into_iter().find(|agent| agent.id == sought(&id, AgentId)).map(Into::into))
    }

    /// Those of every workspace, and the outside agents and teammates of the caller's own. Oldest first.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn agents(&self, ctx: &Context<'_>) -> Result<Vec<Agent>> {
        Ok(Batched::all(agents::list(ctx.db(), ctx.actor()?).await?).map(Agent).collect())
    }
}

#[derive(Default)]
pub(crate) struct AgentMutation;

#[Object]
impl AgentMutation {
    /// Adds an agent, which takes over the work that others of its role fail at.
    #[allow(clippy::too_many_arguments, reason = "they are the field's")]
    async fn create_agent(
        &self,
        ctx: &Context<'_>,
        name: String,
        role: String,
        model_id: Option<ID>,
        program_id: Option<ID>,
        capabilities: Option<Vec<String>>,
        instructions: Option<String>,
        idempotency_key: Option<String>,
    ) -> Result<Agent> {
        let (capabilities, instructions) = (capabilities.unwrap_or_default(), instructions.unwrap_or_default());
        let new = NewAgent { name, role, model: models::optional(model_id)?, capabilities, instructions };
        let program = programs::optional(program_id)?;
        let create = async move |tx: Tx, actor: Actor| match agents::create(&tx, &actor, new).await? {
            agent if program.is_some() => agents::program::set(&tx, &actor, agent.id, program).await,
            agent => Ok(agent),
        };
        ctx.create(idempotency_key, create).await.map(Into::into)
    }

    async fn update_agent(&self, ctx: &Context<'_>, input: UpdateAgentInput) -> Result<Agent> {
        let UpdateAgentInput { id, name, capabilities, instructions, offline, revision } = input;
        let changes = AgentChanges { name, capabilities, instructions, offline, revision };
        ctx.write(async move |tx, actor| agents::update(&tx, &actor, known(&id, "agent")?, changes).await)
            .await
            .map(Into::into)
    }

    /// Asks an outside agent or a teammate to shut down, which it may decline.
    async fn request_shutdown(&self, ctx: &Context<'_>, id: ID, reason: String) -> Result<Agent> {
        ctx.write(async move |tx, actor| {
            lifecycle::request_shutdown(&tx, &actor, known(&id, "agent")?, &reason, None).await
        })
        .await
        .map(Into::into)
    }

    /// Ends an outside agent or a teammate without asking it. Its tasks are handed back. Returns its id.
    async fn dismiss_agent(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        let agent = known(&id, "agent")?;
        ctx.write(async move |tx, actor| lifecycle::dismiss(&tx, &actor, agent).await).await.map(|()| id)
    }

    /// Without a model, the agent goes back to its role's.
    async fn set_agent_model(&self, ctx: &Context<'_>, id: ID, model_id: Option<ID>) -> Result<Agent> {
        let model = models::optional(model_id)?;
        ctx.write(async move |tx, actor| agents::set_model(&tx, &actor, known(&id, "agent")?, model).await)
            .await
            .map(Into::into)
    }
}

/// A field that is left out stays as it is.
#[derive(InputObject)]
struct UpdateAgentInput {
    id: ID,
    name: Option<String>,
    capabilities: Option<Vec<String>>,
    instructions: Option<String>,
    /// It finishes the tasks that it has, and is given no new ones.
    offline: Option<bool>,
    revision: Option<String>,
}

pub(crate) struct Agent(Batched<agents::Agent, Loaders>);

#[derive(Default)]
struct Loaders {
    /// An entry for each live run, with its task if the caller may see one.
    runs: Loader<AgentId, Option<Task>>,
    presence: Loader<AgentId, Presence>,
    workspace: Loader<WorkspaceId, Workspace>,
    parent: Loader<AgentId, String>,
    last_step: Loader<AgentId, DateTime<Utc>>,
    workload: Loader<AgentId, TaskCount>,
    spend: Loader<AgentId, money::Spend>,
}

#[Object]
impl Agent {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    async fn role(&self) -> &str {
        &self.0.role_name
    }

    /// Whether `createTask` accepts its role.
    async fn takes_tasks(&self) -> bool {
        self.0.role.takes_tasks()
    }

    /// Without one, it uses its role's.
    async fn model_id(&self) -> Option<ID> {
        self.0.model_id.map(Into::into)
    }

    /// With one, it runs as that program, and calls no model.
    async fn program_id(&self) -> Option<ID> {
        self.0.program_id.map(Into::into)
    }

    /// What it is good at, in lower case. The concierge chooses by these.
    async fn capabilities(&self) -> &[String] {
        &self.0.capabilities
    }

    /// Added to its role's prompt.
    async fn instructions(&self) -> &str {
        &self.0.instructions
    }

    /// Whether it has a live run.
    async fn working(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(!self.runs(ctx).await?.is_empty())
    }

    async fn status(&self, ctx: &Context<'_>) -> Result<AgentStatus> {
        let load = || async { Ok(presence::of(ctx.db(), self.0.records()).await?.into_iter().collect()) };
        Ok((*self.0.loaders().presence.one(self.0.id, load).await?).into())
    }

    /// An admin has taken it off new work.
    async fn switched_off(&self) -> bool {
        self.0.offline
    }

    /// Muster does not run it. It calls in over MCP.
    async fn outside(&self) -> bool {
        self.0.is_outside()
    }

    /// That of an outside agent or a teammate. All others work in every workspace.
    async fn workspace(&self, ctx: &Context<'_>) -> Result<Option<&Workspace>> {
        let Some(id) = self.0.workspace_id else { return Ok(None) };
        self.0
            .loaders()
            .workspace
            .optional(id, || Workspace::by_ids(ctx.db(), self.0.keys(|agent| agent.workspace_id)))
            .await
    }

    /// For a teammate, the name of the agent that spawned it.
    async fn spawned_by(&self, ctx: &Context<'_>) -> Result<Option<&String>> {
        let Some(id) = self.0.parent_id else { return Ok(None) };
        let load = || async {
            let parents = agents::by_ids(ctx.db(), &self.0.keys(|agent| agent.parent_id)).await?;
            Ok(parents.into_iter().map(|parent| (parent.id, parent.name)).collect())
        };
        self.0.loaders().parent.optional(id, load).await
    }

    /// For an outside agent or a teammate, in words: `Outside agent in Shop`, `Spawned by Lead in Shop`.
    async fn origin(&self, ctx: &Context<'_>) -> Result<Option<String>> {
        let Some(workspace) = self.workspace(ctx).await? else { return Ok(None) };
        Ok(Some(match self.spawned_by(ctx).await? {
            Some(parent) => format!("Spawned by {parent} in {}", workspace.record().name),
            None => format!("Outside agent in {}", workspace.record().name),
        }))
    }

    /// It has yet to answer a request to shut down.
    async fn asked_to_shut_down(&self) -> bool {
        self.0.shutdown_id.is_some()
    }

    /// Its heartbeat: when it last recorded a step or, from outside, last called.
    async fn last_seen_at(&self, ctx: &Context<'_>) -> Result<Option<&DateTime<Utc>>> {
        if self.0.is_outside() {
            return Ok(self.0.seen_at.as_ref());
        }
        self.0.loaders().last_step.optional(self.0.id, || runs::last_steps(ctx.db())).await
    }

    /// Those that it has a live run on, as far as the caller sees them.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn current_tasks(&self, ctx: &Context<'_>) -> Result<Vec<&Task>> {
        Ok(self.runs(ctx).await?.iter().flatten().collect())
    }

    /// Its tasks that have not ended, as far as the caller sees them. A status with none is left out.
    async fn workload(&self, ctx: &Context<'_>) -> Result<&[TaskCount]> {
        let load = || async {
            let groups = tasks::workloads(ctx.db(), ctx.actor()?, &self.ids()).await?.into_iter();
            Ok(groups.map(|(agent, status, count)| (agent, (status, count).into())).collect())
        };
        self.0.loaders().workload.many(self.0.id, load).await
    }

    /// Null for anyone but an admin, since it covers every workspace.
    async fn spent_this_month(&self, ctx: &Context<'_>) -> Result<Option<Spend>> {
        let actor = ctx.actor()?;
        if !actor.may(Right::Administer) {
            return Ok(None);
        }
        let load = || async { Ok(money::of_agents(ctx.db(), actor, &self.ids()).await?.into_iter().collect()) };
        Ok(Some(self.0.loaders().spend.optional(self.0.id, load).await?.copied().unwrap_or_default().into()))
    }

    async fn revision(&self) -> String {
        agents::Agent::revision(&self.0).to_string()
    }
}

impl Agent {
    pub(crate) async fn by_ids(db: &Db, ids: Vec<AgentId>) -> Result<Vec<(AgentId, Self)>> {
        Ok(Batched::all(agents::by_ids(db, &ids).await?).map(Self).map(|agent| (agent.0.id, agent)).collect())
    }

    /// Makes one batch of the agents, each under its key.
    pub(crate) fn keyed<K>(pairs: Vec<(K, agents::Agent)>) -> Vec<(K, Self)> {
        let (keys, records): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        keys.into_iter().zip(Batched::all(records).map(Self)).collect()
    }

    pub(crate) fn record(&self) -> &agents::Agent {
        &self.0
    }

    fn ids(&self) -> Vec<AgentId> {
        self.0.keys(|agent| [agent.id])
    }

    async fn runs(&self, ctx: &Context<'_>) -> Result<&[Option<Task>]> {
        let load = || async {
            let (actor, runs) = (ctx.actor()?, agents::working(ctx.db()).await?.into_iter());
            Ok(Task::among(
                runs.map(|(agent, task)| (agent, task.filter(|task| actor.sees(task.workspace_id)))).collect(),
            ))
        };
        self.0.loaders().runs.many(self.0.id, load).await
    }
}

impl From<agents::Agent> for Agent {
    fn from(record: agents::Agent) -> Self {
        Self(Batched::alone(record))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "Presence")]
enum AgentStatus {
    /// It has a live run, or has claimed a task.
    Busy,
    /// An outside agent that has called within two minutes.
    Active,
    Idle,
    /// Switched off, or an outside agent that has fallen silent.
    Offline,
}
