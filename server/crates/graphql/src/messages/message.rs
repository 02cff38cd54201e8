use async_graphql::{Context, Enum, ID, Json, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::messages::{self, inbox};
use muster_domain::{MessageId, Result};
use serde_json::{Map, Value};

use super::places::{Parties, Party};
use crate::batch::{Batched, Loader};
use crate::context::Call;
use crate::tasks::Priority;
use crate::{limits, markdown};

pub(crate) struct Message(Batched<messages::Message, Loaders>);

#[derive(Default)]
struct Loaders {
    deliveries: Loader<MessageId, Delivery>,
}

#[Object]
impl Message {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn workspace_id(&self) -> ID {
        self.0.workspace_id.into()
    }

    /// A channel's posts and Muster's notices have none.
    async fn thread_id(&self) -> Option<ID> {
        self.0.thread_id.map(Into::into)
    }

    async fn channel_id(&self) -> Option<ID> {
        self.0.channel_id.map(Into::into)
    }

    async fn reply_to_id(&self) -> Option<ID> {
        self.0.reply_to_id.map(Into::into)
    }

    /// The task that it is about, or that its sender was at work on.
    async fn task_id(&self) -> Option<ID> {
        self.0.task_id.map(Into::into)
    }

    /// A username, an agent's name, or Muster.
    async fn sender(&self) -> &str {
        &self.0.sender
    }

    /// The `id` of a `Party`. Null for Muster.
    async fn sender_id(&self) -> Option<ID> {
        self.0.sender_id.map(Into::into)
    }

    /// A name, `everyone`, `every coder` or `#releases`.
    async fn to(&self) -> &str {
        &self.0.address
    }

    async fn kind(&self) -> MessageKind {
        self.0.kind.into()
    }

    async fn priority(&self) -> Priority {
        self.0.priority.into()
    }

    /// It may be empty.
    async fn subject(&self) -> &str {
        &self.0.subject
    }

    async fn content(&self) -> &str {
        &self.0.content
    }

    async fn html(&self) -> String {
        markdown::to_html(&self.0.content)
    }

    async fn metadata(&self) -> Json<&Map<String, Value>> {
        Json(&self.0.metadata)
    }

    /// How many messages led up to it since a person last had a say.
    async fn hops(&self) -> i32 {
        self.0.hops
    }

    /// Its chain had gone on for too long, so nobody got it.
    async fn stopped(&self) -> bool {
        self.0.stopped
    }

    /// A request that has no reply.
    async fn unanswered(&self) -> bool {
        self.0.unanswered
    }

    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn deliveries(&self, ctx: &Context<'_>) -> Result<&[Delivery]> {
        let load = || async {
            let all = inbox::deliveries(ctx.db(), &self.0.keys(|message| [message.id])).await?;
            let parties = Parties::load(ctx.db(), all.iter().map(|one| one.reader)).await?;
            Ok(all
                .iter()
                .map(|one| (one.message_id, Delivery { reader: parties.get(one.reader), unread: one.unread }))
                .collect())
        };
        self.0.loaders().deliveries.many(self.0.id, load).await
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }
}

impl Message {
    pub(super) fn all(records: Vec<messages::Message>) -> impl Iterator<Item = Self> {
        Batched::all(records).map(Self)
    }
}

impl From<messages::Message> for Message {
    fn from(record: messages::Message) -> Self {
        Self(Batched::alone(record))
    }
}

/// A message in one inbox.
#[derive(SimpleObject)]
#[graphql(name = "MessageDelivery")]
struct Delivery {
    reader: Party,
    unread: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "messages::Kind")]
pub(super) enum MessageKind {
    Direct,
    /// It shows as unanswered until it gets a reply.
    Request,
    Response,
    Notification,
}
