//! The append-only activity log, and how to follow it live.

mod follow;
mod record;

use chrono::Utc;
pub use follow::{Progress, follow, follow_progress};
pub use record::Model as Event;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, QueryFilter, QueryTrait, Select};

use crate::store::Signal;
use crate::tasks::Task;
use crate::{Actor, Db, Page, PageRequest, Result, Right, TaskId, Tx, WorkspaceId};

/// The actor of what the server does by itself.
pub(crate) const SERVER: &str = "Muster";

#[derive(Clone, Copy, Debug, Default)]
pub struct EventFilter {
    pub workspace: Option<WorkspaceId>,
    pub task: Option<TaskId>,
}

/// Newest first.
pub async fn list(db: &Db, actor: &Actor, filter: EventFilter, page: &PageRequest) -> Result<Page<Event>> {
    actor.require(Right::View)?;
    let events = visible_to(actor)
        .apply_if(filter.workspace, |events, id| events.filter(Column::WorkspaceId.eq(id)))
        .apply_if(filter.task, |events, id| events.filter(Column::TaskId.eq(id)));
    page.fetch(db, events, (Column::Id, Order::Desc), |event| event.id).await
}

/// What an event is about, which decides who sees it.
#[derive(Clone, Copy)]
pub(crate) enum About<'a> {
    /// Only admins see these.
    Installation,
    /// The installation too, but it bears on everyone's work.
    Everyone,
    Workspace(WorkspaceId),
    Task(&'a Task),
}

/// `summary` goes on from the actor's name: "created #4 Fix the cart".
pub(crate) async fn record(tx: &Tx, about: About<'_>, kind: &str, actor: &str, summary: String) -> Result<()> {
    let (workspace_id, task_id) = match about {
        About::Installation | About::Everyone => (None, None),
        About::Workspace(id) => (Some(id), None),
        About::Task(task) => (Some(task.workspace_id), Some(task.id)),
    };
    let event = ActiveModel {
        kind: Set(kind.into()),
        actor: Set(actor.into()),
        summary: Set(summary),
        for_admins: Set(matches!(about, About::Installation)),
        workspace_id: Set(workspace_id),
        task_id: Set(task_id),
        created_at: Set(Utc::now()),
        ..Default::default()
    };
    tx.signal(Signal::Event(event.insert(tx.db()).await?));
    Ok(())
}

fn visible_to(actor: &Actor) -> Select<Entity> {
    let events = Entity::find();
    if actor.may(Right::Administer) { events } else { events.filter(Column::ForAdmins.eq(false)) }
}

/// [`visible_to`], for an event that is already at hand.
fn is_visible(event: &Event, actor: &Actor) -> bool {
    actor.may(Right::Administer) || !event.for_admins
}
