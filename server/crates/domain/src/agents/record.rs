use sea_orm::entity::prelude::*;

use super::Role;
use crate::AgentId;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "agents")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: AgentId,
    pub name: String,
    pub role: Role,
}
crate::store::entity!();
