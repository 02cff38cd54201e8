use async_graphql::{Context, ID, Object, SimpleObject, Subscription};
use chrono::{DateTime, Utc};
use futures::{Stream, StreamExt, TryStreamExt};
use muster_domain::events::{self, EventFilter};
use muster_domain::{PageRequest, Result, TaskId, WorkspaceId};

use crate::context::{Call, sought};
use crate::page::Connection;

#[derive(Default)]
pub(crate) struct EventQuery;

#[Object]
impl EventQuery {
    /// Newest first.
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    async fn activity(
        &self,
        ctx: &Context<'_>,
        workspace_id: Option<ID>,
        task_id: Option<ID>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Event>> {
        let filter = EventFilter {
            workspace: workspace_id.map(|id| sought(&id, WorkspaceId)),
            task: task_id.map(|id| sought(&id, TaskId)),
        };
        let page = events::list(ctx.db(), ctx.actor()?, filter, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |events| events.into_iter().map(Event::from)))
    }
}

pub(crate) struct Subscription;

#[Subscription]
impl Subscription {
    /// Every event that the caller may see, in order, from the cursor on.
    async fn events(
        &self,
        ctx: &Context<'_>,
        after: Option<String>,
    ) -> Result<impl Stream<Item = Result<Event>> + use<>> {
        Ok(events::follow(ctx.backend().store.clone(), ctx.actor()?.clone(), after).await?.map_ok(Event::from))
    }

    /// Word that a transcript, a live line or the caller's chat has grown. Not stored, so read again after reconnecting.
    async fn progress(&self, ctx: &Context<'_>) -> Result<impl Stream<Item = Progress> + use<>> {
        Ok(events::follow_progress(&ctx.backend().store, ctx.actor()?)?.map(|progress| match progress {
            events::Progress::Task(id) => Progress { task_id: Some(id.into()) },
            events::Progress::Chat(_) => Progress { task_id: None },
        }))
    }
}

#[derive(SimpleObject)]
pub(crate) struct Event {
    cursor: String,
    /// Such as `task.created` or `approval.decided`.
    kind: String,
    /// A username, an agent's name, or Muster.
    actor: String,
    /// A sentence for a person, which goes on from the actor: `created #4 Fix the cart`.
    summary: String,
    workspace_id: Option<ID>,
    task_id: Option<ID>,
    created_at: DateTime<Utc>,
}

/// Names the task that moved on. Without one, it is the caller's chat.
#[derive(SimpleObject)]
struct Progress {
    task_id: Option<ID>,
}

impl From<events::Event> for Event {
    fn from(event: events::Event) -> Self {
        Self {
            cursor: event.id.to_string(),
            kind: event.kind,
            actor: event.actor,
            summary: event.summary,
            workspace_id: event.workspace_id.map(ID::from),
            task_id: event.task_id.map(ID::from),
            created_at: event.created_at,
        }
    }
}
