use sea_orm::entity::prelude::*;

use super::Provider;
use crate::ModelId;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "models")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ModelId,
    pub provider: Provider,
    pub name: String,
    pub base_url: String,
    pub sealed_key: Option<String>,
    pub context_window: Option<i64>,
    pub is_default: bool,
    pub fallback_position: Option<i64>,
}
crate::store::entity!();
