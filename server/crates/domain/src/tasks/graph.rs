//! Which tasks wait for which. A task that has yet to start also waits for its subtasks.

use std::collections::HashMap;

use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use super::record::{Column as TaskColumn, Entity as Tasks};
use super::{Status, Task, by_ids, get};
use crate::input::{abridge, within_limit};
use crate::{Db, Error, Result, TaskId, Tx, WorkspaceId};

const FIELD: &str = "dependsOn";
/// Of the tasks that one waits for, and of its subtasks.
const MAX_EDGES: usize = 500;
/// How many tasks may stand above a subtask. It bounds what plans within plans can set going.
const MAX_DEPTH: usize = 3;

const CYCLE_CHARS: usize = 500;

/// A task that another waits for, as far as that one cares.
pub(super) struct Needed {
    pub id: TaskId,
    pub status: Status,
    pub is_subtask: bool,
}

/// Each of the tasks with one that it waits or waited for, in the order of the latter.
pub async fn dependencies(db: &Db, tasks: &[TaskId]) -> Result<Vec<(TaskId, TaskId)>> {
    let edges = Entity::find().filter(Column::TaskId.is_in(tasks.iter().copied())).order_by_asc(Column::NeedsId);
    Ok(edges.all(db).await?.into_iter().map(|edge| (edge.task_id, edge.needs_id)).collect())
}

/// Each of the tasks with one that waits or waited for it, in the order of the latter.
pub async fn dependents(db: &Db, tasks: &[TaskId]) -> Result<Vec<(TaskId, TaskId)>> {
    let edges = Entity::find().filter(Column::NeedsId.is_in(tasks.iter().copied())).order_by_asc(Column::TaskId);
    Ok(edges.all(db).await?.into_iter().map(|edge| (edge.needs_id, edge.task_id)).collect())
}

/// Oldest first.
pub async fn subtasks(db: &Db, parents: &[TaskId]) -> Result<Vec<Task>> {
    Ok(Tasks::find()
        .filter(TaskColumn::ParentId.is_in(parents.iter().copied()))
        .order_by_asc(TaskColumn::Id)
        .all(db)
        .await?)
}

/// The tasks that revert these, oldest first.
pub async fn reverts(db: &Db, tasks: &[TaskId]) -> Result<Vec<Task>> {
    Ok(Tasks::find()
        .filter(TaskColumn::RevertsId.is_in(tasks.iter().copied()))
        .order_by_asc(TaskColumn::Id)
        .all(db)
        .await?)
}

/// The task and all beneath it, each after its parent.
pub(super) async fn family(db: &Db, task: Task) -> Result<Vec<Task>> {
    let (mut family, mut generation) = (Vec::new(), vec![task]);
    while !generation.is_empty() {
        let ids: Vec<_> = generation.iter().map(|task| task.id).collect();
        family.append(&mut generation);
        generation = subtasks(db, &ids).await?;
    }
    Ok(family)
}

/// The task whose feature branch is this one's target.
pub async fn feature_owner(db: &Db, task: &Task) -> Result<Option<Task>> {
    if !task.into_feature_branch {
        return Ok(None);
    }
    Ok(ancestors(db, task).await?.into_iter().find(|above| above.feature_branch == task.branch))
}

/// Its parent, and so on up.
async fn ancestors(db: &Db, task: &Task) -> Result<Vec<Task>> {
    let mut ancestors = Vec::new();
    while let Some(id) = ancestors.last().unwrap_or(task).parent_id {
        ancestors.push(get(db, id).await?);
    }
    Ok(ancestors)
}

/// The task, if it can take another subtask.
pub(super) async fn parent(db: &Db, workspace: WorkspaceId, id: TaskId) -> Result<Task> {
    let refused = |fault: String| Error::invalid("parentId", fault);
    let parent = by_ids(db, &[id]).await?.pop().filter(|task| task.workspace_id == workspace);
    let parent = parent.ok_or_else(|| refused(format!("There is no task #{id} in this workspace.")))?;
    if parent.status.has_ended() {
        return Err(refused(format!("#{id} has ended, and takes no more subtasks.")));
    }
    if ancestors(db, &parent).await?.len() >= MAX_DEPTH {
        return Err(refused(format!("Subtasks nest at most {MAX_DEPTH} deep.")));
    }
    within_limit(
        "subtasks",
        Tasks::find().filter(TaskColumn::ParentId.eq(id)).count(db).await? as usize + 1,
        MAX_EDGES,
    )?;
    Ok(parent)
}

/// Puts a new task into the graph.
pub(super) async fn join(tx: &Tx, task: &Task, needed: Vec<TaskId>) -> Result<()> {
    if let Some(parent) = task.parent_id
        && !get(tx, parent).await?.has_begun()
    {
        link(tx, parent, &[task.id]).await?;
    }
    gather(tx, task).await?;
    add(tx, task, needed).await
}

