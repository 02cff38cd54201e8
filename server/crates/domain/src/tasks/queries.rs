use chrono::{TimeDelta, Utc};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, Condition, EntityTrait, Order, QueryFilter, QuerySelect, QueryTrait, Select};
use strum::VariantArray;

use super::record::{Column, Entity};
use super::{Priority, Status, Task, counts};
use crate::search::{Index, Words, tagged};
use crate::{
    Actor, AgentId, Db, Error, Page, PageRequest, PersonId, Reach, Result, Right, TaskId, WorkspaceId, agents,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TaskFilter {
    pub workspace: Option<WorkspaceId>,
    pub status: Option<Status>,
    /// Words that all occur in the title, the description or the labels; or a number.
    pub search: Option<String>,
    pub label: Option<String>,
    pub agent: Option<AgentId>,
    /// That of its agent.
    pub role: Option<String>,
    /// One of its agent's or, while it has none, one of its labels.
    pub capability: Option<String>,
    pub owner: Option<PersonId>,
    pub priority: Option<Priority>,
    pub paused: Option<bool>,
}

/// Newest first.
pub async fn list(db: &Db, actor: &Actor, filter: &TaskFilter, page: &PageRequest) -> Result<Page<Task>> {
    actor.require(Right::View)?;
    let reach = actor.reach().at(filter.workspace);
    // A search starts from its matches, and few tasks are blocked, so neither is worth a query for each workspace.
    let selects = match filter.search.is_some() || filter.paused.is_some() {
        true => vec![filter.select(db, &reach).await?],
        false => reach.split(filter.select(db, &Reach::All).await?, Column::WorkspaceId),
    };
    page.fetch_merged(db, selects, (Column::Id, Order::Desc), |task| task.id).await
}

pub async fn count(db: &Db, actor: &Actor, filter: &TaskFilter) -> Result<i64> {
    Ok(count_by_status(db, actor, filter).await?.into_iter().map(|(_, count)| count).sum())
}

/// Every status that the filter lets through, in board order.
pub async fn count_by_status(db: &Db, actor: &Actor, filter: &TaskFilter) -> Result<Vec<(Status, i64)>> {
    actor.require(Right::View)?;
    let reach = actor.reach().at(filter.workspace);
    let statuses = Status::VARIANTS.iter().copied().filter(|&status| filter.status.is_none_or(|only| only == status));
    if *filter == (TaskFilter { workspace: filter.workspace, status: filter.status, ..Default::default() }) {
        let stored = counts(db, &reach).await?;
        return Ok(statuses.map(|status| (status, stored.total(status))).collect());
    }
    // As an expression, or SQLite would walk the index of statuses to save itself a sort.
    let status = Expr::cust("status || ''");
    let groups = filter.select(db, &reach).await?.select_only().expr_as(status.clone(), "status");
    let found: Vec<(Status, i64)> =
        groups.expr(Expr::col(Column::Id).count()).group_by(status).into_tuple().all(db).await?;
    Ok(statuses.map(|status| found.iter().copied().find(|group| group.0 == status).unwrap_or((status, 0))).collect())
}

/// How many tasks that have not ended each of the agents has, by status.
pub async fn workloads(db: &Db, actor: &Actor, agents: &[AgentId]) -> Result<Vec<(AgentId, Status, i64)>> {
    let open = Entity::find()
        .filter(Column::AgentId.is_in(agents.iter().copied()))
        .filter(Column::Status.is_in(Status::UNDER_WAY.into_iter().chain([Status::Pending])));
    let groups = actor.reach().limit(open, Column::WorkspaceId).group_by(Column::AgentId).group_by(Column::Status);
    let groups =
        groups.select_only().columns([Column::AgentId, Column::Status]).expr(Expr::col(Column::AgentId).count());
    let mut groups: Vec<(AgentId, Status, i64)> = groups.into_tuple().all(db).await?;
    groups.sort_by_key(|&(_, status, _)| status as u8);
    Ok(groups)
}

pub async fn find(db: &Db, actor: &Actor, id: TaskId) -> Result<Option<Task>> {
    actor.require(Right::View)?;
    Ok(Entity::find_by_id(id).one(db).await?.filter(|task| actor.sees(task.workspace_id)))
}

/// For an id that the actor has named. One that they may not see is refused as if it did not exist.
pub async fn seen_by(db: &Db, actor: &Actor, id: TaskId) -> Result<Task> {
    find(db, actor, id).await?.ok_or_else(|| no_such(id))
}

/// [`seen_by`], where it has to be in this workspace.
pub async fn seen_in(db: &Db, actor: &Actor, workspace: WorkspaceId, id: TaskId) -> Result<Task> {
    find(db, actor, id).await?.filter(|task| task.workspace_id == workspace).ok_or_else(|| no_such(id))
}

/// For an id from a record.
pub async fn get(db: &Db, id: TaskId) -> Result<Task> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| no_such(id))
}

pub async fn by_ids(db: &Db, ids: &[TaskId]) -> Result<Vec<Task>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?)
}

