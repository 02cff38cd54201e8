//! What becomes of a message. Edits and all other events are passed over.

use muster_domain::chats::{Address, Attachment, InGroup, Incoming, Origin, Platform};
use serde::Deserialize;
use serde_json::Value;

use super::Discord;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::mention;

/// A plain message and a reply. The others are Discord's own notes.
const FROM_PEOPLE: [u32; 2] = [0, 19];
const THREADS: [u32; 3] = [10, 11, 12];
const IS_VOICE_MESSAGE: u64 = 1 << 13;

#[derive(Clone, Default, Deserialize)]
pub(super) struct Channel {
    #[serde(rename = "type", default)]
    kind: u32,
    name: Option<String>,
    parent_id: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct User {
    id: String,
    username: Option<String>,
    #[serde(default)]
    bot: bool,
}

#[derive(Deserialize)]
struct Message {
    id: String,
    #[serde(rename = "type", default)]
    kind: u32,
    channel_id: String,
    guild_id: Option<String>,
    author: User,
    #[serde(default)]
    content: String,
    #[serde(default)]
    flags: u64,
    #[serde(default)]
    mentions: Vec<User>,
    #[serde(default)]
    attachments: Vec<Upload>,
    #[serde(default)]
    message_reference: Value,
    #[serde(default)]
    referenced_message: Value,
}

#[derive(Deserialize)]
struct Upload {
    url: String,
    filename: Option<String>,
    content_type: Option<String>,
    size: Option<u64>,
}

impl Discord {
    pub(super) async fn take_message(&self, connection: &Connection, message: &Value, bot: &str) -> Result<(), Fault> {
        let message = Message::deserialize(message).ok();
        let is_from_person = |it: &Message| FROM_PEOPLE.contains(&it.kind) && !it.author.bot && it.author.id != bot;
        let Some(message) = message.filter(is_from_person) else { return Ok(()) };
        let unmentioned = mention::without(&message.content, &[format!("<@{bot}>"), format!("<@!{bot}>")]);
        let addressed = unmentioned.is_some()
            || message.mentions.iter().any(|user| user.id == bot)
            || message.referenced_message["author"]["id"] == bot;
        let text = unmentioned.unwrap_or(message.content);
        let mut incoming = from(message.author, &message.channel_id, &message.id, text);
        if message.guild_id.is_some() {
            incoming.group = Some(InGroup { name: None, address: Address::bot_if(addressed) });
            if incoming.is_chatter() {
                return Ok(());
            }
            incoming = self.channel(&message.channel_id).await?.holding(incoming, addressed);
        }
        let attachments = message.attachments.into_iter().map(|file| Attachment {
            source: file.url,
            name: file.filename,
            media_type: file.content_type,
            size: file.size,
            is_voice: message.flags & IS_VOICE_MESSAGE != 0,
        });
        let reply_to = message.message_reference["message_id"].as_str().map(Into::into);
        Ok(connection.receive(Incoming { reply_to, attachments: attachments.collect(), ..incoming }, "").await?)
    }

    /// A message does not say whether it is in a thread.
    async fn channel(&self, id: &str) -> Result<Channel, Fault> {
        let mut known = self.channels.lock().await;
        if !known.contains_key(id) {
            let channel = match self.api.get(&["channels", id]).await {
                Err(Fault::Refused(_)) => return Ok(Channel::default()),
                answer => Channel::deserialize(answer?).unwrap_or_default(),
            };
            known.insert(id.into(), channel);
        }
        Ok(known[id].clone())
    }
}

impl Channel {
    /// Puts a message into this channel of a server. A thread belongs to the group of the channel that it is in.
    pub(super) fn holding(self, mut incoming: Incoming, addressed: bool) -> Incoming {
        let parent = self.parent_id.filter(|_| THREADS.contains(&self.kind));
        let name = self.name.filter(|_| parent.is_none()).map(|name| format!("#{name}"));
        incoming.origin.thread = parent.map(|parent| std::mem::replace(&mut incoming.origin.chat, parent));
        Incoming { group: Some(InGroup { name, address: Address::bot_if(addressed) }), ..incoming }
    }
}

/// As if in a direct chat. `id` is that of the message or the interaction.
pub(super) fn from(user: User, channel: &str, id: &str, text: String) -> Incoming {
    let origin = Origin { platform: Platform::Discord, sender: user.id, chat: channel.into(), thread: None };
    Incoming { sender_name: user.username, ..Incoming::new(origin, format!("discord:{id}"), text) }
}
