use sea_orm::entity::prelude::*;

use super::Stage;
use crate::{AgentId, ConversationId, PersonId, Revision, TaskId, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "tasks")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: TaskId,
    pub workspace_id: WorkspaceId,
    /// Whom its runs serve, and who is credited in its commit.
    pub owner_id: PersonId,
    /// Whoever has created, owned or rewritten it or the task whose plan it is a part of, or has had an outside agent
    /// work on it. None of them is a second person.
    pub requesters: crate::Json<Vec<PersonId>>,
    /// The conversation that asked for it, and that hears how it goes.
    pub origin_id: Option<ConversationId>,
    /// Its assignee.
    pub agent_id: Option<AgentId>,
    /// The agent that created it, and hears how it goes. Without one, its owner is its reporter.
    pub reporter_id: Option<AgentId>,
    /// The message that it, or its agent's latest step, came of.
    pub(crate) cause: crate::Json<Option<crate::messages::Cause>>,
    pub title: String,
    pub description: String,
    pub priority: Priority,
    /// Paths or globs that no other task may own at the same time.
    pub files: crate::Json<Vec<String>>,
    /// Those that it was kept from writing, since another task held them.
    pub refused_files: crate::Json<Vec<String>>,
    /// In lower case.
    pub labels: crate::Json<Vec<String>>,
    pub parent_id: Option<TaskId>,
    /// The merged task whose change it takes back.
    pub reverts_id: Option<TaskId>,
    /// A branch whose change it takes up.
    pub start_branch: Option<String>,
    /// The number of a pull request whose change it takes up.
    pub start_pull_request: Option<i64>,
    /// Its files as it took them up.
    pub start_commit: Option<String>,
    /// Where its subtasks land, so that their work reaches the target together.
    pub feature_branch: Option<String>,
    /// Its target is the feature branch of a task above it.
    pub into_feature_branch: bool,
    /// The server submits the change that it takes up. Its agent comes in only if that is sent back.
    pub unattended: bool,
    /// The accepted plan that it follows.
    pub plan: Option<String>,
    pub status: Status,
    /// Blocked because a person said so.
    pub paused: bool,
    /// Blocked by a cap.
    pub over_budget: bool,
    /// The cap that last refused one of its calls.
    pub(crate) capped_by: crate::Json<Option<crate::money::Account>>,
    /// What people have told its agent since it was created. Every later run gets it with the description.
    pub instructions: String,
    pub stage: Stage,
    /// Why it waits, is blocked or ended as it did.
    pub status_reason: Option<String>,
    /// What is happening right now.
    pub activity: Option<String>,
    pub activity_since: Option<DateTimeUtc>,
    /// The target branch. If nobody names one, it is the workspace's when work begins.
    pub branch: Option<String>,
    /// The commit of the target branch that its work is on top of.
    pub base_commit: Option<String>,
    /// Its files as of the last recorded step.
    pub work_commit: Option<String>,
    /// What its agent has yet to be told.
    pub feedback: Option<String>,
    /// How often it has been edited.
    pub(crate) edits: i32,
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

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    EnumIter,
    DeriveActiveEnum,
    strum::Display,
    strum::EnumString,
)]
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

    pub fn revision(&self) -> Revision {
        Revision::of((self.id, self.edits, self.owner_id))
    }

    /// What it asks for, with all that people have added since.
    pub fn request(&self) -> String {
        let parts = [&self.title, &self.description, &self.instructions].map(String::as_str);
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    /// Whether its own work is under way, so that it no longer waits for other tasks.
    pub(crate) fn has_begun(&self) -> bool {
        let taken_up = self.feature_branch.is_some() && self.start_branch == self.feature_branch;
        let moving = matches!(self.status, Status::Assigned | Status::InProgress | Status::Review);
        taken_up || moving || (self.agent_id.is_some() && self.base_commit.is_some())
    }

    pub(crate) fn requesters_with(&self, person: PersonId) -> crate::Json<Vec<PersonId>> {
        crate::Json(self.requesters.iter().copied().filter(|&other| other != person).chain([person]).collect())
    }

    /// What search finds it by.
    pub(super) fn words(&self) -> impl Iterator<Item = &String> {
        [&self.title].into_iter().chain(self.labels.iter()).chain([&self.description])
    }

    /// The name for a branch of its own.
    pub fn branch_name(&self) -> String {
        const TITLE_CHARS: usize = 40;
        let words: String = slug::slugify(&self.title).chars().take(TITLE_CHARS).collect();
        format!("muster/{}-{words}", self.id).trim_end_matches('-').into()
    }

    /// Why it waits, or else what it is doing.
    pub fn news(&self) -> Option<&str> {
        self.status_reason.as_deref().or(self.activity.as_deref())
    }
}

impl Status {
    /// Started, and not ended.
    pub const UNDER_WAY: [Self; 4] = [Self::Assigned, Self::InProgress, Self::Review, Self::Blocked];

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }
}
