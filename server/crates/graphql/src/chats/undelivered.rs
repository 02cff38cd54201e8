use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::chats::{MessageState, undelivered};
use muster_domain::{ChatMessageId, PageRequest, Result, abridge, people};

use crate::context::{Call, sought};
use crate::markdown;
use crate::page::Connection;

const SHOWN_CHARS: usize = 600;

#[derive(Default)]
pub(super) struct UndeliveredQuery;

#[Object]
impl UndeliveredQuery {
    /// What a platform has refused, and what is held until its reader writes: the caller's own or, for an admin,
    /// everyone's. Newest first.
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    async fn undelivered_messages(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<UndeliveredMessage>> {
        let actor = ctx.actor()?;
        let page = undelivered::list(ctx.db(), actor, &PageRequest { first, after }).await?;
        let readers: Vec<_> = page.items.iter().filter_map(|stuck| stuck.to.person_id).collect();
        let readers = people::by_ids(ctx.db(), &readers).await?;
        let shown = |stuck: undelivered::Undelivered| UndeliveredMessage {
            id: stuck.message.id.into(),
            platform: stuck.to.platform.to_string(),
            to: readers
                .iter()
                .find(|it| Some(it.id) == stuck.to.person_id)
                .map_or(&stuck.to.sender, |it| &it.username)
                .clone(),
            html: stuck.text_for(actor).map(|text| markdown::to_html(&abridge(text, SHOWN_CHARS))),
            held: stuck.message.state == MessageState::Held,
            created_at: stuck.message.created_at,
            problem: stuck.message.problem.unwrap_or_default(),
        };
        Ok(Connection::new(page, |stuck| stuck.into_iter().map(shown)))
    }
}

#[derive(Default)]
pub(super) struct UndeliveredMutation;

#[Object]
impl UndeliveredMutation {
    /// Sends a refused message again, from the part that failed. Returns its id.
    async fn retry_chat_message(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| undelivered::retry(&tx, &actor, sought(&id, ChatMessageId)).await.map(|()| id))
            .await
    }

    /// Gives up on a refused or held message. Returns its id.
    async fn dismiss_chat_message(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| {
            undelivered::dismiss(&tx, &actor, sought(&id, ChatMessageId)).await.map(|()| id)
        })
        .await
    }
}

#[derive(SimpleObject)]
pub(crate) struct UndeliveredMessage {
    id: ID,
    platform: String,
    /// A username or, for a stranger, the platform's id for them.
    to: String,
    /// Its start. Only its reader gets this.
    html: Option<String>,
    /// It goes by itself once its reader writes, and cannot be retried.
    held: bool,
    problem: String,
    created_at: DateTime<Utc>,
}
