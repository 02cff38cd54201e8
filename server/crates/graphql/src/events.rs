use async_graphql::{Context, ID, Object, SimpleObject, Subscription};
use chrono::{DateTime, Utc};
use futures::{Stream, TryStreamExt};
use muster_domain::events::{self, EventFilter};
use muster_domain::{AgentId, PageRequest, Result, TaskId, WorkspaceId};

use crate::context::{Call, known, sought};
use crate::page::Connection;

#[derive(Default)]
pub(crate) struct EventQuery;

#[Object]
impl EventQuery {
    /// Newest first.
    #[allow(clippy::too_many_arguments, reason = "they are the field's")]
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    async fn activity(
        &self,
        ctx: &Context<'_>,
        workspace_id: Option<ID>,
        task_id: Option<ID>,
        #[graphql(desc = "What the agent did, and what happened to its tasks.")] agent_id: Option<ID>,
        #[graphql(desc = "Such as `task.created`, or `task` for all kinds that start so.")] kind: Option<String>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Event>> {
        let filter = EventFilter {
            workspace: workspace_id.map(|id| sought(&id, WorkspaceId)),
            task: task_id.map(|id| sought(&id, TaskId)),
            agent: agent_id.map(|id| sought(&id, AgentId)),
            kind,
        };
        let page = events::list(ctx.db(), ctx.actor()?, filter, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |events| events.into_iter().map(Event::from)))
    }

    /// Sign-ins, people, tokens, settings, caps, grants, decisions and merges. Newest first. Admins only.
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    async fn audit_log(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Event>> {
        let page = events::audit_log(ctx.db(), ctx.actor()?, &PageRequest { first, after }).await?;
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

    /// Word that a transcript, a live line or a chat has changed. Not stored, so read again after reconnecting.
    async fn progress(&self, ctx: &Context<'_>) -> Result<impl Stream<Item = Result<Progress>> + use<>> {
        Ok(events::follow_progress(&ctx.backend().store, ctx.actor()?.clone())?.map_ok(|progress| match progress {
            events::Progress::Task(id) => Progress { task_id: Some(id.into()), rights: false },
            events::Progress::Chat(_) | events::Progress::Chats | events::Progress::Inboxes(_) => {
                Progress { task_id: None, rights: false }
            }
            events::Progress::Rights(_) => Progress { task_id: None, rights: true },
        }))
    }

    /// What the task's agents are writing, at most ten times a second. Not stored.
    async fn writing(&self, ctx: &Context<'_>, task_id: ID) -> Result<impl Stream<Item = Result<Writing>> + use<>> {
        let writing =
            events::follow_writing(&ctx.backend().store, ctx.actor()?.clone(), known(&task_id, "task")?).await?;
        Ok(writing.map_ok(|writing| Writing { agent: writing.agent, text: writing.text.to_string() }))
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

/// Names the task that moved on. Without one, it is the caller's chat, their rights, or an inbox.
#[derive(SimpleObject)]
struct Progress {
    task_id: Option<ID>,
    /// What the caller may see or do has changed, or a chat account was paired with them.
    rights: bool,
}

#[derive(SimpleObject)]
struct Writing {
    agent: String,
    /// All of this turn so far, up to its last 8,000 bytes. Empty once the turn is over, and goes to the transcript.
    text: String,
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
