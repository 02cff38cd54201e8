//! The caller's own account.

use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::chats::{accounts, preferences};
use muster_domain::people::{self, logins, tokens};
use muster_domain::{Actor, ApiTokenId, Result, Right, Scope, idempotency};
use secrecy::ExposeSecret;

use super::{Person, Standing};
use crate::batch::{Batched, Loader};
use crate::chats::{ChatAccount, ChatPreferences};
use crate::context::{Call, all_known, known};
use crate::limits;
use crate::workspaces::Workspace;

#[derive(Default)]
pub(crate) struct ViewerQuery;

#[Object]
impl ViewerQuery {
    /// The caller.
    async fn viewer(&self, ctx: &Context<'_>) -> Result<Viewer> {
        ctx.actor().cloned().map(Viewer)
    }
}

#[derive(Default)]
pub(crate) struct ViewerMutation;

#[Object]
impl ViewerMutation {
    /// A token with the caller's rights as they are at each use. Shown once. One that is held to a standing or to
    /// workspaces can neither manage the account nor talk to the concierge.
    async fn create_api_token(
        &self,
        ctx: &Context<'_>,
        name: String,
        expires_at: Option<DateTime<Utc>>,
        #[graphql(desc = "The most that it may do.")] standing: Option<Standing>,
        #[graphql(desc = "All that it may see. It is then an approver at most.")] workspace_ids: Option<Vec<ID>>,
        idempotency_key: Option<String>,
    ) -> Result<NewToken> {
        let scope = Scope { standing: standing.map(Into::into), workspaces: all_known(workspace_ids, "workspace")? };
        let key = ctx.idempotency(idempotency_key)?;
        let create = ctx.write(async move |tx, actor| {
            idempotency::once_only(&tx, &actor, key, tokens::create(&tx, &actor, &name, expires_at, scope)).await
        });
        Ok(NewToken { token: create.await?.expose_secret().into() })
    }

    /// Returns its id.
    async fn revoke_api_token(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| tokens::revoke(&tx, &actor, known(&id, "token")?).await.map(|()| id)).await
    }

    /// Signs one of the caller's browsers out. Returns its id.
    async fn revoke_login(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| logins::revoke(&tx, &actor, &id).await.map(|()| id)).await
    }

    /// Ends the caller's other logins. Tokens go on working.
    async fn change_password(
        &self,
        ctx: &Context<'_>,
        #[graphql(secret)] current: String,
        #[graphql(secret)] password: String,
    ) -> Result<Viewer> {
        people::change_password(&ctx.backend().store, ctx.actor()?, current.into(), password.into()).await?;
        ctx.actor().cloned().map(Viewer)
    }
}

struct Viewer(Actor);

#[Object]
impl Viewer {
    async fn id(&self) -> ID {
        self.0.person().into()
    }

    async fn username(&self) -> &str {
        self.0.name()
    }

    async fn person(&self, ctx: &Context<'_>) -> Result<Person> {
        people::get(ctx.db(), self.0.person()).await.map(Into::into)
    }

    /// The person's own, or less if their token says so.
    async fn standing(&self) -> Standing {
        self.0.standing().into()
    }

    /// Create, move and steer tasks, comment, and save artifacts.
    async fn may_work(&self) -> bool {
        self.0.may(Right::Work)
    }

    /// Decide approvals, freeze agents, raise a task's cap, and allow hosts.
    async fn may_approve(&self) -> bool {
        self.0.may(Right::Approve)
    }

    async fn admin(&self) -> bool {
        self.0.may(Right::Administer)
    }

    async fn chat_accounts(&self, ctx: &Context<'_>) -> Result<Vec<ChatAccount>> {
        Ok(accounts::paired(ctx.db(), &self.0).await?.into_iter().map(ChatAccount::from).collect())
    }

    async fn chat_preferences(&self, ctx: &Context<'_>) -> Result<ChatPreferences> {
        preferences::own(ctx.db(), &self.0).await.map(ChatPreferences::from)
    }

    /// Newest first.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn api_tokens(&self, ctx: &Context<'_>) -> Result<Vec<ApiToken>> {
        Ok(Batched::all(tokens::list(ctx.db(), &self.0).await?).map(ApiToken).collect())
    }

    /// The browsers in which they are signed in, newest first.
    async fn logins(&self, ctx: &Context<'_>) -> Result<Vec<Login>> {
        let login = |logins::Login { id, device, address, current, created_at }| Login {
            id: id.into(),
            device,
            address,
            current,
            created_at,
        };
        Ok(logins::list(ctx.db(), &self.0).await?.into_iter().map(login).collect())
    }
}

#[derive(SimpleObject)]
struct Login {
    id: ID,
    /// Such as `Firefox on Linux`, by the browser's own word.
    device: String,
    /// Where it was begun from. Behind a proxy, that is the proxy.
    address: String,
    /// This request came by it.
    current: bool,
    created_at: DateTime<Utc>,
}

#[derive(SimpleObject)]
pub(crate) struct NewToken {
    pub(crate) token: String,
}

struct ApiToken(Batched<tokens::ApiToken, Loader<ApiTokenId, Workspace>>);

#[Object]
impl ApiToken {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    /// The most that it may do, if it is held to a standing.
    async fn standing(&self) -> Option<Standing> {
        self.0.scope.standing.map(Into::into)
    }

    /// All that it sees, if it is held to workspaces.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn workspaces(&self, ctx: &Context<'_>) -> Result<Option<&[Workspace]>> {
        let load = || async {
            let (actor, mut pairs) =
                (ctx.actor()?, self.0.keys(|token| token.scope.workspaces.iter().flatten().map(|&id| (token.id, id))));
            pairs.retain(|&(_, workspace)| actor.sees(workspace));
            Workspace::along(ctx.db(), &pairs).await
        };
        Ok(Some(self.0.loaders().many(self.0.id, load).await?).filter(|_| self.0.scope.workspaces.is_some()))
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }

    async fn expires_at(&self) -> Option<DateTime<Utc>> {
        self.0.expires_at
    }
}
