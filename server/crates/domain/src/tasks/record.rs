use sea_orm::entity::prelude::*;

use crate::{AgentId, ConversationId, PersonId, TaskId, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "tasks")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: TaskId,
    pub workspace_id: WorkspaceId,
    pub owner_id: PersonId,
    /// The conversation that asked for it, and that hears how it goes.
    pub origin_id: Option<ConversationId>,
    pub agent_id: Option<AgentId>,
    pub title: String,
    /// The title in lower case, which SQLite cannot work out for other scripts.
    pub(super) folded_title: String,
    pub description: String,
    pub priority: Priority,
    /// Paths or globs that no other task may own at the same time.
    pub files: crate::Json<Vec<String>>,
    pub depends_on: crate::Json<Vec<TaskId>>,
    pub status: Status,
    /// Blocked because a person said so.
    pub paused: bool,
    /// Blocked by a cap.
    pub over_budget: bool,
    /// What people have told its agent since it was created. Every later run gets it with the description.
    pub instructions: String,
    pub stage: Stage,
    /// Why it waits, is blocked or ended as it did.
    pub status_reason: Option<String>,
    /// What is happening right now.
    pub activity: Option<String>,
    pub activity_since: Option<DateTimeUtc>,
    /// The target branch, fixed when work begins.
    pub branch: Option<String>,
    /// The commit of the target branch that its work is on top of.
    pub base_commit: Option<String>,
    /// Its files as of the last recorded step.
    pub work_commit: Option<String>,
    /// What its agent has yet to be told.
    pub feedback: Option<String>,
    /// How often its work was sent back since a person last had a say.
    pub reworks: i32,
    /// Those that it was taken from since then.
    pub failed_agents: crate::Json<Vec<AgentId>>,
    /// Its agent's closing words, when there was nothing to merge.
    pub answer: Option<String>,
    pub created_at: DateTimeUtc,
    pub updated_at: DateTimeUtc,
}
crate::store::entity!();

/// In board order.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    EnumIter,
    DeriveActiveEnum,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Status {
    Pending,
    Assigned,
    InProgress,
    Review,
    Blocked,
    Completed,
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, strum::Display)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    Code,
    Checks,
    Review,
    Approval,
    Merge,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumIter, DeriveActiveEnum, strum::Display, strum::EnumString)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Priority {
    Low,
    #[default]
    Medium,
    High,
    Urgent,
}

impl Model {
    /// Such as "#4 Fix the cart".
    pub fn label(&self) -> String {
        format!("#{} {}", self.id, self.title)
    }

    /// Why it waits, or else what it is doing.
    pub fn news(&self) -> Option<&str> {
        self.status_reason.as_deref().or(self.activity.as_deref())
    }
}

impl Status {
    /// Started, and not ended.
    pub(crate) const UNDER_WAY: [Self; 4] = [Self::Assigned, Self::InProgress, Self::Review, Self::Blocked];

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }
}

impl Stage {
    /// The status of a task that waits for a worker in this stage.
    pub(crate) fn queued_status(self) -> Status {
        if self == Self::Code { Status::Assigned } else { Status::Review }
    }

    /// The status of a task that is moving through this stage.
    pub fn status(self) -> Status {
        if self == Self::Code { Status::InProgress } else { Status::Review }
    }
}
