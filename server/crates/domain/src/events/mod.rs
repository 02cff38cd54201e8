//! The append-only activity log, and how to follow it live.

mod follow;
mod news;
mod record;

use chrono::Utc;
pub use follow::{Progress, Writing, follow, follow_progress, follow_writing, tell_writing};
pub use news::News;
pub use record::Model as Event;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, QueryFilter, QueryTrait, Select};

use crate::store::Signal;
use crate::tasks::{self, Task};
use crate::{Actor, AgentId, Db, Page, PageRequest, Reach, Result, Right, TaskId, Tx, WorkspaceId};

/// The actor of what the server does by itself.
pub(crate) const SERVER: &str = "Muster";
/// Of all that happens to a task, these bear on who allowed what.
const AUDITED_OF_TASKS: [&str; 5] =
    ["approval.decided", "approval.waived", "cap.changed", "task.merged", "task.handed_on"];

#[derive(Clone, Debug, Default)]
pub struct EventFilter {
    pub workspace: Option<WorkspaceId>,
    pub task: Option<TaskId>,
    pub agent: Option<AgentId>,
    /// Such as `task.created`, or `task` for all kinds that start so.
    pub kind: Option<String>,
}

/// Newest first.
pub async fn list(db: &Db, actor: &Actor, filter: EventFilter, page: &PageRequest) -> Result<Page<Event>> {
    actor.require(Right::View)?;
    let kind = filter.kind.map(|kind| kind.trim().to_lowercase()).filter(|kind| !kind.is_empty());
    let events = Entity::find()
        .apply_if(filter.agent, |events, id| events.filter(Column::AgentId.eq(id)))
        .apply_if(kind.as_deref(), |events, kind| events.filter(Column::Topic.eq(topic(kind))))
        .apply_if(kind.as_deref().filter(|kind| kind.contains('.')), |events, kind| {
            events.filter(Column::Kind.eq(kind))
        });
    let selects = match (filter.task, filter.workspace) {
        // Asked of the task, so that the query has no index to take but the task's.
        (Some(id), workspace) => {
            let task =
                tasks::find(db, actor, id).await?.filter(|task| workspace.is_none_or(|id| id == task.workspace_id));
            Vec::from_iter(task.map(|_| events.filter(Column::TaskId.eq(id))))
        }
        (None, Some(id)) => actor.reach().at(Some(id)).split(events, Column::WorkspaceId),
        (None, None) => visible_to(actor, events),
    };
    page.fetch_merged(db, selects, (Column::Id, Order::Desc), |event| event.id).await
}

/// Who signed in, who was given what, what was set, and who allowed what. Newest first.
pub async fn audit_log(db: &Db, actor: &Actor, page: &PageRequest) -> Result<Page<Event>> {
    actor.require(Right::Administer)?;
    page.fetch(db, Entity::find().filter(Column::Audited.eq(true)), (Column::Id, Order::Desc), |event| event.id).await
}

/// What an event is about, which decides who sees it.
#[derive(Clone, Copy)]
pub(crate) enum About<'a> {
    /// Only admins see these.
    Installation,
    /// The installation too, but it bears on everyone's work.
    Everyone,
    /// How it is set up.
    Workspace(WorkspaceId),
    Task(&'a Task),
    /// Work in a workspace that is no task's.
    Work(WorkspaceId),
}

/// Who did something: an actor, or just a name.
#[derive(Clone, Copy)]
pub(crate) struct By<'a>(&'a str, Option<AgentId>);

impl<'a> From<&'a Actor> for By<'a> {
    fn from(actor: &'a Actor) -> Self {
        Self(actor.name(), actor.agent())
    }
}

impl<'a> From<&'a str> for By<'a> {
    fn from(name: &'a str) -> Self {
        Self(name, None)
    }
}

/// `summary` goes on from the actor's name: "created #4 Fix the cart".
pub(crate) async fn record(
    tx: &Tx,
    about: About<'_>,
    kind: &str,
    by: impl Into<By<'_>>,
    summary: String,
) -> Result<()> {
    let By(name, agent) = by.into();
    let (workspace_id, task, audited) = match about {
        About::Installation | About::Everyone => (None, None, true),
        About::Workspace(id) => (Some(id), None, true),
        About::Task(task) => (Some(task.workspace_id), Some(task), AUDITED_OF_TASKS.contains(&kind)),
        About::Work(id) => (Some(id), None, false),
    };
    let event = ActiveModel {
        kind: Set(kind.into()),
        topic: Set(topic(kind).into()),
        actor: Set(name.into()),
        summary: Set(summary),
        for_admins: Set(matches!(about, About::Installation)),
        audited: Set(audited.then_some(true)),
        agent_id: Set(agent.or(task.and_then(|task| task.agent_id))),
        workspace_id: Set(workspace_id),
        task_id: Set(task.map(|task| task.id)),
        created_at: Set(Utc::now()),
        ..Default::default()
    };
    tx.signal(Signal::Event(event.insert(tx.db()).await?));
    Ok(())
}

fn topic(kind: &str) -> &str {
    kind.split_once('.').map_or(kind, |(topic, _)| topic)
}

fn visible_to(actor: &Actor, events: Select<Entity>) -> Vec<Select<Entity>> {
    let events = if actor.may(Right::Administer) { events } else { events.filter(Column::ForAdmins.eq(false)) };
    let mut selects = actor.reach().split(events.clone(), Column::WorkspaceId);
    if *actor.reach() != Reach::All {
        selects.push(events.filter(Column::WorkspaceId.is_null()));
    }
    selects
}

/// [`visible_to`], for an event that is already at hand.
fn is_visible(event: &Event, actor: &Actor) -> bool {
    (actor.may(Right::Administer) || !event.for_admins) && event.workspace_id.is_none_or(|id| actor.sees(id))
}
