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
    /// The same for several messages whose attachments were sent together.
    pub album: Option<String>,
    /// The text is the command of a button.
    pub pressed: bool,
}

#[derive(Clone, Debug)]
pub struct InGroup {
    pub name: Option<String>,
    pub address: Address,
}

/// Whom a message in a group is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// It mentions the bot, answers one of its messages, or came by its buttons or its own command.
    Bot,
    /// It is in a thread and names nobody, on a platform where that is how one replies.
    Thread,
    Others,
}

impl Address {
    pub fn bot_if(addressed: bool) -> Self {
        if addressed { Self::Bot } else { Self::Others }
    }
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
        let (sender_name, group, reply_to, attachments, album, pressed) = Default::default();
        Self { origin, key, text: text.into(), sender_name, group, reply_to, attachments, album, pressed }
    }

    /// Whether it is plainly what the members of a group say to each other. Nothing of that is stored.
    pub fn is_chatter(&self) -> bool {
        self.address() == Address::Others && self.album.is_none() && self.command().is_none()
    }

    pub(super) fn address(&self) -> Address {
        self.group.as_ref().map_or(Address::Bot, |group| group.address)
    }

    /// One of Muster's, since a group may have other bots.
    pub(super) fn command(&self) -> Option<Command> {
        Command::parse(&self.text).filter(|command| *command != Command::Unknown)
    }

    /// PostgreSQL refuses NUL, and a message that can never be stored would hold up all behind it.
    pub(super) fn storable(self) -> Self {
        Self { text: self.text.replace('\0', "\u{fffd}"), ..self }
    }
}