/// Has the owner of the task's feature branch wait for it. Work that came too late for that would never leave there.
pub(super) async fn gather(tx: &Tx, task: &Task) -> Result<()> {
    let Some(owner) = feature_owner(tx, task).await? else { return Ok(()) };
    if owner.has_begun() || owner.status.has_ended() {
        let fault = format!(
            "#{} no longer waits for work on its feature branch, so this would never reach the target. Write to its agent instead, or wait until it has merged.",
            owner.id
        );
        return Err(Error::Conflict(fault));
    }
    link(tx, owner.id, &[task.id]).await
}

pub(super) async fn replace(tx: &Tx, task: &Task, needed: Vec<TaskId>) -> Result<()> {
    let (subtasks, others): (Vec<_>, Vec<_>) =
        self::needed(tx, task.id).await?.into_iter().partition(|other| other.is_subtask);
    unlink(tx, task.id, others.iter().map(|other| other.id)).await?;
    add(tx, task, needed.into_iter().filter(|id| subtasks.iter().all(|subtask| subtask.id != *id)).collect()).await
}

async fn link(tx: &Tx, task: TaskId, needed: &[TaskId]) -> Result<()> {
    if !needed.is_empty() {
        let rows = needed.iter().map(|&id| ActiveModel { task_id: Set(task), needs_id: Set(id) });
        Entity::insert_many(rows)
            .on_conflict(OnConflict::new().do_nothing().to_owned())
            .exec_without_returning(tx.db())
            .await?;
    }
    Ok(())
}

pub(super) async fn unlink(tx: &Tx, task: TaskId, needed: impl Iterator<Item = TaskId>) -> Result<()> {
    Entity::delete_many().filter(Column::TaskId.eq(task)).filter(Column::NeedsId.is_in(needed)).exec(tx.db()).await?;
    Ok(())
}

/// Oldest first.
pub(super) async fn needed(db: &Db, task: TaskId) -> Result<Vec<Needed>> {
    let ids = Entity::find().filter(Column::TaskId.eq(task)).select_only().column(Column::NeedsId).into_query();
    let facts = Tasks::find().filter(TaskColumn::Id.in_subquery(ids)).order_by_asc(TaskColumn::Id).select_only();
    let facts: Vec<(TaskId, Status, Option<TaskId>)> =
        facts.columns([TaskColumn::Id, TaskColumn::Status, TaskColumn::ParentId]).into_tuple().all(db).await?;
    Ok(facts.into_iter().map(|(id, status, parent)| Needed { id, status, is_subtask: parent == Some(task) }).collect())
}

async fn add(tx: &Tx, task: &Task, mut needed: Vec<TaskId>) -> Result<()> {
    needed.sort_unstable();
    needed.dedup();
    within_limit(FIELD, needed.len(), MAX_EDGES)?;
    let found = by_ids(tx, &needed).await?;
    if let Some(id) =
        needed.iter().find(|&&id| !found.iter().any(|other| other.id == id && other.workspace_id == task.workspace_id))
    {
        return Err(Error::invalid(FIELD, format!("There is no task #{id} in this workspace.")));
    }
    if let Some(cycle) = cycle(tx, task.id, &needed).await? {
        let cycle: Vec<_> = cycle.iter().map(|id| format!("#{id}")).collect();
        return Err(Error::invalid(
            FIELD,
            format!(
                "That would be a cycle, in which none could start: {}.",
                abridge(&cycle.join(" waits for "), CYCLE_CHARS)
            ),
        ));
    }
    link(tx, task.id, &needed).await
}

/// The tasks round the cycle that waiting for `needed` would close. It searches those that wait for the task, of
/// which a new one has next to none.
async fn cycle(db: &Db, task: TaskId, needed: &[TaskId]) -> Result<Option<Vec<TaskId>>> {
    let (mut waits_for, mut frontier) = (HashMap::new(), vec![task]);
    while !needed.is_empty() && !frontier.is_empty() {
        if let Some(&found) = frontier.iter().find(|id| needed.contains(id)) {
            let way = std::iter::successors(Some(found), |id| waits_for.get(id).copied());
            return Ok(Some([task].into_iter().chain(way).collect()));
        }
        let mut edges = Vec::new();
        for some in frontier.chunks(MAX_EDGES) {
            edges.extend(dependents(db, some).await?);
        }
        frontier = edges
            .into_iter()
            .filter(|&(needs, waiting)| waits_for.insert(waiting, needs).is_none())
            .map(|(_, waiting)| waiting)
            .collect();
    }
    Ok(None)
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::TaskId;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "dependencies")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub task_id: TaskId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub needs_id: TaskId,
    }

    crate::store::entity!();
}
