use sea_orm::entity::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{AgentId, ReceiptId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "reviews")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub receipt_id: ReceiptId,
    pub agent_id: AgentId,
    pub verdict: Verdict,
    pub summary: String,
    pub comments: crate::Json<Vec<ReviewComment>>,
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    RequestChanges,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewComment {
    pub path: Option<String>,
    pub line: Option<u32>,
    pub text: String,
}
