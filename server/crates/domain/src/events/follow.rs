use async_stream::{stream, try_stream};
use futures::Stream;
use sea_orm::{EntityTrait, Order, QueryOrder};
use tokio::sync::broadcast::error::RecvError;

use super::record::{Column, Entity};
use super::{Event, is_visible, visible_to};
use crate::page::parse_cursor;
use crate::{Actor, EventId, PageRequest, PersonId, Result, Right, Store, TaskId};

/// Word that something has grown which is too frequent for the log. It is not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Its transcript or its live line.
    Task(TaskId),
    /// The person's chat in the dashboard.
    Chat(PersonId),
}

/// Every event that the actor may see, once and in order, from the cursor or else from now.
///
/// A reader that falls behind holds no memory: it catches up from the database.
pub async fn follow(
    store: Store,
    actor: Actor,
    after: Option<String>,
) -> Result<impl Stream<Item = Result<Event>> + Send> {
    actor.require(Right::View)?;
    let mut live = store.signals().events.subscribe();
    let mut cursor: EventId = match after {
        Some(after) => parse_cursor(&after)?,
        None => Entity::find().order_by_desc(Column::Id).one(store.db()).await?.map_or(EventId(0), |last| last.id),
    };
    Ok(try_stream! {
        loop {
            let request = PageRequest { first: Some(i32::MAX), after: Some(cursor.to_string()) };
            let stored = request.fetch(store.db(), visible_to(&actor), (Column::Id, Order::Asc), |event| event.id).await?;
            for event in stored.items {
                cursor = event.id;
                yield event;
            }
            while !stored.has_more && let Ok(event) = live.recv().await {
                if event.id > cursor && is_visible(&event, &actor) {
                    cursor = event.id;
                    yield event;
                }
            }
        }
    })
}

/// The progress that the actor may see, from now on. A reader that falls behind misses some.
pub fn follow_progress(store: &Store, actor: &Actor) -> Result<impl Stream<Item = Progress> + Send + use<>> {
    actor.require(Right::View)?;
    let (mut live, person) = (store.signals().progress.subscribe(), actor.person());
    Ok(stream! {
        loop {
            match live.recv().await {
                Ok(Progress::Chat(whose)) if whose != person => {}
                Ok(progress) => yield progress,
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => break,
            }
        }
    })
}
