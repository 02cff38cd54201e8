use std::sync::Arc;

use async_stream::try_stream;
use futures::Stream;
use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use super::record::{Column, Entity};
use super::{Event, is_visible, visible_to};
use crate::page::parse_cursor;
use crate::{
    Actor, Db, EventId, PageRequest, PersonId, Reach, Result, Right, Store, TaskId, WorkspaceId, people, tasks,
};

/// Word that something has changed which is too frequent or too personal for the log. It is not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// Its transcript or its live line.
    Task(TaskId),
    /// The person's chat in the dashboard, or where and when they want their news.
    Chat(PersonId),
    /// The health of a chat platform, its groups, or what it did not deliver. It says nothing more, so all may hear it.
    Chats,
    /// What the person may see or do, or from which chat. The event that says so may be one that they cannot see.
    Rights(PersonId),
    /// Its messages: one was read, or Muster has sent a notice.
    Inboxes(WorkspaceId),
}

/// The end of what a task's agent has written so far in this turn. It is empty once the turn is over, and not stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Writing {
    pub task: TaskId,
    pub agent: String,
    pub text: Arc<str>,
}

/// Every event that the actor may see, once and in order, from the cursor or else from now.
///
/// A reader that falls behind holds no memory: it catches up from the database.
pub async fn follow(
    store: Store,
    actor: Actor,
    after: Option<String>,
) -> Result<impl Stream<Item = Result<Event>> + Send> {
    let (mut live, mut reader) = (store.signals().events.subscribe(), Reader::new(&store, actor)?);
    let mut cursor: EventId = match after {
        Some(after) => parse_cursor(&after)?,
        None => newest(store.db()).await?,
    };
    Ok(try_stream! {
        loop {
            let end = newest(store.db()).await?;
            let selects = visible_to(reader.actor().await?, Entity::find().filter(Column::Id.lte(end)));
            let request = PageRequest { first: Some(i32::MAX), after: Some(cursor.to_string()) };
            let stored = request.fetch_merged(store.db(), selects, (Column::Id, Order::Asc), |event| event.id).await?;
            for event in stored.items {
                cursor = event.id;
                if is_visible(&event, reader.actor().await?) {
                    yield event;
                }
            }
            if stored.has_more {
                continue;
            }
            cursor = cursor.max(end);
            // A gap may be an event that another process wrote, so the database is asked again.
            while let Ok(event) = live.recv().await && event.id.0 - 1 <= cursor.0 {
                if event.id > cursor {
                    cursor = event.id;
                    if is_visible(&event, reader.actor().await?) {
                        yield event;
                    }
                }
            }
        }
    })
}

/// The progress that the actor may see, from now on. A reader that falls behind misses some.
pub fn follow_progress(store: &Store, actor: Actor) -> Result<impl Stream<Item = Result<Progress>> + Send + use<>> {
    let (mut live, mut reader) = (store.signals().progress.subscribe(), Reader::new(store, actor)?);
    Ok(try_stream! {
        while let Some(progress) = next(&mut live).await {
            let visible = match progress {
                Progress::Chat(whose) | Progress::Rights(whose) => whose == reader.actor.person(),
                Progress::Chats => true,
                Progress::Inboxes(id) => reader.actor().await?.sees(id),
                Progress::Task(id) => reader.sees(id).await?,
            };
            if visible {
                yield progress;
            }
        }
    })
}

/// What the task's agents write, from now on. Each item stands alone, so one that is missed does no harm.
pub async fn follow_writing(
    store: &Store,
    actor: Actor,
    task: TaskId,
) -> Result<impl Stream<Item = Result<Writing>> + Send + use<>> {
    let workspace = tasks::seen_by(store.db(), &actor, task).await?.workspace_id;
    let (mut live, mut reader) = (store.signals().writing.subscribe(), Reader::new(store, actor)?);
    Ok(try_stream! {
        while let Some(writing) = next(&mut live).await {
            if writing.task == task && reader.actor().await?.sees(workspace) {
                yield writing;
            }
        }
    })
}

pub fn tell_writing(store: &Store, writing: Writing) {
    // It fails only when nobody listens.
    drop(store.signals().writing.send(writing));
}

/// A person whose rights may change while they listen.
struct Reader {
    store: Store,
    actor: Actor,
    /// `None` at first, since the actor is older than the stream.
    as_of: Option<u64>,
}

impl Reader {
    fn new(store: &Store, actor: Actor) -> Result<Self> {
        actor.require(Right::View)?;
        Ok(Self { store: store.clone(), actor, as_of: None })
    }

    async fn actor(&mut self) -> Result<&Actor> {
        let now = Some(self.store.signals().access_changes());
        if self.as_of != now {
            self.actor = people::actor(self.store.db(), self.actor.person()).await?.within(self.actor.scope().clone());
            self.as_of = now;
        }
        Ok(&self.actor)
    }

    async fn sees(&mut self, task: TaskId) -> Result<bool> {
        Ok(*self.actor().await?.reach() == Reach::All
            || tasks::find(self.store.db(), &self.actor, task).await?.is_some())
    }
}

async fn next<T: Clone>(live: &mut Receiver<T>) -> Option<T> {
    loop {
        match live.recv().await {
            Err(RecvError::Lagged(_)) => {}
            received => return received.ok(),
        }
    }
}

async fn newest(db: &Db) -> Result<EventId> {
    Ok(Entity::find().order_by_desc(Column::Id).one(db).await?.map_or(EventId(0), |last| last.id))
}
