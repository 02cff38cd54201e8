//! Adding and changing agents.

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter};

use super::record::{ActiveModel, Column, Entity};
use super::{Agent, roles};
use crate::events::{self, About, SERVER};
use crate::input::{self, Field, if_given, within_limit};
use crate::{Actor, AgentId, Db, Error, Json, ModelId, Reach, Result, Right, TaskId, Tx, WorkspaceId, models, people};

pub(super) const NAME: Field = Field { name: "name", label: "agent's name", max_chars: 60 };
pub(super) const CAPABILITY: Field = Field { name: "capabilities", label: "capability", max_chars: 50 };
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
    let agent = new.row(tx, None).await?.insert(tx.db()).await?;
    let summary = format!("added the {} {}", agent.role_name, agent.name);
    events::record(tx, About::Everyone, "agent.created", actor, summary).await.map(|()| agent)
}

impl NewAgent {
    /// Refuses all that is wrong with it, and writes nothing.
    pub(super) async fn row(self, db: &Db, workspace: Option<WorkspaceId>) -> Result<ActiveModel> {
        let (name, role) = (NAME.line(&self.name)?, roles::named(db, &self.role).await?);
        if !role.based_on.takes_tasks() {
            return Err(Error::invalid("role", "There is only one concierge."));
        }
        refuse_name(db, &name, workspace, None).await?;
        let home = workspace.map_or_else(|| Column::WorkspaceId.is_null(), |id| Column::WorkspaceId.eq(id));
        let others = Entity::find().filter(home).filter(Column::Gone.eq(false)).count(db).await?;
        within_limit("agents", others as usize + 1, MAX_AGENTS)?;
        if let Some(id) = self.model {
            models::stored(db, id).await?;
        }
        Ok(ActiveModel {
            spelling: Set(name.to_lowercase()),
            name: Set(name),
            role: Set(role.based_on),
            role_name: Set(role.name),
            capabilities: Set(Json(input::tags(&CAPABILITY, &self.capabilities)?)),
            instructions: Set(INSTRUCTIONS.or_empty(&self.instructions)?),
            offline: Set(false),
            workspace_id: Set(workspace),
            model_id: Set(self.model),
            ..Default::default()
        })
    }
}

pub async fn update(tx: &Tx, actor: &Actor, id: AgentId, changes: AgentChanges) -> Result<Agent> {
    actor.require(Right::Administer)?;
    let old = super::seen_by(tx, actor, id).await?;
    old.revision().admit(changes.revision.as_deref(), &old.name)?;
    let name = NAME.line(changes.name.as_ref().unwrap_or(&old.name))?;
    refuse_name(tx, &name, old.workspace_id, Some(id)).await?;
    if changes.offline == Some(true) && !old.role.takes_tasks() {
        return Err(Error::invalid("offline", "The concierge cannot be switched off. Freeze all agents instead."));
    }
    let row = ActiveModel {
        id: Set(id),
        spelling: Set(name.to_lowercase()),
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
    let about = agent.workspace_id.map_or(About::Everyone, About::Workspace);
    events::record(tx, about, "agent.updated", actor, summary).await.map(|()| agent)
}

/// With `None`, it goes back to its role's.
pub async fn set_model(tx: &Tx, actor: &Actor, id: AgentId, model: Option<ModelId>) -> Result<Agent> {
    actor.require(Right::Administer)?;
    let agent = super::seen_by(tx, actor, id).await?;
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
pub(crate) async fn refuse_taken_name(db: &Db, field: &'static str, name: &str) -> Result<()> {
    if is_taken(db, name, None, None).await? { Err(taken(field, name)) } else { Ok(()) }
}

/// Two workspaces may each have an agent of one name, since neither sees the other's.
pub(super) async fn refuse_name(
    db: &Db,
    name: &str,
    workspace: Option<WorkspaceId>,
    own: Option<AgentId>,
) -> Result<()> {
    if name.starts_with(['@', '#']) || name.parse::<TaskId>().is_ok() {
        return Err(Error::invalid(NAME.name, "A name cannot be a number, or start with @ or #."));
    }
    if is_taken(db, name, workspace, own).await? { Err(taken(NAME.name, name)) } else { Ok(()) }
}

async fn is_taken(db: &Db, name: &str, workspace: Option<WorkspaceId>, own: Option<AgentId>) -> Result<bool> {
    let namesakes = super::within(&Reach::All.at(workspace)).filter(Column::Spelling.eq(name.to_lowercase()));
    Ok(name.eq_ignore_ascii_case(SERVER)
        || namesakes.filter(Column::Id.is_not_in(own)).one(db).await?.is_some()
        || people::is_username(db, name).await?)
}

fn taken(field: &'static str, name: &str) -> Error {
    Error::invalid(field, format!("The name {name} is taken."))
}
