//! Conversations with people, on any platform. A platform only translates: who may speak, what a command does and
//! what is said back are all decided here.

pub mod accounts;
mod command;
mod conversation;
mod health;
mod inbox;
mod message;
mod obey;
pub mod outbox;

pub use command::Command;
pub use conversation::{Model as Conversation, Origin, Platform};
pub use health::{Health, PlatformHealth};
pub use inbox::{Converse, Incoming, receive, send_from_dashboard, take_waiting, waits};
pub use message::{MessageState, Model as ChatMessage};
pub use outbox::{Notice, literal, say, say_unless_just_said};
pub(crate) use outbox::{tell_origin, tell_owner, tell_person};
use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter};

use crate::{Actor, ConversationId, Db, Error, Page, PageRequest, Result, Right, jobs};

pub async fn conversation(db: &Db, id: ConversationId) -> Result<Conversation> {
    conversation::Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::missing("a conversation"))
}

/// The actor's own chat in the dashboard, newest first.
pub async fn dashboard_messages(db: &Db, actor: &Actor, page: &PageRequest) -> Result<Page<ChatMessage>> {
    let Some(conversation) = in_dashboard(db, actor).await? else {
        return Ok(Page { items: Vec::new(), has_more: false, end_cursor: None });
    };
    let messages = message::Entity::find().filter(message::Column::ConversationId.eq(conversation.id));
    page.fetch(db, messages, (message::Column::Id, Order::Desc), |message| message.id).await
}

/// Whether the concierge is working on an answer in the actor's chat in the dashboard.
pub async fn is_thinking(db: &Db, actor: &Actor) -> Result<bool> {
    actor.require(Right::OwnAccount)?;
    is_thinking_at(db, &Origin::dashboard(actor.person())).await
}

/// Whether the concierge is working on an answer there.
pub async fn is_thinking_at(db: &Db, origin: &Origin) -> Result<bool> {
    match conversation::at(db, origin).await? {
        Some(conversation) => jobs::is_live(db, &Converse(conversation.id)).await,
        None => Ok(false),
    }
}

async fn in_dashboard(db: &Db, actor: &Actor) -> Result<Option<Conversation>> {
    actor.require(Right::OwnAccount)?;
    conversation::at(db, &Origin::dashboard(actor.person())).await
}