/// The one task there on which the agent is at work or is about to be. With `wanted`, only that one counts.
pub(crate) async fn at_work(
    db: &Db,
    (agent, workspace): (AgentId, WorkspaceId),
    wanted: Option<TaskId>,
) -> Result<Option<TaskId>> {
    let own = Entity::find().filter(Column::AgentId.eq(agent)).filter(Column::WorkspaceId.eq(workspace));
    let own = own.filter(Column::Status.is_in([Status::Assigned, Status::InProgress]));
    let own = own.apply_if(wanted, |own, id| own.filter(Column::Id.eq(id))).select_only().column(Column::Id);
    let ids: Vec<TaskId> = own.limit(2).into_tuple().all(db).await?;
    Ok(if let [only] = ids[..] { Some(only) } else { None })
}

pub(crate) async fn claimed_outside(db: &Db) -> Result<Vec<Task>> {
    let outside = Entity::find().filter(Column::AgentId.in_subquery(agents::outside()));
    Ok(outside.filter(Column::Status.eq(Status::InProgress)).all(db).await?)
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

/// Holds for another table's rows if the task in this column of theirs is within reach.
pub(crate) fn is_within(reach: &Reach, task: impl ColumnTrait) -> Expr {
    such_that(task, reach.limit(Entity::find(), Column::WorkspaceId))
}

/// Likewise, if the person is one of that task's requesters.
pub(crate) fn is_theirs(person: PersonId, task: impl ColumnTrait) -> Expr {
    let between_commas = Expr::cust("replace(replace(requesters, '[', ','), ']', ',')");
    such_that(task, Entity::find().filter(between_commas.like(format!("%,{person},%"))))
}

fn such_that(task: impl ColumnTrait, tasks: Select<Entity>) -> Expr {
    let named = tasks.filter(Expr::col(Column::Id.as_column_ref()).equals(task.as_column_ref()));
    Expr::exists(named.select_only().column(Column::Id).into_query())
}

impl TaskFilter {
    /// `reach` stands in for its workspace.
    async fn select(&self, db: &Db, reach: &Reach) -> Result<Select<Entity>> {
        let (words, label) = (Words::new(self.search.as_deref())?, Words::new(self.label.as_deref())?);
        // SQLite takes any index for more selective than the words, and would walk all tasks of a workspace or an agent.
        // A sum has no index.
        let from_words = words.iter().chain(&label).any(Words::are_indexed);
        let key = |column: Column| if from_words { column.into_expr().add(0) } else { column.into_expr() };
        let number = self.search.as_deref().and_then(|search| search.parse::<TaskId>().ok());
        let found = words.map(|words| {
            Condition::any()
                .add(Index::TASKS.finds(db, Column::Id, &words))
                .add_option(number.map(|id| Column::Id.eq(id)))
        });
        Ok(Entity::find()
            .apply_if(reach.ids(), |tasks, ids| tasks.filter(key(Column::WorkspaceId).is_in(ids.iter().copied())))
            .apply_if(self.status, |tasks, status| tasks.filter(Column::Status.eq(status)))
            .apply_if(self.agent, |tasks, id| tasks.filter(key(Column::AgentId).eq(id)))
            .apply_if(self.by_agents(db, reach).await?, QueryFilter::filter)
            .apply_if(self.owner, |tasks, id| tasks.filter(Column::OwnerId.eq(id)))
            .apply_if(self.priority, |tasks, priority| tasks.filter(Column::Priority.eq(priority)))
            .apply_if(self.paused, |tasks, paused| tasks.filter(Column::Paused.eq(paused)))
            .apply_if(found, QueryFilter::filter)
            .apply_if(
                tagged(db, Index::TASKS, [Column::Id, Column::Labels], self.label.as_deref())?,
                QueryFilter::filter,
            ))
    }

    async fn by_agents(&self, db: &Db, reach: &Reach) -> Result<Option<Condition>> {
        let wanted = |text: &Option<String>| {
            text.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_lowercase)
        };
        let (role, capability) = (wanted(&self.role), wanted(&self.capability));
        if role.is_none() && capability.is_none() {
            return Ok(None);
        }
        let mut agents = agents::all_ever(db, reach).await?;
        agents.retain(|agent| {
            role.as_ref().is_none_or(|role| agent.role_name == *role)
                && capability.as_ref().is_none_or(|capability| agent.capabilities.contains(capability))
        });
        let label = capability.as_deref().filter(|_| role.is_none());
        let labelled = tagged(db, Index::TASKS, [Column::Id, Column::Labels], label)?;
        let unassigned = labelled.map(|labelled| Condition::all().add(Column::AgentId.is_null()).add(labelled));
        Ok(Some(
            Condition::any().add(Column::AgentId.is_in(agents.iter().map(|agent| agent.id))).add_option(unassigned),
        ))
    }
}

fn no_such(id: TaskId) -> Error {
    Error::NotFound(format!("There is no task #{id}."))
}
