//! Sends a conversation's queued messages: oldest first, part by part, recording each part as it goes.

use chrono::{DateTime, Utc};
use muster_domain::chats::outbox::{self, Deliver};
use muster_domain::chats::{self, ChatMessage, Conversation, Form, MessageState, Origin, files, undelivered};
use muster_domain::jobs::{Change, Lease, Outcome, Setback};

use crate::Chats;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::messenger::{File, Part, Tag};
use crate::render::RichText;
use crate::status::Direction;

/// With no settings or wrong ones, the job is parked instead of failing, so its messages wait for as long as it takes.
pub(crate) async fn deliver(chats: Chats, Deliver(platform, id): Deliver, lease: Lease) -> Result<Outcome, Setback> {
    let Some(connection) = chats.connection(platform) else {
        tracing::warn!(%platform, conversation = %id, "messages wait for a platform that is not set up");
        return Ok(Outcome::Park(Change::Settings, None));
    };
    let conversation = chats::conversation(lease.db(), id).await?;
    let courier =
        Courier { connection: &connection, lease: &lease, to: conversation.origin(), dashboard: chats.dashboard() };
    loop {
        let began = Utc::now();
        let Some(message) = outbox::next(lease.db(), id).await? else { return Ok(Outcome::Done) };
        let sent =
            if message.state == MessageState::Held || undelivered::is_window_closed(lease.db(), &conversation).await? {
                Err(Fault::WindowClosed)
            } else {
                courier.send(&message).await
            };
        let fault = match sent {
            Ok(last_part) => {
                lease.write(async move |tx| outbox::mark_sent(&tx, platform, &message, last_part).await).await?;
                lease.advanced();
                continue;
            }
            Err(Fault::WindowClosed) => match courier.hold(&conversation, began).await {
                Ok(true) => return Ok(Outcome::Done),
                Ok(false) => continue,
                Err(fault) => fault,
            },
            Err(fault) => fault,
        };
        let cause = fault.to_string();
        match fault {
            Fault::Limited { wait, everywhere } => {
                connection.pauses.begin(Some(&*conversation.chat).filter(|_| !everywhere), wait);
                return Ok(Outcome::Snooze(wait));
            }
            Fault::Passing(_) => {
                connection.status.fails(Direction::Sending, cause.clone());
                return Err(Setback::new(cause));
            }
            Fault::Settings(_) => {
                connection.status.fails(Direction::Sending, cause);
                return Ok(Outcome::Park(Change::Settings, None));
            }
            _ => {
                connection.status.note_error(cause.clone());
                lease.write(async move |tx| undelivered::set_aside(&tx, &message, &cause).await).await?;
                lease.advanced();
            }
        }
    }
}

struct Courier<'a> {
    connection: &'a Connection,
    lease: &'a Lease,
    to: Origin,
    dashboard: &'a str,
}

