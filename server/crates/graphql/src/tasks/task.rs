use async_graphql::{Context, ID, Object};
use chrono::{DateTime, Utc};
use muster_domain::money::{self, caps};
use muster_domain::{
    AgentId, Db, PageRequest, PersonId, Result, TaskId, WorkspaceId, approvals, people, receipts, runs, tasks,
};

use super::{Priority, Stage, Step, TaskStatus};
use crate::agents::Agent;
use crate::approvals::Approval;
use crate::batch::{Batched, Loader};
use crate::context::Call;
use crate::money::{Cap, ModelCall, Spend};
use crate::page::Connection;
use crate::receipts::Receipt;
use crate::workspaces::Workspace;
use crate::{limits, markdown};

pub(crate) struct Task(Batched<tasks::Task, Loaders>);

#[derive(Default)]
struct Loaders {
    workspace: Loader<WorkspaceId, Workspace>,
    owner: Loader<PersonId, String>,
    agent: Loader<AgentId, Agent>,
    dependency: Loader<TaskId, Task>,
    receipt: Loader<TaskId, Receipt>,
    receipts: Loader<TaskId, Receipt>,
    spend: Loader<TaskId, money::Spend>,
    cap: Loader<TaskId, caps::Cap>,
    pending_approval: Loader<TaskId, Approval>,
}

#[Object]
impl Task {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn number(&self) -> i64 {
        self.0.id.0
    }

    async fn title(&self) -> &str {
        &self.0.title
    }

    async fn description(&self) -> &str {
        &self.0.description
    }

    async fn description_html(&self) -> String {
        markdown::to_html(&self.0.description)
    }

    async fn status(&self) -> TaskStatus {
        self.0.status.into()
    }

    /// Why it waits, is blocked or failed, in a sentence for a person.
    async fn status_reason(&self) -> Option<&str> {
        self.0.status_reason.as_deref()
    }

    /// It is BLOCKED because a person has paused it.
    async fn paused(&self) -> bool {
        self.0.paused
    }

    /// It is BLOCKED by a cap, and goes on by itself when that is raised.
    async fn over_budget(&self) -> bool {
        self.0.over_budget
    }

    async fn priority(&self) -> Priority {
        self.0.priority.into()
    }

    /// The stage that it is in, or ended in.
    async fn stage(&self) -> Stage {
        self.0.stage.into()
    }

    /// What is happening right now, such as `Running cargo test`.
    async fn activity(&self) -> Option<&str> {
        self.0.activity.as_deref()
    }

    async fn activity_since(&self) -> Option<DateTime<Utc>> {
        self.0.activity_since
    }

    async fn workspace(&self, ctx: &Context<'_>) -> Result<&Workspace> {
        let load = || Workspace::by_ids(ctx.db(), self.0.keys(|task| [task.workspace_id]));
        self.0.loaders().workspace.one(self.0.workspace_id, load).await
    }

    /// The username of the person it is done for.
    async fn owner(&self, ctx: &Context<'_>) -> Result<&String> {
        let load = || async {
            let owners = people::by_ids(ctx.db(), &self.0.keys(|task| [task.owner_id])).await?;
            Ok(owners.into_iter().map(|owner| (owner.id, owner.username)).collect())
        };
        self.0.loaders().owner.one(self.0.owner_id, load).await
    }

    async fn agent(&self, ctx: &Context<'_>) -> Result<Option<&Agent>> {
        let Some(id) = self.0.agent_id else { return Ok(None) };
        self.0.loaders().agent.optional(id, || Agent::by_ids(ctx.db(), self.0.keys(|task| task.agent_id))).await
    }

    async fn files(&self) -> &[String] {
        &self.0.files
    }

    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn depends_on(&self, ctx: &Context<'_>) -> Result<Vec<&Task>> {
        let load = || Task::by_ids(ctx.db(), self.0.keys(|task| task.depends_on.0.clone()));
        let mut dependencies = Vec::new();
        for &id in self.0.depends_on.iter() {
            dependencies.push(self.0.loaders().dependency.one(id, load).await?);
        }
        Ok(dependencies)
    }

