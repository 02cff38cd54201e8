use std::time::Instant;

use super::File;

/// A message from the bot.
#[derive(Clone, Debug, PartialEq)]
pub struct Sent {
    pub id: i64,
    pub chat: i64,
    pub thread: Option<i64>,
    /// The id of the message that it answers.
    pub reply_to: Option<i64>,
    /// What a person reads, once the platform has parsed the markup.
    pub text: String,
    /// The parts of the text that are shown as code blocks.
    pub code: Vec<String>,
    /// The markup that it was sent to Telegram as, if any.
    pub html: Option<String>,
    pub buttons: Vec<Button>,
    pub files: Vec<File>,
    /// Whom the platform would have notified.
    pub pings: Vec<Ping>,
    /// The only person who can see it, if it is ephemeral.
    pub only_for: Option<i64>,
    pub edits: usize,
    pub arrived: Instant,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub label: String,
    /// Either this or `url` is set.
    pub data: Option<String>,
    pub url: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ping {
    /// A whole channel, a role or a group of users.
    Crowd(String),
    Person(String),
}

impl Sent {
    /// The first button whose label holds this text.
    pub fn button(&self, label: &str) -> Option<&Button> {
        self.buttons.iter().find(|button| button.label.contains(label))
    }

    /// A message that is yet to be given its place.
    pub(crate) fn saying(text: impl Into<String>) -> Self {
        Self {
            id: 0,
            chat: 0,
            thread: None,
            reply_to: None,
            text: text.into(),
            code: Vec::new(),
            html: None,
            buttons: Vec::new(),
            files: Vec::new(),
            pings: Vec::new(),
            only_for: None,
            edits: 0,
            arrived: Instant::now(),
        }
    }

    /// This message, in its place, with the content of another.
    pub(crate) fn rewritten(&self, content: Self) -> Self {
        let Self { text, code, html, buttons, pings, .. } = content;
        Self { text, code, html, buttons, pings, ..self.clone() }
    }
}
