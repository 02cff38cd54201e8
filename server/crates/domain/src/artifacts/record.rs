use sea_orm::entity::prelude::*;

use super::Kind;
use crate::{ArtifactId, PersonId, Revision, TaskId, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "artifacts")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ArtifactId,
    pub workspace_id: WorkspaceId,
    pub task_id: Option<TaskId>,
    /// Unique in its workspace.
    pub path: String,
    /// The username or the agent's name of whoever saved it first.
    pub owner: String,
    /// That person, or the one whom that agent served.
    pub(super) owner_id: PersonId,
    /// In lower case.
    pub tags: crate::Json<Vec<String>>,
    /// Names with their values.
    pub metadata: crate::Json<Vec<(String, String)>>,
    /// The number of its newest version, which the next three describe.
    pub version: i32,
    pub kind: Kind,
    pub size: i32,
    /// The first few lines of a text.
    pub preview: String,
    pub created_at: DateTimeUtc,
    pub updated_at: DateTimeUtc,
}
crate::store::entity!();

impl Model {
    /// Of its tags and metadata.
    pub fn revision(&self) -> Revision {
        Revision::of((&*self.tags, &*self.metadata))
    }

    /// The last part of its path.
    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}
