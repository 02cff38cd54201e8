//! What `/messages` shows, worded and drawn here so that the browser has little to download.

mod entries;
mod graph;
mod lists;
mod reading;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use muster_domain::messages::channels;
use muster_domain::{ChannelId, MessageId, Page, PageRequest, Result, WorkspaceId, agents, workspaces};

use self::lists::Lists;
use super::within;
use crate::context::{Call, sought};
use crate::entry::Entry;
use crate::limits;

#[derive(Default)]
pub(crate) struct MessageListQuery;

#[Object]
impl MessageListQuery {
    /// A page of the dashboard's Messages. With an id, it is of that one thing, whatever the view.
    #[graphql(complexity = "limits::page_cost(None, child_complexity)")]
    #[allow(clippy::too_many_arguments, reason = "they are the field's")]
    async fn message_list(
        &self,
        ctx: &Context<'_>,
        view: Option<MessageView>,
        workspace_id: Option<ID>,
        channel_id: Option<ID>,
        inbox_id: Option<ID>,
        message_id: Option<ID>,
        after: Option<String>,
    ) -> Result<MessageList> {
        let page = PageRequest { first: None, after };
        let lists = Lists { db: ctx.db(), actor: ctx.actor()?, workspace: within(workspace_id), page };
        match (message_id, channel_id, inbox_id, view) {
            (Some(id), ..) => lists.around(sought(&id, MessageId)).await,
            (_, Some(id), ..) => lists.channel(sought(&id, ChannelId)).await,
            (_, _, Some(id), _) => lists.inbox(&id).await,
            (.., None | Some(MessageView::Recent)) => lists.recent().await,
            (.., Some(MessageView::Threads)) => lists.threads(false).await,
            (.., Some(MessageView::Unanswered)) => lists.threads(true).await,
            (.., Some(MessageView::Channels)) => lists.channels().await,
            (.., Some(MessageView::Inboxes)) => lists.inboxes().await,
            (.., Some(MessageView::Decisions)) => lists.decisions().await,
            (.., Some(MessageView::Graph)) => lists.links().await,
        }
    }

    /// Whom one can write to there: `everyone`, each `#channel`, each group such as `every coder`, and each `@agent`.
    async fn message_addresses(&self, ctx: &Context<'_>, workspace_id: ID) -> Result<Vec<String>> {
        let (db, actor) = (ctx.db(), ctx.actor()?);
        let Some(workspace) = workspaces::find(db, actor, sought(&workspace_id, WorkspaceId)).await? else {
            return Ok(Vec::new());
        };
        let agents = agents::present_in(db, workspace.id).await?;
        let mut groups: Vec<_> = agents.iter().map(|agent| format!("every {}", agent.role_name)).collect();
        groups.sort();
        groups.dedup();
        let channels = channels::list(db, actor, Some(workspace.id)).await?.into_iter().map(|channel| channel.label());
        let names = agents.iter().map(|agent| format!("@{}", agent.name));
        Ok(["everyone".into()].into_iter().chain(channels).chain(groups).chain(names).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum MessageView {
    Recent,
    Threads,
    Unanswered,
    Channels,
    Inboxes,
    Decisions,
    Graph,
}

#[derive(Default, SimpleObject)]
struct MessageList {
    /// The channel or the inbox that it is of.
    heading: Option<Entry>,
    /// Who talks to whom, as SVG in which all names are escaped.
    drawing: Option<String>,
    entries: Vec<Entry>,
    /// What to say while there are no entries.
    if_empty: &'static str,
    /// The cursor of the earlier ones.
    earlier: Option<String>,
    /// That of the channel, inbox or message.
    workspace_id: Option<ID>,
    /// Of a thread's messages, those that the caller has got and not read.
    unread_ids: Vec<ID>,
    /// Who would get the caller's reply to the message, if they may write one.
    reply_reader: Option<String>,
    /// One of `messageAddresses`, where what is written from here needs one.
    address: Option<String>,
}

impl MessageList {
    fn of(entries: Vec<Entry>, if_empty: &'static str) -> Self {
        Self { entries, if_empty, ..Self::default() }
    }

    fn up_to<T>(self, page: &Page<T>) -> Self {
        Self { earlier: page.end_cursor.clone().filter(|_| page.has_more), ..self }
    }
}
