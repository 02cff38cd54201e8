use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::chats::accounts;
use muster_domain::people::tokens;
use muster_domain::{Actor, Result, Right};
use secrecy::ExposeSecret;

use crate::chats::ChatAccount;
use crate::context::{Call, known};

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
pub(crate) struct TokenMutation;

#[Object]
impl TokenMutation {
    /// A token with the caller's rights. Shown once.
    async fn create_api_token(
        &self,
        ctx: &Context<'_>,
        name: String,
        expires_at: Option<DateTime<Utc>>,
    ) -> Result<NewToken> {
        let token = ctx.write(async move |tx, actor| tokens::create(&tx, &actor, &name, expires_at).await).await?;
        Ok(NewToken { token: token.expose_secret().into() })
    }

    /// Returns its id.
    async fn revoke_api_token(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| tokens::revoke(&tx, &actor, known(&id, "token")?).await.map(|()| id)).await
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

    async fn admin(&self) -> bool {
        self.0.may(Right::Administer)
    }

    async fn chat_accounts(&self, ctx: &Context<'_>) -> Result<Vec<ChatAccount>> {
        Ok(accounts::paired(ctx.db(), &self.0).await?.into_iter().map(ChatAccount::from).collect())
    }

    async fn api_tokens(&self, ctx: &Context<'_>) -> Result<Vec<ApiToken>> {
        Ok(tokens::list(ctx.db(), &self.0).await?.into_iter().map(ApiToken::from).collect())
    }
}

#[derive(SimpleObject)]
struct ApiToken {
    id: ID,
    name: String,
    created_at: DateTime<Utc>,
    expires_at: Option<DateTime<Utc>>,
}

#[derive(SimpleObject)]
struct NewToken {
    token: String,
}

impl From<tokens::ApiToken> for ApiToken {
    fn from(token: tokens::ApiToken) -> Self {
        Self { id: token.id.into(), name: token.name, created_at: token.created_at, expires_at: token.expires_at }
    }
}
