//! Which agents run as a program.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, UpdateMany};

use super::record::{Column, Entity};
use super::{Agent, Role, by_ids, get};
use crate::{Actor, AgentId, Db, Error, ProgramId, Reach, Result, Right, Tx, programs};

/// With `None`, it goes back to its model. A run that is under way changes over.
pub async fn set(tx: &Tx, actor: &Actor, id: AgentId, program: Option<ProgramId>) -> Result<Agent> {
    actor.require(Right::Administer)?;
    let agent = by_ids(tx, &[id]).await?.pop().ok_or_else(|| Error::NotFound("There is no such agent.".into()))?;
    let name = match program {
        Some(_) if !agent.role.takes_tasks() => {
            return Err(Error::invalid("programId", "The concierge needs a model. Chat commands work without one."));
        }
        Some(_) if agent.is_outside() => {
            return Err(Error::invalid("programId", format!("{} runs outside of Muster.", agent.name)));
        }
        Some(program) => programs::get(tx, program).await?.name,
        None => "its model".into(),
    };
    run_on(program).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    programs::changed(tx, actor, format!("had {} run on {name}", agent.name)).await?;
    get(tx, id).await
}

/// For every agent that Muster runs, but the concierge.
pub async fn set_for_all(tx: &Tx, actor: &Actor, program: ProgramId) -> Result<()> {
    actor.require(Right::Administer)?;
    let name = programs::get(tx, program).await?.name;
    run_on(Some(program))
        .filter(Column::Role.ne(Role::Concierge))
        .filter(Column::TokenId.is_null())
        .exec(tx.db())
        .await?;
    programs::changed(tx, actor, format!("had all agents run on {name}")).await
}

/// Those that run as any.
pub async fn users(db: &Db) -> Result<Vec<Agent>> {
    Ok(super::within(&Reach::All).filter(Column::ProgramId.is_not_null()).all(db).await?)
}

pub(crate) async fn forget(tx: &Tx, program: ProgramId) -> Result<()> {
    run_on(None).filter(Column::ProgramId.eq(program)).exec(tx.db()).await?;
    Ok(())
}

fn run_on(program: Option<ProgramId>) -> UpdateMany<Entity> {
    Entity::update_many().col_expr(Column::ProgramId, program.map(|id| id.0).into())
}
