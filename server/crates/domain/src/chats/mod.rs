//! Conversations with people, on any platform. A platform only translates: who may speak, what a command does and
//! what is said back are all decided here.

pub mod accounts;
pub mod bookmarks;
pub(crate) mod cards;
mod command;
mod conversation;
mod digest;
pub mod files;
pub mod groups;
mod health;
mod inbox;
mod incoming;
mod message;
mod notice;
mod obey;
pub mod outbox;
mod platform;
pub mod preferences;
mod reminders;
mod replies;
mod reports;
mod routing;
pub mod settings;
pub mod undelivered;
mod verdict;

pub use command::Command;
pub(crate) use conversation::actor_in;
pub use conversation::{Model as Conversation, Origin};
pub use digest::Digest;
pub use health::{Health, Service, ServiceHealth};
pub use inbox::{Converse, receive, send_from_dashboard, take_waiting, waits};
pub use incoming::{Address, Attachment, InGroup, Incoming};
pub use message::{Form, MessageState, Model as ChatMessage};
pub(crate) use notice::quoted;
pub use notice::{Button, Notice, literal};
pub use outbox::{say, say_unless_just_said};
pub use platform::Platform;
pub use reminders::Remind;
pub use routing::{pass_to_person, send_artifact};
pub(crate) use routing::{report, tell_about, tell_group, tell_owner, tell_person};
use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter};

use crate::{Actor, ConversationId, Db, Error, Page, PageRequest, Result, Right, jobs};

pub async fn conversation(db: &Db, id: ConversationId) -> Result<Conversation> {
    conversation::Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::missing("a conversation"))
}

/// The actor's own chat in the dashboard, newest first.
pub async fn dashboard_messages(db: &Db, actor: &Actor, page: &PageRequest) -> Result<Page<ChatMessage>> {
    actor.require(Right::OwnAccount)?;
    let Some(conversation) = conversation::at(db, &Origin::dashboard(actor.person())).await? else {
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

/// Whether the concierge is working on an answer there, or a voice note or a file is being taken in.
pub async fn is_thinking_at(db: &Db, origin: &Origin) -> Result<bool> {
    let Some(at) = conversation::at(db, origin).await? else { return Ok(false) };
    Ok(jobs::is_live(db, &Converse(at.id)).await? || jobs::is_live(db, &files::Fetch(at.platform, at.id)).await?)
}
