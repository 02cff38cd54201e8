mod budget;
mod mutation;
mod pipeline;
mod sandbox;

use async_graphql::{Context, ID, Object, SimpleObject};
use budget::WorkspaceBudget;
use muster_domain::people::members;
use muster_domain::pipeline::merge_queue;
use muster_domain::tasks::TaskFilter;
use muster_domain::{Db, PageRequest, Reach, Result, WorkspaceId, tasks, workspaces};
pub(crate) use mutation::WorkspaceMutation;
use pipeline::{CommitStyle, Pipeline};
pub(crate) use pipeline::{PipelineMutation, PipelineQuery};
use sandbox::{AllowedHost, Supply};
pub(crate) use sandbox::{SandboxMutation, SandboxQuery};

use crate::batch::{self, Batched, Loader};
use crate::context::{Call, sought};
use crate::page::Connection;
use crate::people::Person;
use crate::tasks::{BoardColumn, BoardFilter, Task, TaskCount};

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

pub(crate) struct Workspace(Record);

type Record = Batched<workspaces::Workspace, Loaders>;

#[derive(Default)]
struct Loaders {
    counts: Loader<WorkspaceId, Vec<(tasks::Status, i64)>>,
    members: Loader<WorkspaceId, Person>,
    supplies: Loader<WorkspaceId, Supply>,
    hosts: Loader<WorkspaceId, AllowedHost>,
    budget: budget::Loaders,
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
        Ok(Task::all(merge_queue::of(ctx.db(), ctx.actor()?, &self.0).await?).collect())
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
    async fn supplies(&self, ctx: &Context<'_>) -> Result<&[Supply]> {
        let load = || async {
            let names = workspaces::supplies::names(ctx.db(), &self.0.ids()).await?.into_iter();
            Ok(names.map(|(workspace, kind, name)| (workspace, Supply { kind: kind.into(), name })).collect())
        };
        self.0.loaders().supplies.many(self.0.id, load).await
    }

    /// Those that its commands may reach without asking.
    async fn hosts(&self, ctx: &Context<'_>) -> Result<&[AllowedHost]> {
        let load = || async {
            let hosts = workspaces::hosts::within(ctx.db(), &Reach::Only(self.0.ids().into())).await?.into_iter();
            Ok(hosts.map(|host| (host.workspace_id, host.into())).collect())
        };
        self.0.loaders().hosts.many(self.0.id, load).await
    }

    /// By username. Admins belong to every workspace, and are listed only where they were added.
    #[graphql(complexity = "crate::limits::list_cost(child_complexity)")]
    async fn members(&self, ctx: &Context<'_>) -> Result<&[Person]> {
        let load = || async { Person::along(ctx.db(), &members::of_workspaces(ctx.db(), &self.0.ids()).await?).await };
        self.0.loaders().members.many(self.0.id, load).await
    }

    /// Whoever has created, owned or rewritten a task may not approve it, and no change is too low-risk to need an approval.
    async fn second_person(&self) -> bool {
        self.0.second_person
    }

    /// For `updateWorkspace`.
    async fn revision(&self) -> String {
        self.record().revision().to_string()
    }

    /// For `setPipeline`.
    async fn pipeline_revision(&self) -> String {
        self.record().pipeline_revision().to_string()
    }

    /// For `setCommitStyle`.
    async fn commit_style_revision(&self) -> String {
        self.record().commit_style_revision().to_string()
    }

    #[graphql(flatten)]
    async fn budget(&self) -> WorkspaceBudget<'_> {
        WorkspaceBudget(&self.0)
    }

    async fn check_command(&self) -> Option<&str> {
        self.0.check_command.as_deref()
    }

    /// One entry for each status, in board order.
    async fn task_counts(&self, ctx: &Context<'_>) -> Result<Vec<TaskCount>> {
        let counts = self.counts(ctx.db()).await?;
        Ok(counts.iter().map(|&count| count.into()).collect())
    }

    /// One column for each status, in order, each with its newest tasks and its count under the filter. Read on with `tasks`.
    #[graphql(complexity = "BoardColumn::cost(first, child_complexity)")]
    async fn board(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        filter: Option<BoardFilter>,
    ) -> Result<Vec<BoardColumn>> {
        let filter = TaskFilter { workspace: Some(self.0.id), ..filter.unwrap_or_default().into() };
        BoardColumn::all(ctx, &filter, &tasks::count_by_status(ctx.db(), ctx.actor()?, &filter).await?, first).await
    }
}

impl Workspace {
    pub(crate) fn record(&self) -> &workspaces::Workspace {
        &self.0
    }

    pub(crate) async fn by_ids(db: &Db, ids: Vec<WorkspaceId>) -> Result<Vec<(WorkspaceId, Self)>> {
        let found = Batched::all(workspaces::by_ids(db, &ids).await?).map(Self);
        Ok(found.map(|workspace| (workspace.0.id, workspace)).collect())
    }

    /// The workspace that each pair names second, under what it names first.
    pub(crate) async fn along<K: Copy>(db: &Db, pairs: &[(K, WorkspaceId)]) -> Result<Vec<(K, Self)>> {
        let found = workspaces::by_ids(db, &batch::seconds(pairs)).await?;
        Ok(batch::along(pairs, found, |workspace| workspace.id)
            .map(|(key, workspace)| (key, Self(workspace)))
            .collect())
    }

    async fn counts(&self, db: &Db) -> Result<&Vec<(tasks::Status, i64)>> {
        let load = || async {
            let ids = self.0.ids();
            let counts = tasks::counts(db, &Reach::Only(ids[..].into())).await?;
            Ok(ids.into_iter().map(|id| (id, counts.of(id))).collect())
        };
        self.0.loaders().counts.one(self.0.id, load).await
    }
}

impl Record {
    /// Those of its whole batch.
    fn ids(&self) -> Vec<WorkspaceId> {
        self.keys(|workspace| [workspace.id])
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

#[derive(Clone, Copy, PartialEq, Eq, async_graphql::Enum)]
#[graphql(remote = "workspaces::WorkspaceState")]
enum WorkspaceState {
    Active,
    /// Its tasks wait.
    Paused,
    /// Its tasks wait, and cannot be edited or retried. It takes no new ones.
    Archived,
}
