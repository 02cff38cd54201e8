use sea_orm::entity::prelude::*;

use super::{CommitStyle, Pipeline};
use crate::{Error, Json, Result, Revision, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "workspaces")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: WorkspaceId,
    /// Never changes, so links keep working.
    pub slug: String,
    pub name: String,
    pub description: String,
    /// Safe to show: without the credentials that it may have been given with.
    pub repo_url: Option<String>,
    /// The whole URL, if it held credentials.
    pub(super) sealed_repo_url: Option<String>,
    /// A token or an SSH key for the repository.
    pub(super) sealed_credential: Option<String>,
    /// Without one, work lands on the repository's default branch.
    pub target_branch: Option<String>,
    /// `owner/name`, if the repository is on GitHub.
    pub github_repo: Option<String>,
    pub pipeline: Json<Pipeline>,
    pub commit_style: Json<CommitStyle>,
    pub state: WorkspaceState,
    /// Whoever has created, owned or rewritten a task may not approve it, and no change is too low-risk to need an approval.
    pub second_person: bool,
    /// Fetches dependencies. It alone has the network without asking.
    pub setup_command: Option<String>,
    pub check_command: Option<String>,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, strum::Display)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WorkspaceState {
    Active,
    /// Its tasks wait.
    Paused,
    /// Its tasks wait, and it takes no new ones.
    Archived,
}

impl Model {
    /// Of all that [`update`](super::update) can change.
    pub fn revision(&self) -> Revision {
        let repository = (&self.repo_url, &self.sealed_credential, &self.target_branch, &self.github_repo);
        Revision::of((
            &self.name,
            &self.description,
            repository,
            &self.setup_command,
            &self.check_command,
            self.second_person,
        ))
    }

    pub fn pipeline_revision(&self) -> Revision {
        Revision::of(&*self.pipeline)
    }

    pub fn commit_style_revision(&self) -> Revision {
        Revision::of(&*self.commit_style)
    }

    pub(crate) fn refuse_if_archived(&self) -> Result<()> {
        if self.state == WorkspaceState::Archived {
            return Err(Error::Conflict(format!("The workspace {} is archived, and takes nothing new.", self.name)));
        }
        Ok(())
    }
}
