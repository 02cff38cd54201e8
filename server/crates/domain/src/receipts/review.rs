use sea_orm::entity::prelude::*;

use crate::tasks::Stage;
use crate::{AgentId, ReceiptId, ReviewId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "reviews")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ReviewId,
    pub receipt_id: ReceiptId,
    pub agent_id: AgentId,
    pub stage: Stage,
    pub verdict: Verdict,
    pub summary: String,
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    RequestChanges,
}
