//! Which agent is meant by a name or a role.

use sea_orm::{ColumnTrait, QueryFilter};

use super::record::Column;
use super::{Agent, present, present_in, roles, tokens, within};
use crate::input::nearest;
use crate::{Actor, Db, Error, Reach, Result, WorkspaceId, tasks};

/// A holder of the role, or else the agent of that name. With `@` in front, it is only a name.
pub async fn called(db: &Db, asker: &Actor, workspace: WorkspaceId, name: &str) -> Result<Option<Agent>> {
    match holder(db, asker, workspace, &name.trim().to_lowercase()).await? {
        None => by_name(db, &Reach::Only([workspace].into()), name).await,
        holder => Ok(holder),
    }
}

/// Among those that the actor sees. The error offers the nearest names.
pub async fn named(db: &Db, actor: &Actor, name: &str) -> Result<Agent> {
    if let Some(agent) = by_name(db, actor.reach(), name).await? {
        return Ok(agent);
    }
    let names = super::list(db, actor).await?.into_iter().map(|agent| agent.name);
    Err(Error::NotFound(format!("There is no agent of that name.{}", nearest(name, names))))
}

/// [`called`], for one that is to take a task.
pub(crate) async fn for_task(db: &Db, asker: &Actor, workspace: WorkspaceId, name: &str) -> Result<Agent> {
    let fault = match called(db, asker, workspace, name).await? {
        Some(agent) if !agent.role.takes_tasks() => "The concierge takes no tasks.".into(),
        Some(agent) if agent.offline => format!("{} is switched off.", agent.name),
        Some(agent) => return Ok(agent),
        None => match roles::named(db, name).await {
            Ok(role) => format!("Every {} is switched off.", role.name),
            Err(Error::Invalid { message, .. }) => {
                let own = present_in(db, workspace).await?.into_iter().filter(|agent| agent.workspace_id.is_some());
                message + &nearest(name, own.map(|agent| agent.name))
            }
            Err(error) => return Err(error),
        },
    };
    Err(Error::invalid("role", fault))
}

async fn by_name(db: &Db, reach: &Reach, name: &str) -> Result<Option<Agent>> {
    Ok(within(reach).filter(Column::Spelling.eq(name.trim().trim_start_matches('@').to_lowercase())).one(db).await?)
}

/// An agent means its own team first, and an outside one then other outside agents. Anyone else means Muster's own.
async fn holder(db: &Db, asker: &Actor, workspace: WorkspaceId, role: &str) -> Result<Option<Agent>> {
    let holders = present(workspace).filter(Column::RoleName.eq(role)).all(db).await?;
    if holders.iter().all(|holder| holder.workspace_id.is_none()) {
        return Ok(holders.into_iter().next());
    }
    let asking = super::by_ids(db, asker.agent().as_slice()).await?.pop();
    let silent = tokens::silent_among(db, &holders).await?;
    let distance = |holder: &Agent| match &asking {
        _ if silent.contains(&holder.id) => 5,
        Some(asking) if asking.id == holder.id => 4,
        Some(asking) if holder.is_outside() && asking.token_id == holder.token_id => 0,
        Some(asking) if holder.parent_id == Some(asking.id) || asking.parent_id == Some(holder.id) => 0,
        Some(asking) if holder.is_outside() && asking.is_outside() => 1,
        _ if holder.workspace_id.is_none() => 2,
        _ => 3,
    };
    let own: Vec<_> = holders.iter().filter(|holder| holder.workspace_id.is_some()).map(|holder| holder.id).collect();
    let workloads = tasks::workloads(db, asker, &own).await?;
    let load = |holder: &Agent| workloads.iter().filter(|group| group.0 == holder.id).map(|group| group.2).sum::<i64>();
    Ok(holders.into_iter().min_by_key(|holder| (distance(holder), load(holder))))
}
