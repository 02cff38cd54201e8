mod mutation;
mod pipeline;
mod sandbox;

use async_graphql::{Context, ID, Object, SimpleObject};
use muster_domain::pipeline::merge_queue;
use muster_domain::{Db, PageRequest, Result, WorkspaceId, tasks, workspaces};
pub(crate) use mutation::WorkspaceMutation;
use pipeline::{CommitStyle, Pipeline};
pub(crate) use pipeline::{PipelineMutation, PipelineQuery};
pub(crate) use sandbox::SandboxMutation;
use sandbox::{AllowedHost, Supply};

use crate::batch::{Batched, Loader};
use crate::context::{Call, sought};
use crate::page::Connection;
use crate::tasks::{BoardColumn, Task, TaskStatus};

#[derive(Default)]
pub(crate) struct WorkspaceQuery;

#[Object]
impl WorkspaceQuery {
    async fn workspace(&self, ctx: &Context<'_>, id: ID) -> Result<Option<Workspace>> {
        Ok(workspaces::find(ctx.db(), ctx.actor()?, sought(&id, WorkspaceId)).await?.map(Workspace::from))
    }

    async fn workspace_by_slug(&self, ctx: &Context<'_>, slug: String) -> Result<Option<Workspace>> {
        Ok(workspaces::find_by_slug(ctx.db(), ctx.actor()?, &slug).await?.map(Workspace::from))
    }

    /// By name.
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    async fn workspaces(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Workspace>> {
        let page = workspaces::list(ctx.db(), ctx.actor()?, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |workspaces| Batched::all(workspaces).map(Workspace)))
    }
}

pub(crate) struct Workspace(Batched<workspaces::Workspace, Loaders>);

#[derive(Default)]
struct Loaders {
    counts: Loader<WorkspaceId, Vec<(tasks::Status, i64)>>,
}

#[Object]
impl Workspace {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn slug(&self) -> &str {
        &self.0.slug
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    async fn description(&self) -> &str {
        &self.0.description
    }

    /// Without any password that it holds.
    async fn repo_url(&self) -> Option<&str> {
        self.0.repo_url.as_deref()
    }

    /// Whether a token or an SSH key is stored for the repository.
    async fn has_credential(&self) -> bool {
        self.0.has_credential()
    }

    /// Without one, work lands on the repository's default branch.
    async fn target_branch(&self) -> Option<&str> {
        self.0.target_branch.as_deref()
    }

    /// `owner/name`, if the repository is on GitHub.
    async fn github_repo(&self) -> Option<&str> {
        self.0.github_repo.as_deref()
    }

    async fn pipeline(&self) -> Pipeline {
        self.0.pipeline.0.clone().into()
    }

    async fn commit_style(&self) -> CommitStyle {
        self.0.commit_style.0.clone().into()
    }

    /// The tasks that wait to land in its repository, the next first.
    #[graphql(complexity = "crate::limits::list_cost(child_complexity)")]
    async fn merge_queue(&self, ctx: &Context<'_>) -> Result<Vec<Task>> {
        Ok(Task::all(merge_queue::of(ctx.db(), &self.0).await?).collect())
    }

    /// Which of these paths or globs its tasks hold right now.
    #[graphql(complexity = "crate::limits::list_cost(child_complexity)")]
    async fn file_conflicts(&self, ctx: &Context<'_>, files: Vec<String>) -> Result<Vec<FileConflict>> {
        let clashes = tasks::claims::clashes(ctx.db(), ctx.actor()?, self.0.id, &files, None).await?.into_iter();
        Ok(clashes
            .map(|clash| FileConflict { wanted: clash.wanted, holder_id: clash.holder.into(), claimed: clash.claimed })
            .collect())
    }

    async fn state(&self) -> WorkspaceState {
        self.0.state.into()
    }

    /// Fetches dependencies, with the network, on the target branch's code.
    async fn setup_command(&self) -> Option<&str> {
        self.0.setup_command.as_deref()
    }

    /// The variables and untracked files that its commands get, without their values.
    async fn supplies(&self, ctx: &Context<'_>) -> Result<Vec<Supply>> {
        let names = workspaces::supplies::names(ctx.db(), self.0.id).await?;
        Ok(names.into_iter().map(|(kind, name)| Supply { kind: kind.into(), name }).collect())
    }

    /// Those that its commands may reach without asking.
    async fn hosts(&self, ctx: &Context<'_>) -> Result<Vec<AllowedHost>> {
        let hosts = workspaces::hosts::list(ctx.db(), self.0.id).await?.into_iter();
        Ok(hosts
            .map(|host| AllowedHost { host: host.pattern, private: host.private, granted_by: host.granted_by })
            .collect())
    }

    async fn check_command(&self) -> Option<&str> {
        self.0.check_command.as_deref()
    }

    /// One entry for each status, in board order.
    async fn task_counts(&self, ctx: &Context<'_>) -> Result<Vec<TaskCount>> {
        let counts = self.counts(ctx.db()).await?;
        Ok(counts.iter().map(|&(status, count)| TaskCount { status: status.into(), count }).collect())
    }

    /// One column for each status, in order, each with its newest tasks. Read on with `tasks`.
    #[graphql(complexity = "BoardColumn::cost(first, child_complexity)")]
    async fn board(&self, ctx: &Context<'_>, first: Option<i32>) -> Result<Vec<BoardColumn>> {
        BoardColumn::all(ctx, self.0.id, self.counts(ctx.db()).await?, first).await
    }
}

impl Workspace {
    pub(crate) async fn by_ids(db: &Db, ids: Vec<WorkspaceId>) -> Result<Vec<(WorkspaceId, Self)>> {
        let found = Batched::all(workspaces::by_ids(db, &ids).await?).map(Self);
        Ok(found.map(|workspace| (workspace.0.id, workspace)).collect())
    }

    pub(crate) fn rules(&self) -> &[workspaces::Rule] {
        &self.0.pipeline.stages
    }

    async fn counts(&self, db: &Db) -> Result<&Vec<(tasks::Status, i64)>> {
        let load = || async {
            let ids = self.0.keys(|workspace| [workspace.id]);
            let counts = tasks::counts(db, Some(&ids)).await?;
            Ok(ids.into_iter().map(|id| (id, counts.of(id))).collect())
        };
        self.0.loaders().counts.one(self.0.id, load).await
    }
}

impl From<workspaces::Workspace> for Workspace {
    fn from(record: workspaces::Workspace) -> Self {
        Self(Batched::alone(record))
    }
}

#[derive(SimpleObject)]
struct FileConflict {
    wanted: String,
    /// The task that holds it.
    holder_id: ID,
    /// The path or glob by which it does.
    claimed: String,
}

#[derive(SimpleObject)]
struct TaskCount {
    status: TaskStatus,
    count: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, async_graphql::Enum)]
#[graphql(remote = "workspaces::WorkspaceState")]
enum WorkspaceState {
    Active,
    /// Its tasks wait.
    Paused,
    /// Its tasks wait, and it takes no new ones.
    Archived,
}
