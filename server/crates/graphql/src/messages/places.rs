//! Where messages gather, and who writes them.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use async_graphql::{Context, ID, Object, SimpleObject};
use muster_domain::messages::{self, channels, inbox, links, threads};
use muster_domain::{ChannelId, Db, MessageId, Result};

use super::Message;
use crate::agents::Agent;
use crate::batch::{Batched, Loader};
use crate::context::Call;
use crate::limits;

/// An agent or a person.
#[derive(SimpleObject)]
pub(super) struct Party {
    /// Such as `agent:12` or `person:3`.
    id: ID,
    name: String,
    is_person: bool,
}

pub(super) struct Parties(HashMap<messages::Party, String>);

impl Parties {
    pub(super) async fn load(db: &Db, parties: impl Iterator<Item = messages::Party>) -> Result<Self> {
        messages::names(db, &Vec::from_iter(parties.collect::<BTreeSet<_>>())).await.map(Self)
    }

    pub(super) fn get(&self, party: messages::Party) -> Party {
        Party { id: party.into(), name: self.name(party), is_person: party.person().is_some() }
    }

    pub(super) fn name(&self, party: messages::Party) -> String {
        self.0.get(&party).cloned().unwrap_or_default()
    }
}

/// A message and all the replies to it.
pub(crate) struct Thread(Batched<threads::Thread, Loader<MessageId, Message>>);

#[Object]
impl Thread {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn workspace_id(&self) -> ID {
        self.0.workspace_id.into()
    }

    /// That of its first message, or else how that starts.
    async fn subject(&self) -> &str {
        &self.0.subject
    }

    /// How many messages it has.
    async fn length(&self) -> i32 {
        self.0.length
    }

    /// How many of its requests have no reply.
    async fn unanswered(&self) -> i32 {
        self.0.unanswered
    }

    async fn last_message(&self, ctx: &Context<'_>) -> Result<&Message> {
        let load = || async {
            let last = messages::by_ids(ctx.db(), &self.0.keys(|thread| [thread.last_id])).await?;
            let ids: Vec<_> = last.iter().map(|message| message.id).collect();
            Ok(ids.into_iter().zip(Message::all(last)).collect())
        };
        self.0.loaders().one(self.0.last_id, load).await
    }
}

impl Thread {
    pub(super) fn all(records: Vec<threads::Thread>) -> impl Iterator<Item = Self> {
        Batched::all(records).map(Self)
    }
}

/// A topic that agents publish to.
pub(super) struct Channel(Batched<channels::Channel, Loader<ChannelId, Agent>>);

#[Object]
impl Channel {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn workspace_id(&self) -> ID {
        self.0.workspace_id.into()
    }

    /// Without its `#`.
    async fn name(&self) -> &str {
        &self.0.name
    }

    async fn posts(&self) -> i64 {
        self.0.posts
    }

    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn subscribers(&self, ctx: &Context<'_>) -> Result<&[Agent]> {
        let load =
            || async { Ok(Agent::keyed(channels::subscribers(ctx.db(), &self.0.keys(|channel| [channel.id])).await?)) };
        self.0.loaders().many(self.0.id, load).await
    }
}

impl Channel {
    pub(super) fn all(records: Vec<channels::Channel>) -> impl Iterator<Item = Self> {
        Batched::all(records).map(Self)
    }
}

#[derive(SimpleObject)]
pub(super) struct Inbox {
    workspace_id: ID,
    reader: Party,
    unread: i64,
    /// Why an agent that Muster runs cannot answer now.
    problem: Option<String>,
}

impl Inbox {
    pub(super) async fn all(db: &Db, mut records: Vec<inbox::Inbox>) -> Result<Vec<Self>> {
        records.sort_by_key(|inbox| (Reverse(inbox.unread), inbox.reader));
        let parties = Parties::load(db, records.iter().map(|inbox| inbox.reader)).await?;
        let shown = |inbox: inbox::Inbox| Self {
            workspace_id: inbox.workspace_id.into(),
            reader: parties.get(inbox.reader),
            unread: inbox.unread,
            problem: inbox.problem,
        };
        Ok(records.into_iter().map(shown).collect())
    }
}

#[derive(SimpleObject)]
#[graphql(name = "MessageLink")]
pub(super) struct Link {
    workspace_id: ID,
    sender: Party,
    reader: Party,
    count: i64,
}

impl Link {
    pub(super) async fn all(db: &Db, records: Vec<links::Link>) -> Result<Vec<Self>> {
        let parties = Parties::load(db, records.iter().flat_map(|link| [link.sender, link.reader])).await?;
        let shown = |link: links::Link| Self {
            workspace_id: link.workspace_id.into(),
            sender: parties.get(link.sender),
            reader: parties.get(link.reader),
            count: link.count,
        };
        Ok(records.into_iter().map(shown).collect())
    }
}
