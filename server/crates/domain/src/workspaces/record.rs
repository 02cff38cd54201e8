use sea_orm::entity::prelude::*;

use super::{CommitStyle, Pipeline};
use crate::{Json, WorkspaceId};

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
