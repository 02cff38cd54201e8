//! The little that Muster reads of an update. Each is parsed by itself, so one that is odd holds up no other.

use std::collections::HashMap;

use muster_domain::chats::{Origin, Platform};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// The kinds of update to ask for.
pub(super) const KINDS: [&str; 2] = ["message", "callback_query"];

/// What a person can send besides text. A message with none of these is Telegram's own note, such as of a new topic.
const ATTACHMENTS: [&str; 12] = [
    "animation",
    "audio",
    "contact",
    "dice",
    "document",
    "location",
    "photo",
    "poll",
    "sticker",
    "video",
    "video_note",
    "voice",
];

#[derive(Deserialize)]
pub(super) struct Update {
    pub update_id: i64,
    pub message: Option<Message>,
    pub callback_query: Option<Press>,
}

#[derive(Deserialize)]
pub(super) struct Message {
    pub chat: Chat,
    pub from: Option<User>,
    text: Option<String>,
    caption: Option<String>,
    message_thread_id: Option<i64>,
    #[serde(default)]
    is_topic_message: bool,
    #[serde(flatten)]
    other: HashMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Press {
    pub id: String,
    pub from: User,
    pub message: Option<Message>,
    pub data: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Chat {
    pub id: i64,
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
pub(super) struct User {
    id: i64,
    #[serde(default)]
    pub is_bot: bool,
    #[serde(default)]
    pub first_name: String,
    last_name: Option<String>,
    pub username: Option<String>,
}

/// The id of an update, whatever else is wrong with it.
pub(super) fn id(update: &RawValue) -> Option<i64> {
    #[derive(Deserialize)]
    struct Numbered {
        update_id: i64,
    }
    serde_json::from_str(update.get()).ok().map(|Numbered { update_id }| update_id)
}

impl Message {
    /// Empty for an attachment without a caption, and `None` for what no person said.
    pub(super) fn words(&self) -> Option<&str> {
        let has_attachment = || ATTACHMENTS.iter().any(|&kind| self.other.contains_key(kind));
        self.text.as_deref().or(self.caption.as_deref()).or_else(|| has_attachment().then_some(""))
    }

    pub(super) fn is_private(&self) -> bool {
        self.chat.kind == "private"
    }

    /// Of what this user does where this message is.
    pub(super) fn origin(&self, user: &User) -> Origin {
        let thread = self.message_thread_id.filter(|_| self.is_topic_message).map(|id| id.to_string());
        Origin { platform: Platform::Telegram, sender: user.id.to_string(), chat: self.chat.id.to_string(), thread }
    }
}

impl User {
    pub(super) fn name(&self) -> String {
        let handle = self.username.as_ref().map(|username| format!("@{username}"));
        let names = [Some(self.first_name.as_str()), self.last_name.as_deref(), handle.as_deref()];
        names.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
