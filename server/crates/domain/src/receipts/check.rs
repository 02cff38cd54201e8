use sea_orm::entity::prelude::*;

use crate::ReceiptId;

/// One run of a check command by the server.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "checks")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub receipt_id: ReceiptId,
    pub name: String,
    pub command: String,
    pub commit: String,
    pub outcome: CheckOutcome,
    pub output: String,
    pub millis: i64,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, strum::Display)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum CheckOutcome {
    #[strum(to_string = "passed")]
    Passed,
    /// It failed, and then passed on the same commit. The output is that of the failure.
    #[strum(to_string = "passed only when it was run again, so it is flaky")]
    Flaky,
    #[strum(to_string = "failed")]
    Failed,
    /// It fails without the change too.
    #[strum(to_string = "failed, as it does on the target branch")]
    FailedOnTarget,
}

impl CheckOutcome {
    pub fn lets_through(self) -> bool {
        matches!(self, Self::Passed | Self::Flaky)
    }
}
