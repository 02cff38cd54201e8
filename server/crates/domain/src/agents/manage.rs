//! Adding and changing agents.

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter};

use super::record::{ActiveModel, Column, Entity};
use super::{Agent, roles};
use crate::events::{self, About, SERVER};
use crate::input::{self, Field, if_given, within_limit};
use crate::{Actor, AgentId, Db, Error, Json, ModelId, Result, Right, Tx, models, people};

const NAME: Field = Field { name: "name", label: "agent's name", max_chars: 60 };
const CAPABILITY: Field = Field { name: "capabilities", label: "capability", max_chars: 50 };
const INSTRUCTIONS: Field = Field { name: "instructions", label: "text of the instructions", max_chars: 20_000 };
const MAX_AGENTS: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct NewAgent {
    pub name: String,
    pub role: String,
    pub model: Option<ModelId>,
    pub capabilities: Vec<String>,
    pub instructions: String,
}

/// `None` leaves a field as it is. Runs that have begun keep the instructions that they began with.
#[derive(Clone, Debug, Default)]
pub struct AgentChanges {
    pub name: Option<String>,
    pub capabilities: Option<Vec<String>>,
    pub instructions: Option<String>,
    /// It finishes the tasks that it has.
    pub offline: Option<bool>,
    pub revision: Option<String>,
}

/// A second agent of a role takes over the work that the first fails at.
pub async fn create(tx: &Tx, actor: &Actor, new: NewAgent) -> Result<Agent> {
    actor.require(Right::Administer)?;
    let (name, role) = (NAME.line(&new.name)?, roles::named(tx, &new.role).await?);
    if !role.based_on.takes_tasks() {
        return Err(Error::invalid("role", "There is only one concierge."));
    }
    refuse_taken_name(tx, NAME.name, &name, None).await?;
    within_limit("agents", Entity::find().count(tx.db()).await? as usize + 1, MAX_AGENTS)?;
    if let Some(id) = new.model {
        models::stored(tx, id).await?;
    }
    let row = ActiveModel {
        id: NotSet,
        name: Set(name),
        role: Set(role.based_on),
        role_name: Set(role.name),
        capabilities: Set(Json(input::tags(&CAPABILITY, &new.capabilities)?)),
        instructions: Set(INSTRUCTIONS.or_empty(&new.instructions)?),
        offline: Set(false),
        model_id: Set(new.model),
        program_id: Set(None),
    };
    let agent = row.insert(tx.db()).await?;
    let summary = format!("added the {} {}", agent.role_name, agent.name);
    events::record(tx, About::Everyone, "agent.created", actor, summary).await.map(|()| agent)
}

pub async fn update(tx: &Tx, actor: &Actor, id: AgentId, changes: AgentChanges) -> Result<Agent> {
    actor.require(Right::Administer)?;
    let old = named_by_id(tx, id).await?;
    old.revision().admit(changes.revision.as_deref(), &old.name)?;
    let name = NAME.line(changes.name.as_ref().unwrap_or(&old.name))?;
    refuse_taken_name(tx, NAME.name, &name, Some(id)).await?;
    if changes.offline == Some(true) && !old.role.takes_tasks() {
        return Err(Error::invalid("offline", "The concierge cannot be switched off. Freeze all agents instead."));
    }
    let row = ActiveModel {
        id: Set(id),
        name: Set(name),
        capabilities: if_given(changes.capabilities, |given| input::tags(&CAPABILITY, &given).map(Json))?,
        instructions: if_given(changes.instructions, |text| INSTRUCTIONS.or_empty(&text))?,
        offline: if_given(changes.offline, Ok)?,
        ..Default::default()
    };
    let agent = row.update(tx.db()).await?;
    let summary = match (old.offline, agent.offline) {
        _ if agent.name != old.name => format!("renamed {} to {}", old.name, agent.name),
        (false, true) => format!("switched {} off", agent.name),
        (true, false) => format!("switched {} on", agent.name),
        _ => format!("changed {}", agent.name),
    };
    events::record(tx, About::Everyone, "agent.updated", actor, summary).await.map(|()| agent)
}

/// With `None`, it goes back to its role's.
pub async fn set_model(tx: &Tx, actor: &Actor, id: AgentId, model: Option<ModelId>) -> Result<Agent> {
    actor.require(Right::Administer)?;
    let agent = named_by_id(tx, id).await?;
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
    roles::forget_model(tx, model).await
}

/// History names people, agents and the server alike by name alone, so none may pass for another.
pub(crate) async fn refuse_taken_name(db: &Db, field: &'static str, name: &str, own: Option<AgentId>) -> Result<()> {
    let others = Entity::find().filter(Column::Id.is_not_in(own)).all(db).await?;
    let mut taken = others.iter().map(|agent| agent.name.as_str()).chain([SERVER]);
    if taken.any(|taken| taken.to_lowercase() == name.to_lowercase()) || people::is_username(db, name).await? {
        return Err(Error::invalid(field, format!("The name {name} is taken.")));
    }
    Ok(())
}

async fn named_by_id(db: &Db, id: AgentId) -> Result<Agent> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::NotFound("There is no such agent.".into()))
}
