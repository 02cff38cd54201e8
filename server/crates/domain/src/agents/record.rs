use sea_orm::entity::prelude::*;

use super::Role;
use crate::{AgentId, ModelId, ProgramId, Revision};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "agents")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: AgentId,
    pub name: String,
    /// How it works: the built-in role that its own is, or is based on.
    pub role: Role,
    pub role_name: String,
    /// What it is good at, for whoever hands out work.
    pub capabilities: crate::Json<Vec<String>>,
    /// Added to its role's prompt.
    pub instructions: String,
    /// It is given no new work.
    pub offline: bool,
    /// Without one, it uses its role's.
    pub model_id: Option<ModelId>,
    /// With one, that does its work, and no model is called.
    pub program_id: Option<ProgramId>,
}
crate::store::entity!();

impl Model {
    pub fn revision(&self) -> Revision {
        Revision::of((&self.name, &*self.capabilities, &self.instructions, self.offline))
    }
}