impl Courier<'_> {
    /// Returns the id of its last part.
    async fn send(&self, message: &ChatMessage) -> Result<Option<String>, Fault> {
        let mut tag = Tag { message: message.id, revision: message.revision, part: 0, piece: 0 };
        if let Some(version) = *message.artifact
            && let Some((name, media_type, bytes)) = files::outgoing(self.lease.db(), version).await?
        {
            self.heed_pause()?;
            match self
                .connection
                .messenger
                .send_file(&self.to, &File { name, media_type, bytes: bytes.into() }, tag)
                .await
            {
                Err(Fault::Markup(cause) | Fault::Refused(cause)) => {
                    tracing::warn!(cause, "a link goes in place of a file")
                }
                sent => return sent,
            }
        }
        let footer = RichText::from_markdown(&message.footer_at(self.dashboard));
        let capacity = self.connection.messenger.capacity();
        let parts = capacity.lay_out(&RichText::from_markdown(&message.text), &footer, !message.buttons.is_empty());
        let already_sent = usize::try_from(message.parts_sent).unwrap_or_default();
        if let Some(id) = &message.external_id {
            // The footer either shared the last part, or had one of its own.
            let last = if parts.len() <= already_sent {
                Some(&footer)
            } else {
                parts.last().filter(|_| parts.len() == already_sent + 1)
            };
            return self.revise(message, id, last, &footer, tag).await.map(Some);
        }
        let mut last_id = None;
        for (number, text) in (1..).zip(&parts).skip(already_sent.min(parts.len().saturating_sub(1))) {
            tag.part = number;
            let buttons = if number == parts.len() { &message.buttons[..] } else { &[] };
            let id = self.send_part(Part { text, plain: false, buttons, tag }).await?;
            if number < parts.len() {
                let (platform, message, parts, id) = (self.to.platform, message.id, number as i32, id.clone());
                self.lease
                    .write(async move |tx| outbox::mark_part_sent(&tx, platform, message, parts, id).await)
                    .await?;
                self.lease.advanced();
            }
            last_id = Some(id);
        }
        Ok(last_id)
    }

    /// Where the message cannot be edited, or no longer, a card's outcome follows it as a message of its own.
    async fn revise(
        &self,
        message: &ChatMessage,
        id: &str,
        last: Option<&RichText>,
        footer: &RichText,
        tag: Tag,
    ) -> Result<String, Fault> {
        let part = Part { text: footer, plain: false, buttons: &message.buttons, tag };
        if let Some(text) = last.filter(|_| self.to.platform.may_edit(message)) {
            self.heed_pause()?;
            match self.connection.messenger.edit(&self.to, id, Part { text, ..part }).await {
                Err(Fault::Markup(cause) | Fault::Refused(cause)) => tracing::debug!(cause, "a message was not edited"),
                edited => return edited,
            }
        }
        if message.form == Form::Progress { Ok(id.into()) } else { self.send_part(part).await }
    }

    async fn send_part(&self, part: Part<'_>) -> Result<String, Fault> {
        let messenger = &self.connection.messenger;
        self.heed_pause()?;
        let mut sent = messenger.send(&self.to, part).await;
        if let Err(Fault::Markup(cause)) = &sent {
            tracing::warn!(cause, "a message goes again as plain text");
            // Spelling out links and quotations may have made it too long.
            let pieces =
                messenger.capacity().lay_out(&part.text.to_plain(), &RichText::default(), !part.buttons.is_empty());
            for (piece, text) in (1..).zip(&pieces) {
                let buttons = if piece == pieces.len() { part.buttons } else { &[] };
                sent = Ok(messenger
                    .send(&self.to, Part { text, plain: true, buttons, tag: Tag { piece, ..part.tag } })
                    .await?);
            }
        }
        sent.inspect(|_| self.connection.status.works(Direction::Sending))
    }

    /// The reader is told once that messages wait for them, where the platform has a way. False if none need wait.
    async fn hold(&self, conversation: &Conversation, since: DateTime<Utc>) -> Result<bool, Fault> {
        let (held, knocked) = (conversation.clone(), conversation.clone());
        let is_held = self.lease.write(async move |tx| undelivered::hold(&tx, &held, since).await).await?;
        if !is_held || conversation.knocked {
            return Ok(is_held);
        }
        match self.connection.messenger.knock(&self.to).await {
            Ok(true) => self.lease.write(async move |tx| undelivered::mark_knocked(&tx, &knocked).await).await?,
            Ok(false) => {}
            Err(fault @ (Fault::Passing(_) | Fault::Limited { .. } | Fault::Settings(_))) => return Err(fault),
            Err(fault) => self.connection.status.note_error(format!("The template was not sent. {fault}")),
        }
        Ok(true)
    }

    fn heed_pause(&self) -> Result<(), Fault> {
        self.connection
            .pauses
            .left(&self.to.chat)
            .map_or(Ok(()), |wait| Err(Fault::Limited { wait, everywhere: false }))
    }
}
