//! Agents: named holders of a role.

mod record;
mod role;

use std::collections::HashSet;

pub use record::Model as Agent;
use record::{Column, Entity};
pub use role::Role;
use sea_orm::{ColumnTrait, EntityTrait, Iterable, QueryFilter, QueryOrder};

use crate::chats::Converse;
use crate::tasks::Task;
use crate::{Actor, AgentId, Db, Error, Result, Right, jobs, tasks};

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

pub async fn holding(db: &Db, role: Role) -> Result<Agent> {
    let first = Entity::find().filter(Column::Role.eq(role)).order_by_asc(Column::Id).one(db).await?;
    first.ok_or_else(|| Error::missing("a built-in agent"))
}

/// The agents that have a live run. It is worked out from tasks and jobs, so it cannot go stale.
pub async fn working(db: &Db) -> Result<HashSet<AgentId>> {
    let mut working: HashSet<_> = tasks::agents_at_work(db).await?.into_iter().collect();
    if tasks::any_with_reviewer(db).await? {
        working.insert(holding(db, Role::Reviewer).await?.id);
    }
    if jobs::any_live::<Converse>(db).await? {
        working.insert(holding(db, Role::Concierge).await?.id);
    }
    Ok(working)
}

/// The agent for a role as a person or a model spelled it.
pub(crate) async fn for_task(db: &Db, role: &str) -> Result<Agent> {
    match role.trim().parse::<Role>() {
        Ok(role) if role.takes_tasks() => holding(db, role).await,
        _ => {
            let roles: Vec<_> = Role::iter().filter(|role| role.takes_tasks()).map(|role| role.to_string()).collect();
            Err(Error::invalid("role", format!("No such role takes tasks. Choose from {}.", roles.join(", "))))
        }
    }
}
