mod mutation;
mod version;
mod view;

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::artifacts::{self, ArtifactFilter, versions};
use muster_domain::{ArtifactId, PageRequest, Result, TaskId, WorkspaceId};
pub(crate) use mutation::ArtifactMutation;
pub(crate) use version::ArtifactVersion;

use crate::batch::{Batched, Loader};
use crate::context::{Call, sought};
use crate::limits;
use crate::page::Connection;
use crate::tasks::Task;
use crate::workspaces::Workspace;

#[derive(Default)]
pub(crate) struct ArtifactQuery;

#[Object]
impl ArtifactQuery {
    async fn artifact(&self, ctx: &Context<'_>, id: ID) -> Result<Option<Artifact>> {
        Ok(artifacts::find(ctx.db(), ctx.actor()?, sought(&id, ArtifactId)).await?.map(Into::into))
    }

    /// Newest first.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    #[allow(clippy::too_many_arguments, reason = "they are the field's")]
    async fn artifacts(
        &self,
        ctx: &Context<'_>,
        workspace_id: Option<ID>,
        task_id: Option<ID>,
        kind: Option<ArtifactKind>,
        tag: Option<String>,
        #[graphql(desc = "A username or an agent's name.")] owner: Option<String>,
        #[graphql(desc = "For the whole path. `*` stands for any run of characters, and `?` for one.")] pattern: Option<
            String,
        >,
        #[graphql(desc = "Words that all occur in the path, the tags, the metadata or the newest text.")]
        search: Option<String>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Artifact>> {
        let (workspace, task) =
            (workspace_id.map(|id| sought(&id, WorkspaceId)), task_id.map(|id| sought(&id, TaskId)));
        let filter = ArtifactFilter { workspace, task, kind: kind.map(Into::into), tag, owner, pattern, search };
        let page = artifacts::list(ctx.db(), ctx.actor()?, &filter, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |artifacts| Batched::all(artifacts).map(Artifact)))
    }
}

pub(crate) struct Artifact(Batched<artifacts::Artifact, Loaders>);

#[derive(Default)]
struct Loaders {
    workspace: Loader<WorkspaceId, Workspace>,
    task: Loader<TaskId, Task>,
}

#[Object]
impl Artifact {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn workspace(&self, ctx: &Context<'_>) -> Result<&Workspace> {
        let load = || Workspace::by_ids(ctx.db(), self.0.keys(|artifact| [artifact.workspace_id]));
        self.0.loaders().workspace.one(self.0.workspace_id, load).await
    }

    async fn task(&self, ctx: &Context<'_>) -> Result<Option<&Task>> {
        let Some(id) = self.0.task_id else { return Ok(None) };
        self.0.loaders().task.optional(id, || Task::by_ids(ctx.db(), self.0.keys(|artifact| artifact.task_id))).await
    }

    /// Such as `reports/q1.csv`. Unique in its workspace.
    async fn path(&self) -> &str {
        &self.0.path
    }

    /// The number of its newest version, which `kind`, `size`, `preview` and `url` are about.
    async fn version(&self) -> i32 {
        self.0.version
    }

    async fn kind(&self) -> ArtifactKind {
        self.0.kind.into()
    }

    /// In bytes.
    async fn size(&self) -> i32 {
        self.0.size
    }

    /// The first few lines of a text.
    async fn preview(&self) -> &str {
        &self.0.preview
    }

    async fn url(&self) -> String {
        version::url(self.0.id, self.0.version)
    }

    /// The username or the agent's name of whoever saved it first.
    async fn owner(&self) -> &str {
        &self.0.owner
    }

    async fn tags(&self) -> &[String] {
        &self.0.tags
    }

    async fn metadata(&self) -> Vec<Metadatum> {
        self.0.metadata.iter().cloned().map(|(name, value)| Metadatum { name, value }).collect()
    }

    async fn may_remove(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(artifacts::may_remove(ctx.actor()?, &self.0))
    }

    /// For `updateArtifact`.
    async fn revision(&self) -> String {
        artifacts::Artifact::revision(&self.0).to_string()
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }

    async fn updated_at(&self) -> DateTime<Utc> {
        self.0.updated_at
    }

    /// Newest first.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    async fn versions(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<ArtifactVersion>> {
        let page = versions::list(ctx.db(), self.0.id, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |versions| versions.into_iter().map(|version| ArtifactVersion::new(&self.0, version))))
    }

    /// One version, by default the newest.
    async fn at(&self, ctx: &Context<'_>, version: Option<i32>) -> Result<Option<ArtifactVersion>> {
        let found = versions::find(ctx.db(), self.0.id, version.unwrap_or(self.0.version)).await?;
        Ok(found.map(|version| ArtifactVersion::new(&self.0, version)))
    }
}

impl From<artifacts::Artifact> for Artifact {
    fn from(record: artifacts::Artifact) -> Self {
        Self(Batched::alone(record))
    }
}

#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "MetadatumInput")]
struct Metadatum {
    name: String,
    value: String,
}

/// By the ending of its path.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "artifacts::Kind")]
enum ArtifactKind {
    /// HTML too.
    Code,
    Markdown,
    Json,
    Csv,
    /// SVG too.
    Image,
    Text,
    Binary,
}
