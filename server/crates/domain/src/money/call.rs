use chrono::{DateTime, Utc};
use sea_orm::entity::prelude::*;

use super::account::Key;
use super::{Dollars, Payer, Period, Scope, Spend};
use crate::{AgentId, PersonId, RunId, TaskId, WorkspaceId};

/// One request to a model. While it is open, its tokens and cost are the most that it could come to.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "calls")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub run_id: RunId,
    /// When it began, in microseconds since 1970.
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub task_id: Option<TaskId>,
    pub workspace_id: Option<WorkspaceId>,
    pub person_id: PersonId,
    pub agent_id: AgentId,
    pub(super) sponsor_id: Option<AgentId>,
    pub model: String,
    pub state: CallState,
    /// Those that were not cached.
    pub input_tokens: i64,
    pub cache_read_tokens: i64,
    pub cache_write_tokens: i64,
    pub output_tokens: i64,
    /// `None` if the model has no price.
    #[sea_orm(column_name = "micros")]
    pub cost: Option<Dollars>,
    /// While it is open, the lease that it is made under. Once that is gone, it was cut off.
    pub(super) job_id: Option<i64>,
    pub(super) job_claim: i32,
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum CallState {
    Open,
    /// By the server's own count.
    Counted,
    /// The server gave no count.
    Estimated,
    /// Nobody knows what it cost, so it is charged its reservation.
    CutOff,
    /// The server took on no work, so it is free.
    Refused,
}

impl Model {
    pub fn began(&self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.id).unwrap_or_default()
    }

    pub fn spend(&self) -> Spend {
        let tokens = self.input_tokens + self.cache_read_tokens + self.cache_write_tokens + self.output_tokens;
        Spend {
            cost: self.cost.unwrap_or_default(),
            unpriced_tokens: if self.cost.is_none() { tokens } else { 0 },
            tokens,
            cache_read_tokens: self.cache_read_tokens,
            calls: (self.state != CallState::Refused).into(),
        }
    }

    /// Its tallies: those of the day on which it began, also if it ends after midnight.
    pub(super) fn keys(&self) -> impl Iterator<Item = Key> {
        let payer = Payer {
            task: self.task_id,
            workspace: self.workspace_id,
            person: self.person_id,
            agent: self.agent_id,
            sponsor: self.sponsor_id,
        };
        let began = self.began();
        payer.accounts().map(move |account| account.key(began)).chain([(
            Scope::Model,
            Period::Month.span(began),
            self.model.clone(),
        )])
    }
}
