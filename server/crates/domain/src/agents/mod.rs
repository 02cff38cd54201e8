//! Agents: named holders of a role.

mod manage;
pub mod program;
mod record;
mod role;
pub mod roles;

pub use manage::{AgentChanges, NewAgent, create, set_model, update};
pub(crate) use manage::{forget_model, refuse_taken_name};
pub use record::Model as Agent;
use record::{Column, Entity};
pub use role::Role;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, Select};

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

/// For the server's own needs: the first agent of the role, even if all have been switched off.
pub async fn holding(db: &Db, role: Role) -> Result<Agent> {
    let holders = Entity::find().filter(Column::RoleName.eq(role.to_string())).order_by_asc(Column::Offline);
    holders.order_by_asc(Column::Id).one(db).await?.ok_or_else(|| Error::missing("a built-in agent"))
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
        if let Some(judge) = available(&barred).filter(Column::Role.eq(role)).one(db).await? {
            return Ok(Some(judge));
        }
    }
    Ok(None)
}

/// Another of its role, to take over from it.
pub(crate) async fn colleague(db: &Db, agent: &Agent, except: &[AgentId]) -> Result<Option<Agent>> {
    Ok(available(except).filter(Column::RoleName.eq(&agent.role_name)).one(db).await?)
}

/// Each live run's agent, with its task unless it is the concierge. It is worked out from tasks and jobs, so it cannot
/// go stale.
pub async fn working(db: &Db) -> Result<Vec<(AgentId, Option<Task>)>> {
    let mut working = Vec::new();
    for task in running_tasks(db).await? {
        let agent = match (task.status, task.stage.judges()) {
            (Status::InProgress, _) => task.agent_id,
            (Status::Review, [_, ..]) => judge_of(db, &task).await?.map(|judge| judge.id),
            _ => None,
        };
        working.extend(agent.map(|agent| (agent, Some(task))));
    }
    if !jobs::running::<Converse>(db).await?.is_empty() {
        working.push((holding(db, Role::Concierge).await?.id, None));
    }
    Ok(working)
}

/// Those that a worker is on.
pub(crate) async fn running_tasks(db: &Db) -> Result<Vec<Task>> {
    tasks::by_ids(db, &jobs::running::<AdvanceTask>(db).await?.iter().map(|job| job.0).collect::<Vec<_>>()).await
}

/// The agent for a role, or the one of that name, as a person or a model spelled it.
pub(crate) async fn for_task(db: &Db, name: &str) -> Result<Agent> {
    let name = name.trim().to_lowercase();
    let mut agent = available(&[]).filter(Column::RoleName.eq(&name)).one(db).await?;
    if agent.is_none() {
        agent = Entity::find().all(db).await?.into_iter().find(|agent| agent.name.to_lowercase() == name);
    }
    let fault = match agent {
        Some(agent) if !agent.role.takes_tasks() => "The concierge takes no tasks.".into(),
        Some(agent) if agent.offline => format!("{} is switched off.", agent.name),
        Some(agent) => return Ok(agent),
        None => format!("Every {} is switched off.", roles::named(db, &name).await?.name),
    };
    Err(Error::invalid("role", fault))
}

/// Those that take new work, oldest first.
fn available(except: &[AgentId]) -> Select<Entity> {
    let online = Entity::find().filter(Column::Offline.eq(false));
    online.filter(Column::Id.is_not_in(except.iter().copied())).order_by_asc(Column::Id)
}
