//! Agents: named holders of a role.

mod choice;
pub mod lifecycle;
mod manage;
pub mod presence;
pub mod program;
mod record;
mod role;
pub mod roles;
pub mod silence;
pub mod tokens;

use std::collections::HashSet;

pub(crate) use choice::for_task;
pub use choice::{called, named};
pub use manage::{AgentChanges, NewAgent, create, set_model, update};
pub(crate) use manage::{forget_model, refuse_taken_name};
pub use record::Model as Agent;
use record::{Column, Entity};
pub use role::Role;
use sea_orm::sea_query::SelectStatement;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select};

use crate::chats::Converse;
use crate::messages::waking::AnswerMail;
use crate::pipeline::AdvanceTask;
use crate::tasks::{Status, Task};
use crate::{Actor, AgentId, Db, Error, Reach, Result, Right, WorkspaceId, jobs, runs, tasks};

/// Those of every workspace, and those of the actor's own. Oldest first.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<Agent>> {
    actor.require(Right::View)?;
    Ok(within(actor.reach()).all(db).await?)
}

/// For an id that the actor has named.
pub async fn seen_by(db: &Db, actor: &Actor, id: AgentId) -> Result<Agent> {
    actor.require(Right::View)?;
    let found = within(actor.reach()).filter(Column::Id.eq(id)).one(db).await?;
    found.ok_or_else(|| Error::NotFound("There is no such agent.".into()))
}

/// Those that can be written to there, or given a task.
pub async fn present_in(db: &Db, workspace: WorkspaceId) -> Result<Vec<Agent>> {
    Ok(present(workspace).all(db).await?)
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
    holders
        .filter(Column::WorkspaceId.is_null())
        .order_by_asc(Column::Id)
        .one(db)
        .await?
        .ok_or_else(|| Error::missing("a built-in agent"))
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

/// The agent of each live run or outside claim, with its task if it has one. It is worked out from tasks and jobs, so it
/// cannot go stale.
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
    working.extend(jobs::running::<AnswerMail>(db).await?.into_iter().map(|AnswerMail(agent, _)| (agent, None)));
    working.extend(tasks::claimed_outside(db).await?.into_iter().filter_map(|task| Some((task.agent_id?, Some(task)))));
    if !jobs::running::<Converse>(db).await?.is_empty() {
        working.push((holding(db, Role::Concierge).await?.id, None));
    }
    // A task is both claimed and running while Muster takes up what was handed in.
    let mut tasks = HashSet::new();
    working.retain(|(_, task)| task.as_ref().is_none_or(|task| tasks.insert(task.id)));
    Ok(working)
}

/// Those that a worker is on.
pub(crate) async fn running_tasks(db: &Db) -> Result<Vec<Task>> {
    tasks::by_ids(db, &jobs::running::<AdvanceTask>(db).await?.iter().map(|job| job.0).collect::<Vec<_>>()).await
}

/// Also those that have left, whose tasks are still on record.
pub(crate) async fn all_ever(db: &Db, reach: &Reach) -> Result<Vec<Agent>> {
    Ok(ever_within(reach).all(db).await?)
}

/// Their ids, for a query about their tasks.
pub(crate) fn outside() -> SelectStatement {
    Entity::find().filter(Column::TokenId.is_not_null()).select_only().column(Column::Id).into_query()
}

/// Those of every workspace that take new work, oldest first. No outside agent or teammate judges or takes over.
fn available(except: &[AgentId]) -> Select<Entity> {
    let online = Entity::find().filter(Column::Offline.eq(false)).filter(Column::WorkspaceId.is_null());
    online.filter(Column::Id.is_not_in(except.iter().copied())).order_by_asc(Column::Id)
}

fn within(reach: &Reach) -> Select<Entity> {
    ever_within(reach).filter(Column::Gone.eq(false))
}

fn ever_within(reach: &Reach) -> Select<Entity> {
    let seen = reach.ids().map(|ids| {
        Condition::any().add(Column::WorkspaceId.is_null()).add(Column::WorkspaceId.is_in(ids.iter().copied()))
    });
    Entity::find().apply_if(seen, QueryFilter::filter).order_by_asc(Column::Id)
}

fn present(workspace: WorkspaceId) -> Select<Entity> {
    within(&Reach::Only([workspace].into())).filter(Column::Offline.eq(false)).filter(Column::Role.ne(Role::Concierge))
}
