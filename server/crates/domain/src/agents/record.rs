use sea_orm::entity::prelude::*;

use super::Role;
use crate::{AgentId, ModelId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "agents")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: AgentId,
    pub name: String,
    pub role: Role,
    /// Without one, it uses its role's.
    pub model_id: Option<ModelId>,
}
crate::store::entity!();
