use async_graphql::{Context, ID, Object};
use chrono::{DateTime, Utc};
use muster_domain::agents::tokens::{self, NewAgentToken};
use muster_domain::{AgentTokenId, PersonId, Result, WorkspaceId, idempotency, people};
use secrecy::ExposeSecret;

use crate::agents::Agent;
use crate::batch::{Batched, Loader};
use crate::clients::{self, ClientGuide};
use crate::context::{Backend, Call, known};
use crate::entry::{Entry, count, some_of};
use crate::limits;
use crate::people::NewToken;
use crate::workspaces::Workspace;

#[derive(Default)]
pub(crate) struct AgentTokenQuery;

#[Object]
impl AgentTokenQuery {
    /// The caller's own, or all for an admin. Newest first.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn agent_tokens(&self, ctx: &Context<'_>) -> Result<Vec<AgentToken>> {
        Ok(Batched::all(tokens::list(ctx.db(), ctx.actor()?).await?).map(AgentToken).collect())
    }

    /// `agentTokens`, as Settings shows them.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn agent_token_entries(&self, ctx: &Context<'_>) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for token in self.agent_tokens(ctx).await? {
            entries.push(token.entry(ctx).await?);
        }
        Ok(entries)
    }

    /// What to paste into the common MCP clients.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn client_guides(&self, ctx: &Context<'_>) -> Result<Vec<ClientGuide>> {
        let Backend { origin, handbook, .. } = ctx.backend();
        ctx.actor().map(|_| clients::guides(origin, handbook.skill()))
    }
}

#[derive(Default)]
pub(crate) struct AgentTokenMutation;

#[Object]
impl AgentTokenMutation {
    /// A token with which an outside agent joins the workspace over MCP. Shown once.
    async fn create_agent_token(
        &self,
        ctx: &Context<'_>,
        workspace_id: ID,
        name: String,
        #[graphql(desc = "Those that its agents may take. By default any but the concierge's.")] roles: Option<
            Vec<String>,
        >,
        #[graphql(desc = "After so long without a call, an agent's tasks are handed back. By default half an hour.")]
        silence_seconds: Option<i32>,
        idempotency_key: Option<String>,
    ) -> Result<NewToken> {
        let new = NewAgentToken { name, roles: roles.unwrap_or_default(), silence_seconds };
        let key = ctx.idempotency(idempotency_key)?;
        let create = ctx.write(async move |tx, actor| {
            let create = tokens::create(&tx, &actor, known(&workspace_id, "workspace")?, new);
            idempotency::once_only(&tx, &actor, key, create).await
        });
        Ok(NewToken { token: create.await?.expose_secret().into() })
    }

    /// Its agents leave, and their tasks are handed back. Returns its id.
    async fn revoke_agent_token(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        let token = known(&id, "token")?;
        ctx.write(async move |tx, actor| tokens::revoke(&tx, &actor, token).await).await.map(|()| id)
    }
}

pub(crate) struct AgentToken(Batched<tokens::AgentToken, Loaders>);

#[derive(Default)]
struct Loaders {
    workspace: Loader<WorkspaceId, Workspace>,
    owner: Loader<PersonId, String>,
    agents: Loader<AgentTokenId, Agent>,
}

#[Object]
impl AgentToken {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    async fn workspace(&self, ctx: &Context<'_>) -> Result<&Workspace> {
        let load = || Workspace::by_ids(ctx.db(), self.0.keys(|token| [token.workspace_id]));
        self.0.loaders().workspace.one(self.0.workspace_id, load).await
    }

    /// The username of the person that its agents serve.
    async fn owner(&self, ctx: &Context<'_>) -> Result<&String> {
        let load = || async {
            let owners = people::by_ids(ctx.db(), &self.0.keys(|token| [token.person_id])).await?;
            Ok(owners.into_iter().map(|owner| (owner.id, owner.username)).collect())
        };
        self.0.loaders().owner.one(self.0.person_id, load).await
    }

    /// With none, its agents may take any but the concierge's.
    async fn roles(&self) -> &[String] {
        &self.0.roles
    }

    async fn silence_seconds(&self) -> i32 {
        self.0.silence_seconds
    }

    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn agents(&self, ctx: &Context<'_>) -> Result<&[Agent]> {
        let load = || async { Ok(Agent::keyed(tokens::agents(ctx.db(), &self.0.keys(|token| [token.id])).await?)) };
        self.0.loaders().agents.many(self.0.id, load).await
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }
}

impl AgentToken {
    async fn entry(&self, ctx: &Context<'_>) -> Result<Entry> {
        let agents = self.agents(ctx).await?.iter().map(|agent| agent.record().name.clone());
        let silence = match self.0.silence_seconds {
            seconds if seconds % 3600 == 0 => count(seconds / 3600, "hour"),
            seconds if seconds % 60 == 0 => count(seconds / 60, "minute"),
            seconds => count(seconds, "second"),
        };
        let roles = if self.0.roles.is_empty() { "Any role".into() } else { format!("As {}", self.0.roles.join(", ")) };
        let place = format!("In {}, for {}", self.workspace(ctx).await?.record().name, self.owner(ctx).await?);
        Ok(Entry {
            id: self.0.id.into(),
            title: self.0.name.clone(),
            chips: some_of(agents),
            notes: vec![place, roles, format!("Offline after {silence} of silence")],
            time: Some(self.0.created_at),
            action: Some("Revoke"),
            ..Entry::default()
        })
    }
}
