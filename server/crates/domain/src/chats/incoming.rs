//! A person's message, in no platform's terms.

use serde::{Deserialize, Serialize};

use super::{Command, Origin};

#[derive(Clone, Debug)]
pub struct Incoming {
    pub origin: Origin,
    /// The same each time that the platform offers this message, and no other message's on any platform.
    pub key: String,
    /// Without the mention of the bot. Empty, with no attachment, for what cannot be read, such as a sticker.
    pub text: String,
    /// As the platform shows it. Anyone can choose any, so it proves nothing.
    pub sender_name: Option<String>,
    /// `None` in a private chat.
    pub group: Option<InGroup>,
    /// The platform's id for the message that it answers.
    pub reply_to: Option<String>,
    pub attachments: Vec<Attachment>,
    /// The text is the command of a button.
    pub pressed: bool,
}

#[derive(Clone, Debug)]
pub struct InGroup {
    pub name: Option<String>,
    /// It mentions the bot, answers one of its messages, or came by its buttons or its own command.
    pub addressed: bool,
}

/// A file that is still at the platform.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// What the platform takes to hand it over: an id or a URL.
    pub source: String,
    pub name: Option<String>,
    pub media_type: Option<String>,
    pub size: Option<u64>,
    pub is_voice: bool,
}

impl Incoming {
    /// Plain text in a private chat.
    pub fn new(origin: Origin, key: String, text: impl Into<String>) -> Self {
        let (sender_name, group, reply_to, attachments, pressed) = Default::default();
        Self { origin, key, text: text.into(), sender_name, group, reply_to, attachments, pressed }
    }

    /// What the members of a group say to each other. Nothing of it is stored.
    pub fn is_chatter(&self) -> bool {
        self.is_overheard() && Command::parse(&self.text).is_none_or(|command| command == Command::Unknown)
    }

    pub(super) fn is_overheard(&self) -> bool {
        self.group.as_ref().is_some_and(|group| !group.addressed)
    }

    /// PostgreSQL refuses NUL, and a message that can never be stored would hold up all behind it.
    pub(super) fn storable(self) -> Self {
        Self { text: self.text.replace('\0', "\u{fffd}"), ..self }
    }
}
