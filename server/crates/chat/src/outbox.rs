//! Sends a conversation's queued messages: oldest first, part by part, recording each part as it goes.

use std::collections::HashMap;

use muster_domain::ConversationId;
use muster_domain::chats::{self, ChatMessage, Origin, Platform, outbox};
use muster_domain::jobs::{Change, Lease, Outcome, Setback};

use crate::connection::Connection;
use crate::messenger::{Body, Button, Messenger, SendError};
use crate::render::RichText;
use crate::status::Direction;

/// With no settings or wrong ones, the job is parked instead of failing, so its messages wait for as long as it takes.
/// Parked jobs are woken when the server starts.
pub(crate) async fn deliver(
    connections: &HashMap<Platform, Connection>,
    conversation: ConversationId,
    lease: &Lease,
) -> Result<Outcome, Setback> {
    let to = chats::conversation(lease.db(), conversation).await?.origin();
    let Some(connection) = connections.get(&to.platform) else {
        tracing::warn!(platform = %to.platform, %conversation, "messages wait for a platform that is not configured");
        return Ok(Outcome::Park(Change::Settings, None));
    };
    while let Some(message) = outbox::next(lease.db(), conversation).await? {
        match send_remaining_parts(connection, &to, &message, lease).await? {
            Ok(()) => lease.write(async move |tx| outbox::mark_sent(&tx, message.id).await).await?,
            Err(SendError::Markup(cause) | SendError::Undeliverable(cause)) => {
                lease.write(async move |tx| outbox::mark_undeliverable(&tx, &message, &cause).await).await?;
            }
            Err(SendError::Passing { cause, retry_after }) => {
                connection.status.fails(Direction::Sending, cause.clone());
                return Err(Setback { cause, retry_after });
            }
            Err(SendError::Settings(cause)) => {
                connection.status.fails(Direction::Sending, cause);
                return Ok(Outcome::Park(Change::Settings, None));
            }
        }
        lease.advanced();
    }
    Ok(Outcome::Done)
}

/// The outer error is the database's, the inner one the platform's.
async fn send_remaining_parts(
    connection: &Connection,
    to: &Origin,
    message: &ChatMessage,
    lease: &Lease,
) -> muster_domain::Result<Result<(), SendError>> {
    let (id, messenger) = (message.id, &*connection.messenger);
    let buttons: Vec<_> = message.approval_id.into_iter().flat_map(Button::for_approval).collect();
    let parts = RichText::from_markdown(&message.text).split(messenger.max_text());
    let mut unsent = (1..).zip(&parts).skip(message.parts_sent.try_into().unwrap_or_default()).peekable();
    while let Some((number, part)) = unsent.next() {
        let is_last = unsent.peek().is_none();
        if let Err(error) = send_part(messenger, to, part, if is_last { &buttons } else { &[] }).await {
            return Ok(Err(error));
        }
        connection.status.works(Direction::Sending);
        if !is_last {
            lease.write(async move |tx| outbox::mark_parts_sent(&tx, id, number).await).await?;
            lease.advanced();
        }
    }
    Ok(Ok(()))
}

async fn send_part(
    messenger: &dyn Messenger,
    to: &Origin,
    part: &RichText,
    buttons: &[Button],
) -> Result<(), SendError> {
    match messenger.send(to, Body::Rich(part), buttons).await {
        Err(SendError::Markup(cause)) => tracing::warn!(cause, "a message goes again as plain text"),
        outcome => return outcome,
    }
    // Spelling out links and quotations may have made it too long.
    let pieces = part.to_plain().split(messenger.max_text());
    for (number, piece) in (1..).zip(&pieces) {
        messenger.send(to, Body::Plain(piece.text()), if number == pieces.len() { buttons } else { &[] }).await?;
    }
    Ok(())
}
