//! What agents write to each other, and people to them, within a workspace. Everyone there can read all of it.
//!
//! A message is stored once, and has a *delivery* for each of its readers. Totals are stored too, so that no read
//! grows with the number of messages.

mod address;
mod chain;
pub mod channels;
mod delivery;
pub mod inbox;
pub mod links;
mod party;
mod post;
mod record;
mod send;
pub mod threads;
pub mod waking;

pub use address::To;
pub use chain::{Cause, MAX_HOPS};
pub(crate) use chain::{cause_of, forget_cause_if_outside};
pub use party::{Party, names};
pub(crate) use post::{Urge, excuse_departed, notify};
use record::{Column, Entity};
pub use record::{Kind, Model as Message};
use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter, QueryTrait};
pub(crate) use send::reply_if_there;
pub use send::{Draft, send};

use crate::{Actor, ChannelId, Db, Error, MessageId, Page, PageRequest, Result, Right, ThreadId, WorkspaceId};

#[derive(Clone, Copy, Debug, Default)]
pub struct MessageFilter {
    pub workspace: Option<WorkspaceId>,
    pub thread: Option<ThreadId>,
    pub channel: Option<ChannelId>,
    pub sender: Option<Party>,
}

/// Newest first.
pub async fn list(db: &Db, actor: &Actor, filter: MessageFilter, page: &PageRequest) -> Result<Page<Message>> {
    actor.require(Right::View)?;
    let (reach, all) = (actor.reach().at(filter.workspace), Entity::find());
    let messages = all.apply_if(filter.sender, |messages, sender| messages.filter(Column::SenderId.eq(sender)));
    // A thread or a channel is asked for its workspace, so that the query has no index to take but theirs.
    let selects = match (filter.thread, filter.channel) {
        (Some(id), _) => {
            let thread = threads::find(db, actor, id).await?.filter(|thread| reach.holds(thread.workspace_id));
            Vec::from_iter(thread.map(|_| messages.filter(Column::ThreadId.eq(id))))
        }
        (None, Some(id)) => {
            let channel = channels::by_ids(db, &[id]).await?.pop().filter(|channel| reach.holds(channel.workspace_id));
            Vec::from_iter(channel.map(|_| messages.filter(Column::ChannelId.eq(id))))
        }
        (None, None) => reach.split(messages, Column::WorkspaceId),
    };
    page.fetch_merged(db, selects, (Column::Id, Order::Desc), |message| message.id).await
}

pub async fn find(db: &Db, actor: &Actor, id: MessageId) -> Result<Option<Message>> {
    actor.require(Right::View)?;
    Ok(Entity::find_by_id(id).one(db).await?.filter(|message| actor.sees(message.workspace_id)))
}

pub async fn seen_by(db: &Db, actor: &Actor, id: MessageId) -> Result<Message> {
    find(db, actor, id).await?.ok_or_else(|| Error::NotFound(format!("There is no message {id}.")))
}

/// In the order of the ids.
pub async fn by_ids(db: &Db, ids: &[MessageId]) -> Result<Vec<Message>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let mut messages = Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?;
    messages.sort_by_cached_key(|message| ids.iter().position(|&id| id == message.id));
    Ok(messages)
}
