use sea_orm::entity::prelude::*;

use crate::ReceiptId;

/// One run of a check command by the server.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "checks")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub receipt_id: ReceiptId,
    pub command: String,
    pub commit: String,
    pub passed: bool,
    pub output: String,
    pub millis: i64,
}
crate::store::entity!();
