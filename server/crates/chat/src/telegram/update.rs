//! The little that Muster reads of an update. Each is parsed by itself, so one that is odd holds up no other.

use std::collections::HashMap;

use muster_domain::chats::{Attachment, Origin, Platform};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// The kinds of update to ask for.
pub(super) const KINDS: [&str; 2] = ["message", "callback_query"];

/// What else a person can send. A message with nothing of this is Telegram's own note, such as of a new topic.
const UNREADABLE: [&str; 6] = ["contact", "dice", "location", "poll", "sticker", "video_note"];

#[derive(Deserialize)]
pub(super) struct Update {
    pub update_id: i64,
    pub message: Option<Message>,
    pub callback_query: Option<Press>,
}

#[derive(Deserialize)]
pub(super) struct Message {
    #[serde(default)]
    pub message_id: i64,
    pub chat: Chat,
    pub from: Option<User>,
    text: Option<String>,
    caption: Option<String>,
    reply_to_message: Option<Box<Message>>,
    pub migrate_to_chat_id: Option<i64>,
    pub media_group_id: Option<String>,
    voice: Option<Media>,
    audio: Option<Media>,
    video: Option<Media>,
    document: Option<Media>,
    /// In several sizes, the largest last.
    photo: Option<Vec<Media>>,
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
    pub title: Option<String>,
}

#[derive(Deserialize)]
struct Media {
    file_id: String,
    file_name: Option<String>,
    mime_type: Option<String>,
    file_size: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct User {
    pub id: i64,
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
        let has_attachment =
            || self.attachment().is_some() || UNREADABLE.iter().any(|&kind| self.other.contains_key(kind));
        self.text.as_deref().or(self.caption.as_deref()).or_else(|| has_attachment().then_some(""))
    }

    pub(super) fn attachment(&self) -> Option<Attachment> {
        let photo = self.photo.as_ref().and_then(|sizes| sizes.last());
        let media = [&self.voice, &self.audio, &self.video, &self.document].into_iter().flatten().next().or(photo)?;
        Some(Attachment {
            source: media.file_id.clone(),
            name: media.file_name.clone(),
            media_type: media.mime_type.clone().or(photo.map(|_| "image/jpeg".into())),
            size: media.file_size,
            is_voice: self.voice.is_some(),
        })
    }

    /// Each message in a topic counts as a reply to the note that opened the topic.
    pub(super) fn answered(&self) -> Option<&Self> {
        self.reply_to_message.as_deref().filter(|answered| !answered.other.contains_key("forum_topic_created"))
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
