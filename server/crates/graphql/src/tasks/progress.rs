//! How far a task has come: its stages, its branches, and what it has submitted.

use async_graphql::{Context, Enum, Object, SimpleObject};
use muster_domain::{Db, Result, TaskId, approvals, pipeline, pulls, receipts};

use super::Stage;
use super::task::Record;
use crate::approvals::Approval;
use crate::batch::Loader;
use crate::context::Call;
use crate::receipts::Receipt;
use crate::{limits, markdown};

pub(super) struct TaskProgress<'a>(pub(super) &'a Record);

#[derive(Default)]
pub(super) struct Loaders {
    pull_request: Loader<TaskId, PullRequest>,
    receipt: Loader<TaskId, Receipt>,
    receipts: Loader<TaskId, Receipt>,
    pending_approval: Loader<TaskId, Approval>,
}

#[Object]
impl TaskProgress<'_> {
    /// Null until work begins, unless one was named.
    async fn target_branch(&self) -> Option<&str> {
        self.0.branch.as_deref()
    }

    /// The branch whose change it takes up.
    async fn start_branch(&self) -> Option<&str> {
        self.0.start_branch.as_deref()
    }

    /// The number of the pull request whose change it takes up.
    async fn start_pull_request(&self) -> Option<i64> {
        self.0.start_pull_request
    }

    /// Where its subtasks land.
    async fn feature_branch(&self) -> Option<&str> {
        self.0.feature_branch.as_deref()
    }

    /// The one that it has opened or continues.
    async fn pull_request(&self, ctx: &Context<'_>) -> Result<Option<&PullRequest>> {
        self.0
            .loaders()
            .progress
            .pull_request
            .optional(self.0.id, || PullRequest::of_tasks(ctx.db(), self.0.ids()))
            .await
    }

    /// The accepted plan that it follows.
    async fn plan_html(&self) -> Option<String> {
        self.0.plan.as_deref().map(markdown::to_html)
    }

    /// How far it has come in its workspace's pipeline.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn stages(&self, ctx: &Context<'_>) -> Result<Vec<TaskStage>> {
        Ok(pipeline::track(ctx.db(), self.0).await?.into_iter().map(Into::into).collect())
    }

    /// An outline of `stages` that is cheap in a list: each kind that holds for all paths, and the one that it is in.
    async fn outline(&self, ctx: &Context<'_>) -> Result<Vec<Stage>> {
        let outline = pipeline::outline(self.0, self.0.workspace(ctx.db()).await?.record().pipeline.stages.as_slice());
        Ok(outline.into_iter().map(Into::into).collect())
    }

    /// The agent's closing words, when there was nothing to merge.
    async fn answer_html(&self) -> Option<String> {
        self.0.answer.as_deref().map(markdown::to_html)
    }

    /// Of the newest submitted commit.
    async fn receipt(&self, ctx: &Context<'_>) -> Result<Option<&Receipt>> {
        let load = || async {
            let latest = receipts::latest_of_each(ctx.db(), &self.0.ids()).await?;
            Ok(Receipt::keyed(latest.into_values().collect(), |receipt| receipt.task_id))
        };
        self.0.loaders().progress.receipt.optional(self.0.id, load).await
    }

    /// One for each submitted commit, oldest first.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn receipts(&self, ctx: &Context<'_>) -> Result<&[Receipt]> {
        let load = || async {
            Ok(Receipt::keyed(receipts::of_tasks(ctx.db(), &self.0.ids()).await?, |receipt| receipt.task_id))
        };
        self.0.loaders().progress.receipts.many(self.0.id, load).await
    }

    async fn pending_approval(&self, ctx: &Context<'_>) -> Result<Option<&Approval>> {
        let load = || async {
            Ok(Approval::keyed(approvals::pending_for(ctx.db(), &self.0.ids()).await?, |approval| approval.task_id))
        };
        self.0.loaders().progress.pending_approval.optional(self.0.id, load).await
    }
}

#[derive(SimpleObject)]
struct TaskStage {
    stage: Stage,
    /// For a check.
    name: Option<String>,
    state: StageState,
}

impl From<pipeline::Tracked> for TaskStage {
    fn from(pipeline::Tracked { stage, name, state }: pipeline::Tracked) -> Self {
        Self { stage: stage.into(), name, state: state.into() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "pipeline::StageState")]
enum StageState {
    Done,
    /// Where the task is, or was when it was cancelled.
    Current,
    Ahead,
    /// It does not apply to this task or this change.
    Skipped,
}

#[derive(SimpleObject)]
struct PullRequest {
    number: i64,
    url: String,
    branch: String,
}

impl PullRequest {
    async fn of_tasks(db: &Db, ids: Vec<TaskId>) -> Result<Vec<(TaskId, Self)>> {
        let opened = |pull: pulls::Pull| {
            Some((pull.task_id, Self { number: pull.number?, url: pull.url?, branch: pull.branch }))
        };
        Ok(pulls::of_tasks(db, &ids).await?.into_iter().filter_map(opened).collect())
    }
}
