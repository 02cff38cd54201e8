//! One message in full, with its thread.

use muster_domain::messages::inbox::{self, Delivery};
use muster_domain::messages::{self, Message, MessageFilter};
use muster_domain::{MessageId, Page, PageRequest, Result, Right};
use serde_json::Value;

use super::lists::Lists;
use super::{MessageList, entries};
use crate::entry::{Entry, some_of};
use crate::markdown;
use crate::messages::places::Parties;

const THREAD_PAGE: i32 = 200;

impl Lists<'_> {
    /// Oldest first.
    pub(super) async fn around(&self, id: MessageId) -> Result<MessageList> {
        let Some(opened) = messages::find(self.db, self.actor, id).await? else {
            return Ok(MessageList::of(Vec::new(), "There is no such message."));
        };
        let thread = match opened.thread_id {
            None => Page { items: vec![opened.clone()], has_more: false, end_cursor: None },
            thread => {
                let page = PageRequest { first: Some(THREAD_PAGE), ..self.page.clone() };
                messages::list(self.db, self.actor, MessageFilter { thread, ..MessageFilter::default() }, &page).await?
            }
        };
        let deliveries = inbox::deliveries(self.db, &Vec::from_iter(thread.items.iter().map(|one| one.id))).await?;
        let parties = Parties::load(self.db, deliveries.iter().map(|one| one.reader)).await?;
        let entries = thread
            .items
            .iter()
            .rev()
            .map(|message| Entry { current: message.id == id, ..in_full(message, &deliveries, &parties) });
        let unread = deliveries.iter().filter(|one| one.unread && one.reader == self.actor.party());
        let reply = self.reply_to(&opened);
        Ok(MessageList {
            workspace_id: Some(opened.workspace_id.into()),
            unread_ids: unread.map(|one| one.message_id.into()).collect(),
            address: reply.clone().and_then(|(_, address)| address),
            reply_reader: reply.map(|(reader, _)| reader),
            ..MessageList::of(entries.collect(), "").up_to(&thread)
        })
    }

    /// Who would get a reply, and its address unless it goes back by itself.
    fn reply_to(&self, message: &Message) -> Option<(String, Option<String>)> {
        let (sender, to) = (message.sender_id.filter(|_| self.actor.may(Right::Work))?, message.address.clone());
        Some(match sender == self.actor.party() {
            _ if message.channel_id.is_some() => (to.clone(), Some(to)),
            true if to == "everyone" || to.starts_with("every ") => (to.clone(), Some(to)),
            true => (to, None),
            false => (message.sender.clone(), None),
        })
    }
}

fn in_full(message: &Message, deliveries: &[Delivery], parties: &Parties) -> Entry {
    let readers = |label: &str, unread| {
        let those = deliveries.iter().filter(|one| one.message_id == message.id && one.unread == unread);
        let names = some_of(those.map(|one| parties.name(one.reader)));
        (!names.is_empty()).then(|| format!("{label} {}", names.join(", ")))
    };
    let notes = [Some(entries::kind(message).into()), readers("Read by", false), readers("Not yet read by", true)];
    let fact = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name}: {text}"),
        other => format!("{name}: {other}"),
    };
    Entry {
        opens: None,
        title: entries::route(message),
        text: Some(message.subject.clone()).filter(|subject| !subject.is_empty()),
        html: Some(markdown::to_html(&message.content)),
        chips: message.metadata.iter().map(fact).collect(),
        notes: notes.into_iter().flatten().collect(),
        ..entries::message(message)
    }
}
