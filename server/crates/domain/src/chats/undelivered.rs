//! Messages that did not get through: those that a platform has refused, and those held until their reader writes.

use chrono::{DateTime, Utc};
use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter, QuerySelect, QueryTrait};

use super::MessageState::{Dropped, Held, Queued, Sent, Undeliverable};
use super::message::{self, ActiveModel, Column, Entity};
use super::{ChatMessage, Conversation, Platform, accounts, conversation, outbox};
use crate::events::{self, About, Progress, SERVER};
use crate::store::Signal;
use crate::{Actor, ChatMessageId, Db, Error, Page, PageRequest, Result, Right, Tx};

const HELD: &str = "Its reader has not written for 24 hours, and WhatsApp takes no message until they do.";

#[derive(Clone, Debug)]
pub struct Undelivered {
    pub message: ChatMessage,
    pub to: Conversation,
}

/// Why a platform did not pass on a message that it had accepted.
#[derive(Clone, Debug)]
pub enum LateFailure {
    WindowClosed,
    Refused(String),
}

impl Undelivered {
    /// An admin sees that someone's message is stuck, but not what it says.
    pub fn text_for(&self, actor: &Actor) -> Option<&str> {
        (self.to.person_id == Some(actor.person())).then_some(&self.message.text)
    }
}

/// The actor's own or, for an admin, everyone's. Newest first.
pub async fn list(db: &Db, actor: &Actor, page: &PageRequest) -> Result<Page<Undelivered>> {
    actor.require(Right::OwnAccount)?;
    let own = conversation::of_person(actor.person()).select_only().column(conversation::Column::Id).into_query();
    // As a subquery, since the order would otherwise have the database walk through every message.
    let stuck = Entity::find().filter(Column::Problem.is_not_null()).select_only().column(Column::Id).into_query();
    let stuck = Entity::find().filter(Column::Id.in_subquery(stuck)).apply_if(
        (!actor.may(Right::Administer)).then(|| Column::ConversationId.in_subquery(own)),
        QueryFilter::filter,
    );
    let Page { items, has_more, end_cursor } = page.fetch(db, stuck, (Column::Id, Order::Desc), |one| one.id).await?;
    let conversations = conversation::by_ids(db, items.iter().map(|message| message.conversation_id)).await?;
    let addressed = items.into_iter().filter_map(|message| {
        let to = conversations.iter().find(|conversation| conversation.id == message.conversation_id)?.clone();
        Some(Undelivered { message, to })
    });
    Ok(Page { items: addressed.collect(), has_more, end_cursor })
}

/// Sends it again, from the part that failed.
pub async fn retry(tx: &Tx, actor: &Actor, id: ChatMessageId) -> Result<()> {
    let Undelivered { message, to } = seen_by(tx, actor, id).await?;
    if message.state == Held {
        return Err(Error::Conflict(HELD.into()));
    }
    message::change(tx, id, ActiveModel::in_state(Queued)).await?;
    tx.signal(Signal::Progress(Progress::Chats));
    outbox::deliver(tx, &to).await
}

/// It is never sent.
pub async fn dismiss(tx: &Tx, actor: &Actor, id: ChatMessageId) -> Result<()> {
    seen_by(tx, actor, id).await?;
    tx.signal(Signal::Progress(Progress::Chats));
    message::change(tx, id, ActiveModel::in_state(Dropped)).await
}

/// It is kept, with the cause, and those behind it go on.
pub async fn set_aside(tx: &Tx, stuck: &ChatMessage, cause: &str) -> Result<()> {
    let failed = ActiveModel { problem: Set(Some(cause.into())), ..ActiveModel::in_state(Undeliverable) };
    message::change(tx, stuck.id, failed).await?;
    tx.signal(Signal::Progress(Progress::Chats));
    let to = conversation(tx, stuck.conversation_id).await?;
    let summary = format!("could not send a message to {} on {}: {cause}", to.sender, to.platform);
    events::record(tx, About::Installation, "chat.undeliverable", SERVER, summary).await
}

/// Whether the platform would refuse a message now, since its reader has been silent for too long.
pub async fn is_window_closed(db: &Db, to: &Conversation) -> Result<bool> {
    let Some(window) = to.platform.window() else { return Ok(false) };
    Ok(!has_written(db, to, Utc::now() - window).await?)
}

/// Holds all that is queued, until its reader writes. Returns false if they have, since the window was found closed.
pub async fn hold(tx: &Tx, to: &Conversation, found_closed: DateTime<Utc>) -> Result<bool> {
    if has_written(tx, to, found_closed).await? {
        return Ok(false);
    }
    tx.signal(Signal::Progress(Progress::Chats));
    message::change_all(tx, to.id, &[Queued], held()).await.map(|_| true)
}

/// Records that the reader has been told of what is held for them, which they are only once.
pub async fn mark_knocked(tx: &Tx, to: &Conversation) -> Result<()> {
    conversation::set_knocked(tx, to.id, true).await
}

/// For word that comes after the sending, perhaps more than once. It counts only for the revision that was sent.
pub async fn note_late_failure(
    tx: &Tx,
    platform: Platform,
    (id, revision): (ChatMessageId, i32),
    failure: LateFailure,
) -> Result<()> {
    let sent = Entity::find_by_id(id).filter(Column::Revision.eq(revision)).filter(Column::State.is_in([Queued, Sent]));
    let Some(sent) = sent.one(tx.db()).await? else { return Ok(()) };
    let to = conversation(tx, sent.conversation_id).await?;
    if to.platform != platform {
        return Ok(());
    }
    // Its reader may have opened the window while this word was on its way. One more try will tell.
    let reopened = revision == 0 && has_written(tx, &to, sent.created_at).await?;
    let state = if reopened { ActiveModel::in_state(Queued) } else { held() };
    let unsent = ActiveModel { revision: Set(revision + 1), parts_sent: Set(0), external_id: Set(None), ..state };
    message::change(tx, id, unsent).await?;
    match failure {
        LateFailure::WindowClosed => outbox::deliver(tx, &to).await,
        LateFailure::Refused(cause) => set_aside(tx, &sent, &cause).await,
    }
}

/// For when the reader has written.
pub(super) async fn release(tx: &Tx, to: &Conversation) -> Result<()> {
    if to.knocked {
        conversation::set_knocked(tx, to.id, false).await?;
    }
    if to.platform.window().is_some() && message::change_all(tx, to.id, &[Held], ActiveModel::in_state(Queued)).await? {
        tx.signal(Signal::Progress(Progress::Chats));
        outbox::deliver(tx, to).await?;
    }
    Ok(())
}

async fn has_written(db: &Db, to: &Conversation, since: DateTime<Utc>) -> Result<bool> {
    Ok(accounts::at(db, &to.origin()).await?.is_some_and(|account| account.last_seen_at > since))
}

fn held() -> ActiveModel {
    ActiveModel { problem: Set(Some(HELD.into())), ..ActiveModel::in_state(Held) }
}

async fn seen_by(db: &Db, actor: &Actor, id: ChatMessageId) -> Result<Undelivered> {
    actor.require(Right::OwnAccount)?;
    if let Some(message) = Entity::find_by_id(id).filter(Column::Problem.is_not_null()).one(db).await? {
        let to = conversation(db, message.conversation_id).await?;
        if actor.may(Right::Administer) || to.person_id == Some(actor.person()) {
            return Ok(Undelivered { message, to });
        }
    }
    Err(Error::NotFound("There is no such undelivered message.".into()))
}
