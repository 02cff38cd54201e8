use sea_orm::entity::prelude::*;

use crate::{PersonId, Standing};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "people")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: PersonId,
    /// In lower case. It is never given to another, since history names people by it.
    pub username: String,
    pub(super) name: Option<String>,
    /// Only for crediting them in commits. Muster sends no mail.
    pub email: Option<String>,
    pub(super) password_hash: String,
    pub standing: Standing,
    /// The row stays, for what they have done.
    pub(super) removed: bool,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();

impl Model {
    /// What they have chosen to be called, or else their username.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.username)
    }
}