    /// Input plus output tokens, over all of its runs.
    async fn tokens(&self, ctx: &Context<'_>) -> Result<i64> {
        Ok(self.spent(ctx.db()).await?.tokens)
    }

    async fn spend(&self, ctx: &Context<'_>) -> Result<Spend> {
        self.spent(ctx.db()).await.map(Into::into)
    }

    /// Its own, or the one for each task. Change it with `setCap`.
    async fn cap(&self, ctx: &Context<'_>) -> Result<Cap> {
        let load = || async {
            let caps = caps::of_tasks(ctx.db(), &self.batch_ids()).await?;
            Ok(caps.into_iter().map(|cap| (TaskId(cap.subject), cap)).collect())
        };
        let cap = self.0.loaders().cap.one(self.0.id, load).await?.clone();
        Ok(Cap { cap, used: Some(self.spent(ctx.db()).await?) })
    }

    /// Its model calls, newest first.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    async fn calls(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<ModelCall>> {
        let page = money::calls_of_task(ctx.db(), self.0.id, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |calls| calls.into_iter().map(Into::into)))
    }

    /// The agent's closing words, when there was nothing to merge.
    async fn answer_html(&self) -> Option<String> {
        self.0.answer.as_deref().map(markdown::to_html)
    }

    /// Of the newest submitted commit.
    async fn receipt(&self, ctx: &Context<'_>) -> Result<Option<&Receipt>> {
        let load = || async {
            let latest = receipts::latest_of_each(ctx.db(), &self.batch_ids()).await?;
            Ok(Receipt::keyed(latest.into_values().collect(), |receipt| receipt.task_id))
        };
        self.0.loaders().receipt.optional(self.0.id, load).await
    }

    /// One for each submitted commit, oldest first.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn receipts(&self, ctx: &Context<'_>) -> Result<&[Receipt]> {
        let load = || async {
            Ok(Receipt::keyed(receipts::of_tasks(ctx.db(), &self.batch_ids()).await?, |receipt| receipt.task_id))
        };
        self.0.loaders().receipts.many(self.0.id, load).await
    }

    async fn pending_approval(&self, ctx: &Context<'_>) -> Result<Option<&Approval>> {
        let load = || async {
            Ok(Approval::keyed(approvals::pending_for(ctx.db(), &self.batch_ids()).await?, |approval| approval.task_id))
        };
        self.0.loaders().pending_approval.optional(self.0.id, load).await
    }

    /// The steps of all of its runs, oldest first.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    async fn transcript(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Step>> {
        Ok(Connection::new(runs::steps_of_task(ctx.db(), self.0.id, &PageRequest { first, after }).await?, Step::all))
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }

    async fn updated_at(&self) -> DateTime<Utc> {
        self.0.updated_at
    }
}

impl Task {
    pub(crate) async fn by_ids(db: &Db, ids: Vec<TaskId>) -> Result<Vec<(TaskId, Self)>> {
        Ok(Self::all(tasks::by_ids(db, &ids).await?).map(|task| (task.0.id, task)).collect())
    }

    pub(super) fn all(records: Vec<tasks::Task>) -> impl Iterator<Item = Self> {
        Batched::all(records).map(Self)
    }

    async fn spent(&self, db: &Db) -> Result<money::Spend> {
        let load = || async { Ok(money::of_tasks(db, &self.batch_ids()).await?.into_iter().collect()) };
        Ok(self.0.loaders().spend.optional(self.0.id, load).await?.copied().unwrap_or_default())
    }

    fn batch_ids(&self) -> Vec<TaskId> {
        self.0.keys(|task| [task.id])
    }
}

impl From<tasks::Task> for Task {
    fn from(record: tasks::Task) -> Self {
        Self(Batched::alone(record))
    }
}
