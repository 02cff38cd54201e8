use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::chats::accounts;
use muster_domain::{PageRequest, Result};

use crate::context::{Call, known};
use crate::page::Connection;

#[derive(Default)]
pub(super) struct AccountQuery;

#[Object]
impl AccountQuery {
    /// Chat accounts that wrote without being paired, newest first. Admins only.
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    async fn strangers(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<ChatAccount>> {
        let page = accounts::strangers(ctx.db(), ctx.actor()?, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |strangers| strangers.into_iter().map(ChatAccount::from)))
    }
}

#[derive(Default)]
pub(super) struct AccountMutation;

#[Object]
impl AccountMutation {
    /// A short-lived, single-use code that links a chat account to the caller.
    async fn create_pairing_code(&self, ctx: &Context<'_>) -> Result<PairingCode> {
        let created = ctx.write(async |tx, actor| accounts::create_code(&tx, &actor).await).await?;
        Ok(PairingCode { code: created.code, expires_at: created.expires_at })
    }

    /// Links a stranger's chat account to the caller.
    async fn pair_chat_account(&self, ctx: &Context<'_>, id: ID) -> Result<ChatAccount> {
        let pair =
            ctx.write(async move |tx, actor| accounts::pair_stranger(&tx, &actor, known(&id, "stranger")?).await);
        pair.await.map(ChatAccount::from)
    }

    /// Forgets one of the caller's chat accounts, or a stranger. Returns its id.
    async fn remove_chat_account(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| accounts::remove(&tx, &actor, known(&id, "chat account")?).await.map(|()| id))
            .await
    }
}

#[derive(SimpleObject)]
pub(crate) struct ChatAccount {
    id: ID,
    platform: String,
    /// The platform's id for the account.
    external_id: String,
    name: String,
    last_seen_at: DateTime<Utc>,
}

#[derive(SimpleObject)]
struct PairingCode {
    code: String,
    expires_at: DateTime<Utc>,
}

impl From<accounts::ChatAccount> for ChatAccount {
    fn from(account: accounts::ChatAccount) -> Self {
        let accounts::ChatAccount { id, platform, external_id, name, last_seen_at, .. } = account;
        Self { id: id.into(), platform: platform.to_string(), external_id, name, last_seen_at }
    }
}
