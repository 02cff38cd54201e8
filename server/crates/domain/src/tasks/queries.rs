use chrono::{TimeDelta, Utc};
use sea_orm::sea_query::LikeExpr;
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, Order, PaginatorTrait, QueryFilter, QuerySelect, QueryTrait, Select,
};

use super::record::{Column, Entity};
use super::{Status, Task, counts};
use crate::input::Field;
use crate::{Actor, Db, Error, Json, Page, PageRequest, Result, Right, TaskId, WorkspaceId};

const SEARCH: Field = Field { name: "search", label: "search", max_chars: 500 };

#[derive(Clone, Debug, Default)]
pub struct TaskFilter {
    pub workspace: Option<WorkspaceId>,
    pub status: Option<Status>,
    /// A part of the title in any letter case, or a number.
    pub search: Option<String>,
    pub label: Option<String>,
}

/// Newest first.
pub async fn list(db: &Db, actor: &Actor, filter: &TaskFilter, page: &PageRequest) -> Result<Page<Task>> {
    actor.require(Right::View)?;
    page.fetch(db, matching(filter)?, (Column::Id, Order::Desc), |task| task.id).await
}

pub async fn count(db: &Db, actor: &Actor, filter: &TaskFilter) -> Result<i64> {
    actor.require(Right::View)?;
    if filter.search.is_some() || filter.label.is_some() {
        return Ok(matching(filter)?.count(db).await?.cast_signed());
    }
    Ok(counts(db, filter.workspace.as_ref().map(std::slice::from_ref)).await?.total(filter.status))
}

pub async fn find(db: &Db, actor: &Actor, id: TaskId) -> Result<Option<Task>> {
    actor.require(Right::View)?;
    Ok(Entity::find_by_id(id).one(db).await?)
}

pub async fn get(db: &Db, id: TaskId) -> Result<Task> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::NotFound(format!("There is no task #{id}.")))
}

pub async fn by_ids(db: &Db, ids: &[TaskId]) -> Result<Vec<Task>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?)
}

pub(crate) async fn under_way(db: &Db, workspace: WorkspaceId) -> Result<Vec<TaskId>> {
    let back_in_line = Condition::all().add(Column::Status.eq(Status::Pending)).add(Column::BaseCommit.is_not_null());
    let tasks = Entity::find()
        .filter(Column::WorkspaceId.eq(workspace))
        .filter(Condition::any().add(Column::Status.is_in(Status::UNDER_WAY)).add(back_in_line));
    Ok(tasks.select_only().column(Column::Id).into_tuple().all(db).await?)
}

/// Whether another task that reports to the same place was blocked for this reason within the last few seconds.
pub(crate) async fn just_blocked_alike(db: &Db, task: &Task, reason: &str) -> Result<bool> {
    let blocked = Entity::find().filter(Column::Status.eq(Status::Blocked)).filter(Column::StatusReason.eq(reason));
    let recent = blocked
        .filter(Column::UpdatedAt.gt(Utc::now() - TimeDelta::seconds(5)))
        .filter(Column::OwnerId.eq(task.owner_id));
    let origin = task.origin_id.map_or_else(|| Column::OriginId.is_null(), |id| Column::OriginId.eq(id));
    Ok(recent.filter(origin).one(db).await?.is_some())
}

fn matching(filter: &TaskFilter) -> Result<Select<Entity>> {
    Ok(Entity::find()
        .apply_if(filter.workspace, |tasks, id| tasks.filter(Column::WorkspaceId.eq(id)))
        .apply_if(filter.status, |tasks, status| tasks.filter(Column::Status.eq(status)))
        .apply_if(SEARCH.optional(filter.label.as_deref())?, |tasks, label| {
            tasks.filter(Column::Labels.like(holding(&Json(label).text())))
        })
        .apply_if(SEARCH.optional(filter.search.as_deref())?, |tasks, search| tasks.filter(found_by(&search))))
}

fn found_by(search: &str) -> Condition {
    Condition::any()
        .add(Column::FoldedTitle.like(holding(search)))
        .add_option(search.parse::<TaskId>().ok().map(|id| Column::Id.eq(id)))
}

/// Matches lower-case text that has this in it.
fn holding(part: &str) -> LikeExpr {
    let literal = part.to_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_");
    LikeExpr::new(format!("%{literal}%")).escape('!')
}
