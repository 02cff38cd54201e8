//! A task starts once those it depends on are complete and nobody else owns its files.

use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::record::{Column, Entity};
use super::{Changes, Stage, Status, Task, by_ids, change, move_to};
use crate::events::{self, About, SERVER};
use crate::{Db, Json, Result, Tx, WorkspaceId, pipeline};

pub(super) async fn start_or_wait(tx: &Tx, task: Task) -> Result<Task> {
    let dependencies = by_ids(tx, &task.depends_on).await?;
    if let Some(lost) = dependencies.iter().find(|other| is_lost(other)) {
        let reason =
            format!("It depends on #{}, which ended without being completed. Retry to start without it.", lost.id);
        return pipeline::block(tx, task.id, reason).await;
    }
    let reason = match dependencies.iter().find(|other| other.status != Status::Completed) {
        Some(unfinished) => Some(format!("Waiting for #{}.", unfinished.id)),
        None => wait_for_files(tx, &task).await?,
    };
    match reason {
        None => pipeline::queue(tx, &task, Stage::Code).await,
        same if same == task.status_reason => Ok(task),
        reason => move_to(tx, &task, Status::Pending, Stage::Code, reason).await,
    }
}

/// The task as pending and no longer depending on those that were never completed. `None` if there were none.
pub(super) async fn without_lost_dependencies(tx: &Tx, task: &Task) -> Result<Option<Task>> {
    let remaining: Vec<_> =
        by_ids(tx, &task.depends_on).await?.into_iter().filter(|other| !is_lost(other)).map(|other| other.id).collect();
    if remaining.len() == task.depends_on.len() {
        return Ok(None);
    }
    change(tx, task.id, Changes { depends_on: Set(Json(remaining)), ..Default::default() }).await?;
    move_to(tx, task, Status::Pending, Stage::Code, None).await.map(Some)
}

/// For when a task in the workspace has ended.
pub(crate) async fn start_those_waiting(tx: &Tx, workspace: WorkspaceId) -> Result<()> {
    let pending = Entity::find().filter(Column::WorkspaceId.eq(workspace)).filter(Column::Status.eq(Status::Pending));
    for task in pending.filter(Column::AgentId.is_not_null()).order_by_asc(Column::Id).all(tx.db()).await? {
        let task = start_or_wait(tx, task).await?;
        if task.status == Status::Assigned {
            events::record(tx, About::Task(&task), "task.ready", SERVER, format!("queued {}", task.label())).await?;
        }
    }
    Ok(())
}

fn is_lost(task: &Task) -> bool {
    matches!(task.status, Status::Cancelled | Status::Failed)
}

async fn wait_for_files(db: &Db, task: &Task) -> Result<Option<String>> {
    if task.files.is_empty() {
        return Ok(None);
    }
    let owners = Entity::find()
        .filter(Column::WorkspaceId.eq(task.workspace_id))
        .filter(Column::Status.is_in(Status::UNDER_WAY))
        .filter(Column::Files.ne(Json(Vec::<String>::new())));
    Ok(owners.all(db).await?.iter().find_map(|owner| {
        let theirs = owner.files.iter().find(|theirs| task.files.iter().any(|ours| may_overlap(ours, theirs)))?;
        Some(format!("Waiting for #{}, which owns {theirs}.", owner.id))
    }))
}

/// A glob is taken to cover all that starts like it. That errs towards waiting, never towards a clash.
fn may_overlap(one: &str, other: &str) -> bool {
    let stem = |pattern: &str| match pattern.find(['*', '?', '[', '{']) {
        Some(wildcard) => pattern[..wildcard].to_owned(),
        None => format!("{}/", pattern.trim_end_matches('/')),
    };
    let (one, other) = (stem(one), stem(other));
    one.starts_with(&other) || other.starts_with(&one)
}
