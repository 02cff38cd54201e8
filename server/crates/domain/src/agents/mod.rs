//! Agents: named holders of a role.

mod manage;
mod record;
mod role;

use std::collections::HashSet;

pub(crate) use manage::forget_model;
pub use manage::{create, set_model};
pub use record::Model as Agent;
use record::{Column, Entity};
pub use role::Role;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use crate::chats::Converse;
use crate::pipeline::AdvanceTask;
use crate::tasks::{Status, Task};
use crate::{Actor, AgentId, Db, Error, Result, Right, jobs, runs, tasks};

pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<Agent>> {
    actor.require(Right::View)?;
    Ok(Entity::find().order_by_asc(Column::Id).all(db).await?)
}

pub async fn by_ids(db: &Db, ids: &[AgentId]) -> Result<Vec<Agent>> {
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?)
}

pub async fn get(db: &Db, id: AgentId) -> Result<Agent> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::missing("an agent"))
}

/// For a task that has been started.
pub async fn of_task(db: &Db, task: &Task) -> Result<Agent> {
    get(db, task.agent_id.ok_or_else(|| Error::missing("a started task's agent"))?).await
}

/// The first agent of the role.
pub async fn holding(db: &Db, role: Role) -> Result<Agent> {
    holding_except(db, role, &[]).await?.ok_or_else(|| Error::missing("a built-in agent"))
}

/// Whoever judges the task's work in its present stage: an agent that had no hand in it, and if possible one that has
/// not failed at this.
pub async fn judge_of(db: &Db, task: &Task) -> Result<Option<Agent>> {
    match judge_except(db, task, &task.failed_agents).await? {
        None if !task.failed_agents.is_empty() => judge_except(db, task, &[]).await,
        judge => Ok(judge),
    }
}

pub(crate) async fn judge_except(db: &Db, task: &Task, others: &[AgentId]) -> Result<Option<Agent>> {
    let barred = [&runs::authors(db, task).await?, others].concat();
    for &role in task.stage.judges() {
        if let Some(judge) = holding_except(db, role, &barred).await? {
            return Ok(Some(judge));
        }
    }
    Ok(None)
}

pub(crate) async fn holding_except(db: &Db, role: Role, others: &[AgentId]) -> Result<Option<Agent>> {
    let holders = Entity::find().filter(Column::Role.eq(role)).filter(Column::Id.is_not_in(others.iter().copied()));
    Ok(holders.order_by_asc(Column::Id).one(db).await?)
}

/// The agents that have a live run. It is worked out from tasks and jobs, so it cannot go stale.
pub async fn working(db: &Db) -> Result<HashSet<AgentId>> {
    let mut working = HashSet::new();
    for task in
        tasks::by_ids(db, &jobs::running::<AdvanceTask>(db).await?.iter().map(|job| job.0).collect::<Vec<_>>()).await?
    {
        match (task.status, task.stage.judges()) {
            (Status::InProgress, _) => working.extend(task.agent_id),
            (Status::Review, [_, ..]) => working.extend(judge_of(db, &task).await?.map(|judge| judge.id)),
            _ => {}
        }
    }
    if !jobs::running::<Converse>(db).await?.is_empty() {
        working.insert(holding(db, Role::Concierge).await?.id);
    }
    Ok(working)
}

/// The agent for a role as a person or a model spelled it.
pub(crate) async fn for_task(db: &Db, role: &str) -> Result<Agent> {
    match Role::named(role)? {
        role if role.takes_tasks() => holding(db, role).await,
        _ => Err(Error::invalid("role", "The concierge takes no tasks.")),
    }
}
