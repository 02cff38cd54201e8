//! What a chat platform must be able to do.

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use axum::extract::Request;
use axum::response::Response;
use bytes::Bytes;
use muster_domain::ChatMessageId;
use muster_domain::chats::{Attachment, Button, Origin};

use crate::connection::Connection;
use crate::fault::Fault;
use crate::render::{Capacity, RichText};
use crate::webhook::Rejection;

/// What comes in becomes an artifact.
pub(crate) const MAX_FILE_BYTES: usize = muster_domain::artifacts::MAX_BYTES;

/// Translates between Muster and one platform. Each call makes one attempt, and a message's id is one that no other
/// message of the bot's has in any chat.
#[async_trait]
pub(crate) trait Messenger: Send + Sync {
    fn capacity(&self) -> Capacity;

    /// Asks for the bot's name, and changes nothing.
    async fn introduce(&self) -> Result<String, Fault>;

    /// [`introduce`](Self::introduce), trying every credential that can be tried.
    async fn probe(&self) -> Result<String, Fault> {
        self.introduce().await
    }

    /// Tells the platform which commands to offer.
    async fn register_commands(&self) -> Result<(), Fault> {
        Ok(())
    }

    /// Does all that it takes for messages to arrive. Failures are reported to the status and tried again.
    async fn listen(&self, connection: &Connection);

    /// Verifies a request before parsing it, and succeeds only once its messages are stored.
    async fn answer_webhook(&self, _connection: &Connection, _request: Request) -> Result<Response, Rejection> {
        Err(Rejection::NoSecret)
    }

    /// Returns the message's id.
    async fn send(&self, to: &Origin, part: Part<'_>) -> Result<String, Fault>;

    /// Replaces a message with its buttons, and returns the id that it has from now on.
    async fn edit(&self, to: &Origin, id: &str, part: Part<'_>) -> Result<String, Fault>;

    /// Returns the message's id, if the platform names one.
    async fn send_file(&self, to: &Origin, file: &File, tag: Tag) -> Result<Option<String>, Fault>;

    async fn download(&self, from: &Origin, attachment: &Attachment) -> Result<Vec<u8>, Fault>;

    /// For a person whose message has this id. Returns for how long it shows.
    async fn show_typing(&self, to: &Origin, message: &str) -> Result<Duration, Fault>;

    /// Where it does not end by itself with the answer.
    async fn hide_typing(&self, _to: &Origin, _message: &str) -> Result<(), Fault> {
        Ok(())
    }

    /// Tells someone whose window is closed that messages wait. Returns whether there is a way to.
    async fn knock(&self, _to: &Origin) -> Result<bool, Fault> {
        Ok(false)
    }

    /// For a platform whose messages do not name their sender.
    async fn name_of_sender(&self, _of: &Origin) -> Result<Option<String>, Fault> {
        Ok(None)
    }

    async fn name_of_group(&self, _of: &Origin) -> Result<Option<String>, Fault> {
        Ok(None)
    }
}

/// What fits in one message.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub text: &'a RichText,
    /// The platform has refused its markup, so it has none, and should go in the simplest form that there is.
    pub plain: bool,
    pub buttons: &'a [Button],
    pub tag: Tag,
}

/// The same each time that one thing is sent, and no other's.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub message: ChatMessageId,
    pub revision: i32,
    pub part: usize,
    /// Of a part that goes again as plain text, from 1.
    pub piece: usize,
}

pub(crate) struct File {
    pub name: String,
    pub media_type: &'static str,
    pub bytes: Bytes,
}

impl Tag {
    /// The message and the revision, from a tag that a platform has handed back.
    pub(crate) fn read(text: &str) -> Option<(ChatMessageId, i32)> {
        let mut numbers = text.split('-');
        Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}-{}", self.message, self.revision, self.part, self.piece)
    }
}
