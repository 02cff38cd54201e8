use sea_orm::entity::prelude::*;

use super::Provider;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "models")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub provider: Provider,
    pub name: String,
    pub base_url: String,
    pub sealed_key: Option<String>,
}
crate::store::entity!();
