use sea_orm::{DeriveActiveEnum, EnumIter};
use serde::{Deserialize, Serialize};

use super::Status;
use crate::agents::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, Serialize, Deserialize, strum::Display)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    /// Its agent writes a plan, and can change nothing yet.
    Plan,
    /// The second half of a pipeline's plan stage: a person or the lead decides.
    #[strum(to_string = "plan approval")]
    PlanApproval,
    Code,
    Checks,
    Review,
    Test,
    Security,
    Approval,
    Merge,
    #[strum(to_string = "pull request")]
    PullRequest,
}

impl Stage {
    /// Whether the task's own agent is the one at work.
    pub fn is_work(self) -> bool {
        matches!(self, Self::Plan | Self::Code)
    }

    /// The roles that can judge work in this stage, the usual one first.
    pub fn judges(self) -> &'static [Role] {
        match self {
            Self::PlanApproval => &[Role::Lead],
            Self::Review => &[Role::Reviewer],
            // A tester's own task needs someone else who can run tests.
            Self::Test => &[Role::Tester, Role::Coder],
            Self::Security => &[Role::Security],
            _ => &[],
        }
    }

    /// The status of a task that is moving through this stage.
    pub fn status(self) -> Status {
        if self.is_work() { Status::InProgress } else { Status::Review }
    }

    /// The status of a task that waits for a worker in this stage.
    pub(crate) fn queued_status(self) -> Status {
        if self.is_work() { Status::Assigned } else { Status::Review }
    }

    /// Where work goes back to from here. No way back gets around a plan that has yet to be accepted.
    pub(crate) fn back(self) -> Self {
        if matches!(self, Self::Plan | Self::PlanApproval) { Self::Plan } else { Self::Code }
    }
}
