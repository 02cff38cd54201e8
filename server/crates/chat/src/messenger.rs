//! What a chat platform must be able to do.

use std::time::Duration;

use async_trait::async_trait;
use axum::extract::Request;
use axum::response::Response;
use muster_domain::ApprovalId;
use muster_domain::chats::Origin;

use crate::connection::Connection;
use crate::render::RichText;
use crate::webhook::Rejection;

/// Translates between Muster and one platform. No text that it returns or reports may hold a credential.
#[async_trait]
pub(crate) trait Messenger: Send + Sync {
    /// The most that one message may hold, in UTF-16 units of the text as it is read.
    fn max_text(&self) -> usize;

    /// Does all that it takes for messages to arrive. Failures are reported to the status and tried again.
    async fn listen(&self, connection: &Connection);

    /// Verifies a request before parsing it, and succeeds only once its messages are stored.
    async fn answer_webhook(&self, connection: &Connection, request: Request) -> Result<Response, Rejection>;

    /// Makes one attempt.
    async fn send(&self, to: &Origin, body: Body<'_>, buttons: &[Button]) -> Result<(), SendError>;

    /// A courtesy, so it is not waited for and a failure is not reported.
    fn show_typing(&self, to: &Origin);
}

/// Text that fits in one message.
#[derive(Clone, Copy)]
pub(crate) enum Body<'a> {
    Rich(&'a RichText),
    Plain(&'a str),
}

/// Pressing it is the same as typing its command.
pub(crate) struct Button {
    pub label: &'static str,
    pub command: String,
}

/// Why a message was not sent, as a sentence, sorted by what to do about it.
pub(crate) enum SendError {
    /// It may pass by itself.
    Passing { cause: String, retry_after: Option<Duration> },
    /// The same text may be accepted without its markup.
    Markup(String),
    /// Nothing can be sent until the settings are mended.
    Settings(String),
    /// This message will never be accepted.
    Undeliverable(String),
}

impl Button {
    pub(crate) fn for_approval(id: ApprovalId) -> [Self; 2] {
        [("Approve", "approve"), ("Reject", "reject")]
            .map(|(label, verb)| Self { label, command: format!("{verb} {id}") })
    }

    /// Whether any button carries this command. A modified client can claim a press of anything.
    pub(crate) fn exists(command: &str) -> bool {
        let id = command.split_once(' ').and_then(|(_, number)| number.parse().ok());
        id.is_some_and(|id| Self::for_approval(id).iter().any(|button| button.command == command))
    }
}
