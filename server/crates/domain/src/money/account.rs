//! Whom and what a call counts towards.

use chrono::{DateTime, Datelike, Days, Months, NaiveTime, Utc};
use sea_orm::{DeriveActiveEnum, EnumIter};
use serde::{Deserialize, Serialize};

use crate::{AgentId, PersonId, TaskId, WorkspaceId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, DeriveActiveEnum, Serialize, Deserialize)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Scope {
    Task,
    Agent,
    Person,
    Workspace,
    Everything,
    /// Tallied, but never capped.
    Model,
}

/// Days and months are those of UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, DeriveActiveEnum, Serialize, Deserialize)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Period {
    /// The whole life of a task. Only tasks have it, and they have no other.
    Total,
    Day,
    Month,
}

/// On whose account a run's calls go. The concierge's have no task and no workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Payer {
    pub task: Option<TaskId>,
    pub workspace: Option<WorkspaceId>,
    pub person: PersonId,
    pub agent: AgentId,
    /// For a teammate, the agent that it descends from, so that spawning adds to no budget.
    pub sponsor: Option<AgentId>,
}

/// Something that can have a cap. The subject is an id, and 0 for `Everything`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub scope: Scope,
    pub subject: i64,
    pub period: Period,
}

/// Names one tally: its scope, the day or month, and its subject.
pub(super) type Key = (Scope, String, String);

impl Payer {
    pub(super) fn accounts(self) -> impl Iterator<Item = Account> {
        let subjects = [
            (Scope::Task, self.task.map(|id| id.0)),
            (Scope::Agent, Some(self.agent.0)),
            (Scope::Agent, self.sponsor.map(|id| id.0)),
            (Scope::Person, Some(self.person.0)),
            (Scope::Workspace, self.workspace.map(|id| id.0)),
            (Scope::Everything, Some(0)),
        ];
        subjects
            .into_iter()
            .filter_map(|(scope, subject)| Some((scope, subject?)))
            .flat_map(|(scope, subject)| scope.periods().iter().map(move |&period| Account { scope, subject, period }))
    }
}

impl Account {
    pub(super) fn key(self, at: DateTime<Utc>) -> Key {
        (self.scope, self.period.span(at), self.subject.to_string())
    }
}

impl Scope {
    pub(super) fn periods(self) -> &'static [Period] {
        match self {
            Self::Task => &[Period::Total],
            Self::Model => &[],
            _ => &[Period::Day, Period::Month],
        }
    }
}

impl Period {
    /// Such as `2027-01-02` or `2027-01`.
    pub(super) fn span(self, at: DateTime<Utc>) -> String {
        match self {
            Self::Total => String::new(),
            Self::Day => at.date_naive().to_string(),
            Self::Month => format!("{}-{:02}", at.year(), at.month()),
        }
    }

    pub(super) fn next_begins(self, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let day = match self {
            Self::Total => None,
            Self::Day => now.date_naive().checked_add_days(Days::new(1)),
            Self::Month => now.date_naive().with_day(1)?.checked_add_months(Months::new(1)),
        };
        Some(day?.and_time(NaiveTime::MIN).and_utc())
    }
}
