//! What the first page and the palette ask across workspaces.

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use muster_domain::{PageRequest, Result, WorkspaceId, overview, search, tasks};

use crate::context::{Call, sought};
use crate::tasks::Task;
use crate::{Backend, limits};

const USUAL_HITS: i32 = 8;

#[derive(Default)]
pub(crate) struct OverviewQuery;

#[Object]
impl OverviewQuery {
    /// What stands in the way, 50 at most. Those of the installation come first, and only for an admin.
    #[graphql(complexity = "limits::page_cost(None, child_complexity)")]
    async fn problems(&self, ctx: &Context<'_>) -> Result<Vec<Problem>> {
        let Backend { models, repositories, chats, .. } = ctx.backend();
        let found = overview::problems(ctx.db(), models, &**repositories, chats.health(), ctx.actor()?).await?;
        let found =
            Task::among(found.into_iter().map(|problem| ((problem.kind, problem.summary), problem.task)).collect());
        Ok(found.into_iter().map(|((kind, summary), task)| Problem { kind: kind.into(), summary, task }).collect())
    }

    /// The last thirty days of UTC, oldest first.
    async fn throughput(&self, ctx: &Context<'_>, workspace_id: Option<ID>) -> Result<Vec<DayOfWork>> {
        let days = tasks::throughput(ctx.db(), ctx.actor()?, workspace_id.map(|id| sought(&id, WorkspaceId))).await?;
        let day = |tasks::DayOfWork { day, created, completed, dropped }| DayOfWork {
            day: day.to_string(),
            created,
            completed,
            dropped,
        };
        Ok(days.into_iter().map(day).collect())
    }

    /// Whatever has all of the words, in any script and letter case, with punctuation as typed. The best come first.
    #[graphql(complexity = "limits::SEARCH")]
    async fn search(
        &self,
        ctx: &Context<'_>,
        text: String,
        #[graphql(desc = "Of each kind. By default 8.")] first: Option<i32>,
    ) -> Result<Vec<SearchHit>> {
        let hits =
            search::search(ctx.db(), ctx.actor()?, &text, PageRequest::first(first.unwrap_or(USUAL_HITS)).size()?)
                .await?;
        Ok(hits
            .into_iter()
            .map(|search::Hit { kind, title, detail, path }| SearchHit { kind: kind.into(), title, detail, path })
            .collect())
    }
}

#[derive(SimpleObject)]
struct Problem {
    kind: ProblemKind,
    /// A sentence for a person.
    summary: String,
    task: Option<Task>,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "overview::ProblemKind")]
enum ProblemKind {
    NoModel,
    NoSandbox,
    ChatDown,
    OverBudget,
    /// Not by a person's pause.
    Blocked,
    /// Within the last week.
    Failed,
    /// It has held a worker for half an hour without a sign of life.
    Stuck,
}

#[derive(SimpleObject)]
struct DayOfWork {
    /// Such as `2027-01-02`.
    day: String,
    created: i64,
    completed: i64,
    /// Failed or cancelled.
    dropped: i64,
}

#[derive(SimpleObject)]
struct SearchHit {
    kind: SearchHitKind,
    title: String,
    /// Plain text around the match, or a word on what it is. It may be empty.
    detail: String,
    /// The page that shows it, such as `/tasks/4`.
    path: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "search::HitKind")]
enum SearchHitKind {
    Workspace,
    Task,
    Comment,
    Artifact,
    Agent,
}
