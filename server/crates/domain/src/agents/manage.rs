//! Adding agents, and giving them models.

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter};

use super::record::{ActiveModel, Column, Entity};
use super::{Agent, Role};
use crate::events::{self, About, SERVER};
use crate::input::Field;
use crate::{Actor, AgentId, Error, ModelId, Result, Right, Tx, models};

const NAME: Field = Field { name: "name", label: "agent's name", max_chars: 60 };
const MAX_AGENTS: usize = 500;

/// A second agent of a role takes over the work that the first fails at.
pub async fn create(tx: &Tx, actor: &Actor, name: &str, role: &str, model: Option<ModelId>) -> Result<Agent> {
    actor.require(Right::Administer)?;
    let (name, role) = (NAME.line(name)?, Role::named(role)?);
    if !role.takes_tasks() {
        return Err(Error::invalid("role", "There is only one concierge."));
    }
    let all = Entity::find().all(tx.db()).await?;
    if all
        .iter()
        .map(|agent| agent.name.as_str())
        .chain([SERVER])
        .any(|taken| taken.to_lowercase() == name.to_lowercase())
    {
        return Err(Error::invalid("name", format!("The name {name} is taken.")));
    }
    if all.len() >= MAX_AGENTS {
        return Err(Error::Limit { field: "name", message: format!("There can be at most {MAX_AGENTS} agents.") });
    }
    if let Some(id) = model {
        models::stored(tx, id).await?;
    }
    let agent =
        ActiveModel { id: NotSet, name: Set(name), role: Set(role), model_id: Set(model) }.insert(tx.db()).await?;
    events::record(tx, About::Everyone, "agent.created", actor.name(), format!("added the {role} {}", agent.name))
        .await?;
    Ok(agent)
}

/// With `None`, it goes back to its role's.
pub async fn set_model(tx: &Tx, actor: &Actor, id: AgentId, model: Option<ModelId>) -> Result<Agent> {
    actor.require(Right::Administer)?;
    let agent =
        Entity::find_by_id(id).one(tx.db()).await?.ok_or_else(|| Error::NotFound("There is no such agent.".into()))?;
    let name = match model {
        Some(id) => format!("the model {}", models::stored(tx, id).await?.name),
        None => "its role's model".into(),
    };
    models::changed(tx, actor, format!("gave {} {name}", agent.name)).await?;
    Ok(ActiveModel { id: Set(id), model_id: Set(model), ..Default::default() }.update(tx.db()).await?)
}

pub(crate) async fn forget_model(tx: &Tx, model: ModelId) -> Result<()> {
    let unset = ActiveModel { model_id: Set(None), ..Default::default() };
    Entity::update_many().set(unset).filter(Column::ModelId.eq(model)).exec(tx.db()).await?;
    Ok(())
}
