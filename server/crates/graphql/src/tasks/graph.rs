//! How a task stands to other tasks.

use async_graphql::{Context, Object};
use muster_domain::tasks::{self, graph};
use muster_domain::{Db, Result, TaskId};

use super::task::{Record, Task};
use crate::batch::{self, Loader};
use crate::context::Call;
use crate::limits;

pub(super) struct TaskGraph<'a>(pub(super) &'a Record);

#[derive(Default)]
pub(super) struct Loaders {
    named: Loader<TaskId, Task>,
    dependencies: Loader<TaskId, Task>,
    dependents: Loader<TaskId, Task>,
    subtasks: Loader<Option<TaskId>, Task>,
    reverts: Loader<Option<TaskId>, Task>,
}

#[Object]
impl TaskGraph<'_> {
    /// The tasks that it waits or waited for, which may include its subtasks.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn depends_on(&self, ctx: &Context<'_>) -> Result<&[Task]> {
        let load = || async { along(ctx.db(), graph::dependencies(ctx.db(), &self.0.ids()).await?).await };
        self.0.loaders().graph.dependencies.many(self.0.id, load).await
    }

    /// The tasks that wait or waited for it.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn dependents(&self, ctx: &Context<'_>) -> Result<&[Task]> {
        let load = || async { along(ctx.db(), graph::dependents(ctx.db(), &self.0.ids()).await?).await };
        self.0.loaders().graph.dependents.many(self.0.id, load).await
    }

    async fn parent(&self, ctx: &Context<'_>) -> Result<Option<&Task>> {
        self.named(ctx.db(), self.0.parent_id).await
    }

    /// Oldest first.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn subtasks(&self, ctx: &Context<'_>) -> Result<&[Task]> {
        let load = || async {
            Ok(Task::all(graph::subtasks(ctx.db(), &self.0.ids()).await?)
                .map(|task| (task.0.parent_id, task))
                .collect())
        };
        self.0.loaders().graph.subtasks.many(Some(self.0.id), load).await
    }

    /// The merged task whose change it takes back.
    async fn reverts(&self, ctx: &Context<'_>) -> Result<Option<&Task>> {
        self.named(ctx.db(), self.0.reverts_id).await
    }

    /// The newest task that takes its change back, whether or not that has merged.
    async fn reverted_by(&self, ctx: &Context<'_>) -> Result<Option<&Task>> {
        let load = || async {
            Ok(Task::all(graph::reverts(ctx.db(), &self.0.ids()).await?)
                .map(|task| (task.0.reverts_id, task))
                .collect())
        };
        Ok(self.0.loaders().graph.reverts.many(Some(self.0.id), load).await?.last())
    }
}

impl TaskGraph<'_> {
    /// A task that one of its own columns names.
    async fn named(&self, db: &Db, id: Option<TaskId>) -> Result<Option<&Task>> {
        let Some(id) = id else { return Ok(None) };
        let load = || Task::by_ids(db, self.0.keys(|task| task.parent_id.into_iter().chain(task.reverts_id)));
        self.0.loaders().graph.named.optional(id, load).await
    }
}

/// The second task of each pair, under the first.
async fn along(db: &Db, edges: Vec<(TaskId, TaskId)>) -> Result<Vec<(TaskId, Task)>> {
    let found = tasks::by_ids(db, &batch::seconds(&edges)).await?;
    Ok(batch::along(&edges, found, |task| task.id).map(|(from, to)| (from, Task(to))).collect())
}
