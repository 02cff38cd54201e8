//! All that Muster says is stored first, in the write that caused it, and then sent in order per conversation.

use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};
use serde::{Deserialize, Serialize};

use super::MessageState::{Held, Queued, Sent};
use super::message::{self, ActiveModel, Column, Entity};
use super::{Button, ChatMessage, Conversation, Form, Notice, Platform, conversation, undelivered};
use crate::jobs::{self, Job, Lane};
use crate::{ChatMessageId, ConversationId, Db, Json, Result, Tx};

/// Sends a conversation's queued messages, oldest first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Deliver(pub Platform, pub ConversationId);

impl Job for Deliver {
    const KIND: &str = "deliver";
    /// About a day, since an approval that arrives late is better than none.
    const MAX_FAILURES: i32 = 330;

    fn lane(&self) -> Lane {
        self.0.lane()
    }

    async fn give_up(&self, tx: &Tx, cause: &str) -> Result<()> {
        let Some(stuck) = next(tx, self.1).await? else { return Ok(()) };
        undelivered::set_aside(tx, &stuck, cause).await?;
        jobs::enqueue(tx, self).await
    }
}

pub async fn say(tx: &Tx, conversation: &Conversation, notice: Notice) -> Result<()> {
    // The dashboard reads its chat from here.
    if conversation.platform == Platform::Dashboard {
        return message::add(tx, conversation, notice, ActiveModel::in_state(Sent)).await.map(drop);
    }
    message::add(tx, conversation, notice, ActiveModel::in_state(Queued)).await?;
    deliver(tx, conversation).await
}

/// For a reason that is found again at each try. It is said again only once something else has been.
pub async fn say_unless_just_said(tx: &Tx, conversation: &Conversation, own_words: String) -> Result<()> {
    let text = conversation.platform.spell(&own_words);
    if message::newest(tx, conversation.id).await?.is_some_and(|newest| newest.text == text) {
        return Ok(());
    }
    say(tx, conversation, text.into()).await
}

/// The oldest that is queued or held. One with an `external_id` has been sent before, and has changed since.
pub async fn next(db: &Db, conversation: ConversationId) -> Result<Option<ChatMessage>> {
    message::oldest(db, conversation, &[Queued, Held]).await
}

/// For a message that goes in parts, so that none is sent again after a crash.
pub async fn mark_part_sent(tx: &Tx, platform: Platform, id: ChatMessageId, parts: i32, part: String) -> Result<()> {
    remember_part(tx, platform, id, part).await?;
    message::change(tx, id, ActiveModel { parts_sent: Set(parts), ..Default::default() }).await
}

/// `sent` is the message as it was sent. If it has changed meanwhile, it stays queued, to be edited.
pub async fn mark_sent(tx: &Tx, platform: Platform, sent: &ChatMessage, last_part: Option<String>) -> Result<()> {
    if let Some(part) = last_part.clone() {
        remember_part(tx, platform, sent.id, part).await?;
    }
    let placed = ActiveModel { external_id: Set(last_part), ..Default::default() };
    let queued = Entity::update_many().filter(Column::Id.eq(sent.id)).filter(Column::State.eq(Queued));
    let unchanged = queued.clone().filter(Column::Revision.eq(sent.revision));
    if unchanged.set(ActiveModel { state: Set(Sent), ..placed.clone() }).exec(tx.db()).await?.rows_affected == 0 {
        queued.set(placed).exec(tx.db()).await?;
    }
    Ok(())
}

/// The message of Muster's that the platform knows, or knows a part of, by this id.
pub(super) async fn known_as(db: &Db, platform: Platform, external_id: &str) -> Result<Option<ChatMessage>> {
    let Some(part) = part::Entity::find_by_id((platform, external_id.to_owned())).one(db).await? else {
        return Ok(None);
    };
    message::get(db, part.message_id).await.map(Some)
}

/// Changes a message where it stands, or before it is sent.
pub(super) async fn revise(tx: &Tx, old: &ChatMessage, form: Form, footer: &str, buttons: Vec<Button>) -> Result<()> {
    let to = conversation(tx, old.conversation_id).await?;
    let can_be_seen = to.platform != Platform::Dashboard && to.person_id.is_some();
    // Where nothing can be edited, a card's outcome follows it as a message. Progress is not worth one.
    let goes_again = old.state == Sent && can_be_seen && (old.form == Form::Card || to.platform.may_edit(old));
    let revised = ActiveModel {
        state: Set(if goes_again { Queued } else { old.state }),
        form: Set(form),
        footer: Set(to.platform.spell(footer)),
        buttons: Set(Json(buttons)),
        revision: Set(old.revision + 1),
        ..Default::default()
    };
    message::change(tx, old.id, revised).await?;
    message::show(tx, &to);
    if goes_again { deliver(tx, &to).await } else { Ok(()) }
}

/// Only presses are judged by this. What the platform shows follows with the next [`revise`].
pub(super) async fn set_buttons(tx: &Tx, card: &ChatMessage, buttons: Vec<Button>) -> Result<()> {
    message::change(tx, card.id, ActiveModel { buttons: Set(Json(buttons)), ..Default::default() }).await
}

pub(super) async fn deliver(tx: &Tx, conversation: &Conversation) -> Result<()> {
    jobs::enqueue(tx, &Deliver(conversation.platform, conversation.id)).await
}

async fn remember_part(tx: &Tx, platform: Platform, message_id: ChatMessageId, external_id: String) -> Result<()> {
    let newest = OnConflict::columns([part::Column::Platform, part::Column::ExternalId])
        .update_column(part::Column::MessageId)
        .to_owned();
    let row = part::Model { platform, external_id, message_id }.into_active_model();
    part::Entity::insert(row).on_conflict(newest).exec_without_returning(tx.db()).await?;
    Ok(())
}

mod part {
    use sea_orm::entity::prelude::*;

    use crate::ChatMessageId;
    use crate::chats::Platform;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "chat_parts")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub platform: Platform,
        #[sea_orm(primary_key, auto_increment = false)]
        pub external_id: String,
        pub message_id: ChatMessageId,
    }
    crate::store::entity!();
}
