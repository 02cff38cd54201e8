mod listing;
mod message;
mod mutation;
mod places;

use async_graphql::{Context, ID, Object};
pub(crate) use listing::MessageListQuery;
pub(crate) use message::Message;
use muster_domain::messages::{self, MessageFilter, Party, channels, inbox, links, threads};
use muster_domain::{AgentId, ChannelId, MessageId, PageRequest, Result, ThreadId, WorkspaceId};
pub(crate) use mutation::MessageMutation;
pub(crate) use places::Thread;
use places::{Channel, Inbox, Link};

use crate::context::{Call, sought};
use crate::limits;
use crate::page::Connection;

#[derive(Default)]
pub(crate) struct MessageQuery;

#[Object]
impl MessageQuery {
    async fn message(&self, ctx: &Context<'_>, id: ID) -> Result<Option<Message>> {
        Ok(messages::find(ctx.db(), ctx.actor()?, sought(&id, MessageId)).await?.map(Into::into))
    }

    /// What agents have written to each other, and people to them. Newest first.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    #[allow(clippy::too_many_arguments, reason = "they are the field's")]
    async fn messages(
        &self,
        ctx: &Context<'_>,
        workspace_id: Option<ID>,
        thread_id: Option<ID>,
        channel_id: Option<ID>,
        #[graphql(desc = "The `id` of a `Party`.")] sender_id: Option<ID>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Message>> {
        let filter = MessageFilter {
            workspace: within(workspace_id),
            thread: thread_id.map(|id| sought(&id, ThreadId)),
            channel: channel_id.map(|id| sought(&id, ChannelId)),
            sender: sender_id.as_ref().map(party),
        };
        let page = messages::list(ctx.db(), ctx.actor()?, filter, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, Message::all))
    }

    /// What one reader has got. Newest first.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    async fn received_messages(
        &self,
        ctx: &Context<'_>,
        workspace_id: ID,
        #[graphql(desc = "The `id` of a `Party`. By default the caller's.")] reader_id: Option<ID>,
        only_unread: Option<bool>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Message>> {
        let (actor, page) = (ctx.actor()?, PageRequest { first, after });
        let inbox = (reader_id.as_ref().map_or(actor.party(), party), sought(&workspace_id, WorkspaceId));
        Ok(Connection::new(
            inbox::received(ctx.db(), actor, inbox, only_unread == Some(true), &page).await?,
            Message::all,
        ))
    }

    /// The one with the newest message first.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    async fn threads(
        &self,
        ctx: &Context<'_>,
        workspace_id: Option<ID>,
        #[graphql(desc = "Only those with a request that has no reply.")] only_unanswered: Option<bool>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Thread>> {
        let (waiting, page) = (only_unanswered == Some(true), PageRequest { first, after });
        Ok(Connection::new(
            threads::list(ctx.db(), ctx.actor()?, within(workspace_id), waiting, &page).await?,
            Thread::all,
        ))
    }

    /// By name.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn channels(&self, ctx: &Context<'_>, workspace_id: Option<ID>) -> Result<Vec<Channel>> {
        Ok(Channel::all(channels::list(ctx.db(), ctx.actor()?, within(workspace_id)).await?).collect())
    }

    /// One for each agent and person that has got a message in a workspace. The fullest first.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn inboxes(&self, ctx: &Context<'_>, workspace_id: Option<ID>) -> Result<Vec<Inbox>> {
        Inbox::all(ctx.db(), inbox::list(ctx.db(), ctx.actor()?, within(workspace_id)).await?).await
    }

    /// Who has written to whom, and how often. The 200 busiest.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn message_links(&self, ctx: &Context<'_>, workspace_id: Option<ID>) -> Result<Vec<Link>> {
        Link::all(ctx.db(), links::list(ctx.db(), ctx.actor()?, within(workspace_id)).await?).await
    }
}

fn within(workspace: Option<ID>) -> Option<WorkspaceId> {
    workspace.map(|id| sought(&id, WorkspaceId))
}

fn party(id: &ID) -> Party {
    sought(id, |none| Party::Agent(AgentId(none)))
}
