use sea_orm::entity::prelude::*;

use crate::{PersonId, Standing};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "people")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: PersonId,
    /// In lower case.
    pub username: String,
    pub(super) password_hash: String,
    pub standing: Standing,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();
