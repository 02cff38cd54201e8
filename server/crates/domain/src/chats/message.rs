use chrono::Utc;
use sea_orm::ActiveValue::Set;
use sea_orm::QueryOrder;
use sea_orm::entity::prelude::*;

use super::{Conversation, Platform};
use crate::events::Progress;
use crate::store::Signal;
use crate::{ApprovalId, ChatMessageId, ConversationId, Db, Result, Tx};

/// A message in either direction. This one table is the inbox, the outbox and the history.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "chat_messages")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ChatMessageId,
    pub conversation_id: ConversationId,
    pub state: MessageState,
    /// Recognises an incoming message when the platform offers it again.
    pub key: Option<String>,
    /// A person's message is plain text. Muster's is Markdown.
    pub text: String,
    /// Set on an approval's card, which gets buttons.
    pub approval_id: Option<ApprovalId>,
    /// Of a message that is too long for the platform to take whole.
    pub parts_sent: i32,
    /// Why it could not be delivered.
    pub problem: Option<String>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum MessageState {
    /// From the person, and not yet in the concierge's transcript.
    Waiting,
    /// From the person.
    Read,
    Queued,
    Sent,
    Undeliverable,
}

impl Model {
    pub fn is_from_person(&self) -> bool {
        matches!(self.state, MessageState::Waiting | MessageState::Read)
    }
}

pub(super) async fn add(tx: &Tx, conversation: &Conversation, message: ActiveModel) -> Result<Model> {
    if let (Platform::Dashboard, Some(person)) = (conversation.platform, conversation.person_id) {
        tx.signal(Signal::Progress(Progress::Chat(person)));
    }
    let row = ActiveModel {
        conversation_id: Set(conversation.id),
        parts_sent: Set(0),
        created_at: Set(Utc::now()),
        ..message
    };
    Ok(row.insert(tx.db()).await?)
}

pub(super) async fn change(tx: &Tx, id: ChatMessageId, changes: ActiveModel) -> Result<()> {
    Entity::update_many().set(changes).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    Ok(())
}

pub(super) async fn oldest(db: &Db, conversation: ConversationId, state: MessageState) -> Result<Option<Model>> {
    let messages = Entity::find().filter(Column::ConversationId.eq(conversation)).filter(Column::State.eq(state));
    Ok(messages.order_by_asc(Column::Id).one(db).await?)
}

pub(super) async fn newest(db: &Db, conversation: ConversationId) -> Result<Option<Model>> {
    Ok(Entity::find().filter(Column::ConversationId.eq(conversation)).order_by_desc(Column::Id).one(db).await?)
}

pub(super) async fn drop_queued(tx: &Tx, conversation: ConversationId, why: &str) -> Result<()> {
    let dropped =
        ActiveModel { state: Set(MessageState::Undeliverable), problem: Set(Some(why.into())), ..Default::default() };
    let queued = Entity::update_many()
        .filter(Column::ConversationId.eq(conversation))
        .filter(Column::State.eq(MessageState::Queued));
    queued.set(dropped).exec(tx.db()).await?;
    Ok(())
}
