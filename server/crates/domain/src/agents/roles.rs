//! What a role is told and may use. Each built-in role has a definition that can be edited, and users add their own.

pub use record::Model as RoleDefinition;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::{NewAgent, Role};
use crate::events::{self, About};
use crate::input::{Field, if_given};
use crate::{Actor, Db, Error, Json, ModelId, Result, Revision, Right, Tx};

const NAME: Field = Field { name: "name", label: "role's name", max_chars: 40 };
const DESCRIPTION: Field = Field { name: "description", label: "description", max_chars: 500 };
const PROMPT: Field = Field { name: "prompt", label: "prompt", max_chars: 50_000 };

/// What the built-in roles come with.
#[async_trait::async_trait]
pub trait Handbook: Send + Sync {
    /// The one that holds unless it has been edited. The error is a sentence.
    async fn prompt(&self, role: Role) -> Result<String, String>;

    /// All that it is offered, in one stage or another.
    fn tools(&self, role: Role) -> Vec<RoleTool>;

    /// The SKILL.md with which Claude Code starts a standard team.
    fn skill(&self) -> String;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoleTool {
    pub name: &'static str,
    /// The work cannot be done without it.
    pub required: bool,
}

#[derive(Clone, Debug, Default)]
pub struct NewRole {
    pub name: String,
    pub based_on: String,
    pub description: String,
    pub prompt: String,
    pub withheld_tools: Vec<String>,
}

/// `None` leaves a field as it is. Runs that have begun keep what they began with.
#[derive(Clone, Debug, Default)]
pub struct RoleChanges {
    pub description: Option<String>,
    /// Blank goes back to the built-in one.
    pub prompt: Option<String>,
    pub withheld_tools: Option<Vec<String>>,
    pub revision: Option<String>,
}

/// Also creates its first agent, so that it can take a task at once.
pub async fn create(tx: &Tx, handbook: &dyn Handbook, actor: &Actor, new: NewRole) -> Result<RoleDefinition> {
    actor.require(Right::Administer)?;
    let (typed, based_on) = (NAME.line(&new.name)?, find(tx, &new.based_on).await?);
    let Some(based_on) =
        based_on.filter(|base| base.is_built_in()).map(|base| base.based_on).filter(|base| base.takes_tasks())
    else {
        return Err(Error::invalid("basedOn", "Base it on a built-in role other than the concierge."));
    };
    if find(tx, &typed).await?.is_some() {
        return Err(Error::invalid(NAME.name, format!("There is a role named {typed} already.")));
    }
    let row = ActiveModel {
        id: NotSet,
        name: Set(typed.to_lowercase()),
        based_on: Set(based_on),
        description: Set(DESCRIPTION.or_empty(&new.description)?),
        prompt: Set(Some(PROMPT.required(&new.prompt)?)),
        withheld_tools: Set(withheld(handbook, based_on, &new.withheld_tools)?),
        model_id: Set(None),
    };
    let role = row.insert(tx.db()).await?;
    events::record(tx, About::Everyone, "role.created", actor, format!("added the role {}", role.name)).await?;
    let name = typed.chars().take(1).flat_map(char::to_uppercase).chain(typed.chars().skip(1)).collect();
    super::create(tx, actor, NewAgent { name, role: role.name.clone(), ..NewAgent::default() }).await.map(|_| role)
}

pub async fn update(
    tx: &Tx,
    handbook: &dyn Handbook,
    actor: &Actor,
    name: &str,
    changes: RoleChanges,
) -> Result<RoleDefinition> {
    actor.require(Right::Administer)?;
    let old = named(tx, name).await?;
    old.revision().admit(changes.revision.as_deref(), "this role")?;
    let row = ActiveModel {
        id: Set(old.id),
        name: Set(old.name),
        description: if_given(changes.description, |text| DESCRIPTION.or_empty(&text))?,
        prompt: if_given(changes.prompt, |text| PROMPT.optional(Some(&text)))?,
        withheld_tools: if_given(changes.withheld_tools, |tools| withheld(handbook, old.based_on, &tools))?,
        ..Default::default()
    };
    let role = row.update(tx.db()).await?;
    events::record(tx, About::Everyone, "role.updated", actor, format!("changed the role {}", role.name)).await?;
    Ok(role)
}

/// The built-in ones first.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<RoleDefinition>> {
    actor.require(Right::View)?;
    Ok(Entity::find().order_by_asc(Column::Id).all(db).await?)
}

/// As a person or a model spelled it. The error lists those that there are.
pub async fn named(db: &Db, name: &str) -> Result<RoleDefinition> {
    if let Some(role) = find(db, name).await? {
        return Ok(role);
    }
    let roles = Entity::find().filter(Column::BasedOn.ne(Role::Concierge)).order_by_asc(Column::Id).all(db).await?;
    let names: Vec<_> = roles.into_iter().map(|role| role.name).collect();
    Err(Error::invalid("role", format!("There is no such role. Choose from {}.", names.join(", "))))
}

pub(super) async fn find(db: &Db, name: &str) -> Result<Option<RoleDefinition>> {
    Ok(Entity::find().filter(Column::Name.eq(name.trim().to_lowercase())).one(db).await?)
}

pub(crate) async fn set_model(tx: &Tx, role: &RoleDefinition, model: Option<ModelId>) -> Result<()> {
    ActiveModel { id: Set(role.id), model_id: Set(model), ..Default::default() }.update(tx.db()).await?;
    Ok(())
}

pub(super) async fn forget_model(tx: &Tx, model: ModelId) -> Result<()> {
    let unset = ActiveModel { model_id: Set(None), ..Default::default() };
    Entity::update_many().set(unset).filter(Column::ModelId.eq(model)).exec(tx.db()).await?;
    Ok(())
}

fn withheld(handbook: &dyn Handbook, role: Role, names: &[String]) -> Result<Json<Vec<String>>> {
    let optional: Vec<_> =
        handbook.tools(role).into_iter().filter(|tool| !tool.required).map(|tool| tool.name).collect();
    if let Some(other) = names.iter().find(|name| !optional.contains(&name.as_str())) {
        let fault = format!(
            "{:?} cannot be withheld. These can: {}.",
            crate::abridge(other, NAME.max_chars),
            optional.join(", ")
        );
        return Err(Error::invalid("withheldTools", fault));
    }
    Ok(Json(optional.into_iter().map(String::from).filter(|tool| names.contains(tool)).collect()))
}

impl RoleDefinition {
    pub fn is_built_in(&self) -> bool {
        self.name == self.based_on.to_string()
    }

    pub fn allows(&self, tool: &str) -> bool {
        self.withheld_tools.iter().all(|withheld| withheld != tool)
    }

    pub fn revision(&self) -> Revision {
        Revision::of((&self.description, &self.prompt, &*self.withheld_tools))
    }
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::agents::Role;
    use crate::{ModelId, RoleId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "roles")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: RoleId,
        /// In lower case. It never changes.
        pub name: String,
        pub based_on: Role,
        pub description: String,
        /// Without one, it has that of the built-in role.
        pub prompt: Option<String>,
        pub withheld_tools: crate::Json<Vec<String>>,
        /// Without one, it uses the default.
        pub model_id: Option<ModelId>,
    }
    crate::store::entity!();
}
