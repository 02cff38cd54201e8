//! What each view holds.

use std::cmp::Reverse;
use std::collections::HashMap;

use muster_domain::messages::inbox::Inbox;
use muster_domain::messages::{self, Message, MessageFilter, channels, inbox, links, threads};
use muster_domain::{Actor, ChannelId, Db, Page, PageRequest, Result, WorkspaceId, decisions, workspaces};

use super::graph::Graph;
use super::{MessageList, entries};
use crate::entry::Entry;
use crate::messages::places::Parties;

pub(super) struct Lists<'a> {
    pub db: &'a Db,
    pub actor: &'a Actor,
    pub workspace: Option<WorkspaceId>,
    pub page: PageRequest,
}

impl Lists<'_> {
    pub(super) async fn recent(&self) -> Result<MessageList> {
        let filter = MessageFilter { workspace: self.workspace, ..MessageFilter::default() };
        let page = messages::list(self.db, self.actor, filter, &self.page).await?;
        let entries = page.items.iter().map(|message| (message.workspace_id, entries::message(message))).collect();
        let if_empty = "What agents write to each other, and people to them, will appear here.";
        Ok(self.placed(entries, if_empty).await?.up_to(&page))
    }

    pub(super) async fn threads(&self, only_unanswered: bool) -> Result<MessageList> {
        let page = threads::list(self.db, self.actor, self.workspace, only_unanswered, &self.page).await?;
        let last = messages::by_ids(self.db, &Vec::from_iter(page.items.iter().map(|thread| thread.last_id))).await?;
        let entries = page.items.iter().zip(&last).map(|(one, last)| (one.workspace_id, entries::thread(one, last)));
        let if_empty = match only_unanswered {
            true => "No request is waiting for an answer.",
            false => "Each message and the replies to it will appear here.",
        };
        Ok(self.placed(entries.collect(), if_empty).await?.up_to(&page))
    }

    pub(super) async fn channels(&self) -> Result<MessageList> {
        let all = channels::list(self.db, self.actor, self.workspace).await?;
        let entries = self.of_channels(&all).await?;
        self.placed(entries, "A channel appears when someone first posts or subscribes to it.").await
    }

    pub(super) async fn channel(&self, id: ChannelId) -> Result<MessageList> {
        let mut found = channels::by_ids(self.db, &[id]).await?;
        found.retain(|channel| self.actor.sees(channel.workspace_id));
        let Some((workspace, heading)) = self.of_channels(&found).await?.pop() else {
            return Ok(MessageList::of(Vec::new(), "There is no such channel."));
        };
        let filter = MessageFilter { channel: Some(id), ..MessageFilter::default() };
        let posts = messages::list(self.db, self.actor, filter, &self.page).await?;
        Ok(MessageList { address: Some(heading.title.clone()), ..headed(workspace, heading, &posts) })
    }

    /// Those with a problem first, and then the fullest.
    pub(super) async fn inboxes(&self) -> Result<MessageList> {
        let mut all = inbox::list(self.db, self.actor, self.workspace).await?;
        all.sort_by_key(|inbox| (inbox.problem.is_none(), Reverse(inbox.unread), inbox.reader));
        let entries = self.of_inboxes(&all).await?;
        self.placed(entries, "Each agent and person that has got a message will appear here.").await
    }

    pub(super) async fn inbox(&self, id: &str) -> Result<MessageList> {
        let mut found = inbox::list(self.db, self.actor, None).await?;
        found.retain(|inbox| entries::inbox_id(inbox) == id);
        let Some((inbox, (workspace, heading))) = found.first().zip(self.of_inboxes(&found).await?.pop()) else {
            return Ok(MessageList::of(Vec::new(), "There is no such inbox."));
        };
        let got = inbox::received(self.db, self.actor, (inbox.reader, workspace), false, &self.page).await?;
        let deliveries = inbox::deliveries(self.db, &Vec::from_iter(got.items.iter().map(|one| one.id))).await?;
        let mut list = MessageList { address: Some(format!("@{}", heading.title)), ..headed(workspace, heading, &got) };
        for (entry, message) in list.entries.iter_mut().zip(&got.items) {
            if deliveries.iter().any(|one| one.message_id == message.id && one.reader == inbox.reader && one.unread) {
                entry.flags.insert(0, "Unread".into());
            }
        }
        Ok(list)
    }

    pub(super) async fn decisions(&self) -> Result<MessageList> {
        let page = decisions::list(self.db, self.actor, self.workspace, &self.page).await?;
        let entries = page.items.iter().map(|one| (one.workspace_id, entries::decision(one, self.actor))).collect();
        Ok(self.placed(entries, "What agents put on record as decided will appear here.").await?.up_to(&page))
    }

    pub(super) async fn links(&self) -> Result<MessageList> {
        let links = links::list(self.db, self.actor, self.workspace).await?;
        let parties = Parties::load(self.db, links.iter().flat_map(|link| [link.sender, link.reader])).await?;
        let graph = Graph::new(&links, parties);
        let if_empty = "Who talks to whom will be drawn here.";
        Ok(MessageList { drawing: graph.svg(), ..MessageList::of(graph.entries(), if_empty) })
    }

    async fn of_channels(&self, all: &[channels::Channel]) -> Result<Vec<(WorkspaceId, Entry)>> {
        let subscribers = channels::subscribers(self.db, &Vec::from_iter(all.iter().map(|one| one.id))).await?;
        let of = |id| subscribers.iter().filter(move |(channel, _)| *channel == id).map(|(_, agent)| agent);
        Ok(all.iter().map(|channel| (channel.workspace_id, entries::channel(channel, of(channel.id)))).collect())
    }

    async fn of_inboxes(&self, all: &[Inbox]) -> Result<Vec<(WorkspaceId, Entry)>> {
        let parties = Parties::load(self.db, all.iter().map(|inbox| inbox.reader)).await?;
        Ok(all.iter().map(|inbox| (inbox.workspace_id, entries::inbox(inbox, parties.name(inbox.reader)))).collect())
    }

    /// Each entry says which workspace it is in, unless one was chosen.
    async fn placed(&self, entries: Vec<(WorkspaceId, Entry)>, if_empty: &'static str) -> Result<MessageList> {
        let mut ids: Vec<_> = entries.iter().map(|&(id, _)| id).filter(|_| self.workspace.is_none()).collect();
        ids.sort_unstable();
        ids.dedup();
        let workspaces = workspaces::by_ids(self.db, &ids).await?.into_iter();
        let names: HashMap<_, _> = workspaces.map(|workspace| (workspace.id, workspace.name)).collect();
        let placed = entries.into_iter().map(|(id, mut entry)| {
            entry.notes.extend(names.get(&id).cloned());
            entry
        });
        Ok(MessageList::of(placed.collect(), if_empty))
    }
}

fn headed(workspace: WorkspaceId, heading: Entry, page: &Page<Message>) -> MessageList {
    MessageList {
        heading: Some(Entry { opens: None, ..heading }),
        workspace_id: Some(workspace.into()),
        ..MessageList::of(page.items.iter().map(entries::message).collect(), "There are no messages yet.").up_to(page)
    }
}
