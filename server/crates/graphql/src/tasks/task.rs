use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::tasks::claims;
use muster_domain::{
    AgentId, Db, PageRequest, PersonId, Result, TaskId, WorkspaceId, comments, people, runs, tasks, workspaces,
};

use super::cost::{self, TaskCost};
use super::graph::{self, TaskGraph};
use super::progress::{self, TaskProgress};
use super::{Priority, Stage, Step, TaskStatus};
use crate::agents::Agent;
use crate::batch::{Batched, Loader};
use crate::comments::Comment;
use crate::context::Call;
use crate::page::Connection;
use crate::workspaces::Workspace;
use crate::{limits, markdown};

pub(crate) struct Task(pub(super) Record);

pub(super) type Record = Batched<tasks::Task, Loaders>;

#[derive(Default)]
pub(super) struct Loaders {
    workspace: Loader<WorkspaceId, Workspace>,
    owner: Loader<PersonId, String>,
    agent: Loader<AgentId, Agent>,
    reporter: Loader<AgentId, Agent>,
    holds_files: Loader<TaskId, ()>,
    steering: Loader<TaskId, tasks::Steering>,
    pub(super) progress: progress::Loaders,
    pub(super) graph: graph::Loaders,
    pub(super) cost: cost::Loaders,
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
        self.0.workspace(ctx.db()).await
    }

    /// The username of the person it is done for.
    async fn owner(&self, ctx: &Context<'_>) -> Result<&String> {
        let load = || async {
            let owners = people::by_ids(ctx.db(), &self.0.keys(|task| [task.owner_id])).await?;
            Ok(owners.into_iter().map(|owner| (owner.id, owner.username)).collect())
        };
        self.0.loaders().owner.one(self.0.owner_id, load).await
    }

    async fn owner_id(&self) -> ID {
        self.0.owner_id.into()
    }

    async fn agent(&self, ctx: &Context<'_>) -> Result<Option<&Agent>> {
        self.0.agent(ctx.db()).await
    }

    /// The agent that created it, and hears how it goes. Without one, its owner is its reporter.
    async fn reporter(&self, ctx: &Context<'_>) -> Result<Option<&Agent>> {
        let Some(id) = self.0.reporter_id else { return Ok(None) };
        self.0.loaders().reporter.optional(id, || Agent::by_ids(ctx.db(), self.0.keys(|task| task.reporter_id))).await
    }

    /// Where `moveTask` would take it now. Empty if the caller may not work.
    async fn moves(&self, ctx: &Context<'_>) -> Result<Vec<TaskStatus>> {
        Ok(tasks::moves(ctx.actor()?, &self.0).into_iter().map(Into::into).collect())
    }

    /// What `steerTask` would do now. Null if it would be refused.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn steering(&self, ctx: &Context<'_>) -> Result<Option<Steering<'_>>> {
        let actor = ctx.actor()?;
        let steering =
            self.0.loaders().steering.optional(self.0.id, || tasks::steering(ctx.db(), actor, self.0.records()));
        let (steering, agent) = tokio::try_join!(steering, self.0.agent(ctx.db()))?;
        Ok(steering.map(|steering| Steering { agent, wakes: steering.wakes, effect: &steering.effect }))
    }

    async fn revision(&self) -> String {
        tasks::Task::revision(&self.0).to_string()
    }

    async fn files(&self) -> &[String] {
        &self.0.files
    }

    /// Whether it owns its `files` right now.
    async fn holds_files(&self, ctx: &Context<'_>) -> Result<bool> {
        let load =
            || async { Ok(claims::holders(ctx.db(), &self.0.ids()).await?.into_iter().map(|id| (id, ())).collect()) };
        Ok(self.0.loaders().holds_files.optional(self.0.id, load).await?.is_some())
    }

    async fn labels(&self) -> &[String] {
        &self.0.labels
    }

    /// Those on the task itself, oldest first. Its receipts have those on its commits, and `activity` its history.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    async fn comments(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Comment>> {
        let page = comments::of_task(ctx.db(), self.0.id, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |comments| comments.into_iter().map(Comment)))
    }

    /// The caller's batch, on any of its commits.
    #[graphql(complexity = "limits::list_cost(child_complexity)")]
    async fn unsent_comments(&self, ctx: &Context<'_>) -> Result<Vec<Comment>> {
        Ok(comments::unsent(ctx.db(), ctx.actor()?, self.0.id).await?.into_iter().map(Comment).collect())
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

    #[graphql(flatten)]
    async fn progress(&self) -> TaskProgress<'_> {
        TaskProgress(&self.0)
    }

    #[graphql(flatten)]
    async fn cost(&self) -> TaskCost<'_> {
        TaskCost(&self.0)
    }

    #[graphql(flatten)]
    async fn graph(&self) -> TaskGraph<'_> {
        TaskGraph(&self.0)
    }
}

impl Task {
    pub(crate) async fn by_ids(db: &Db, ids: Vec<TaskId>) -> Result<Vec<(TaskId, Self)>> {
        Ok(Self::all(tasks::by_ids(db, &ids).await?).map(|task| (task.0.id, task)).collect())
    }

    pub(crate) fn all(records: Vec<tasks::Task>) -> impl Iterator<Item = Self> {
        Batched::all(records).map(Self)
    }

    /// Makes one batch of the tasks that some of the items have.
    pub(crate) fn among<T>(items: Vec<(T, Option<tasks::Task>)>) -> Vec<(T, Option<Self>)> {
        let mut batch = Self::all(items.iter().filter_map(|(_, task)| task.clone()).collect());
        items.into_iter().map(|(item, task)| (item, task.and_then(|_| batch.next()))).collect()
    }

    pub(crate) async fn records(&self, db: &Db) -> Result<(&tasks::Task, &workspaces::Workspace)> {
        Ok((&self.0, self.0.workspace(db).await?.record()))
    }
}

impl From<tasks::Task> for Task {
    fn from(record: tasks::Task) -> Self {
        Self(Batched::alone(record))
    }
}

impl Record {
    /// Those of its whole batch.
    pub(super) fn ids(&self) -> Vec<TaskId> {
        self.keys(|task| [task.id])
    }

    async fn agent(&self, db: &Db) -> Result<Option<&Agent>> {
        let Some(id) = self.agent_id else { return Ok(None) };
        self.loaders().agent.optional(id, || Agent::by_ids(db, self.keys(|task| task.agent_id))).await
    }

    pub(super) async fn workspace(&self, db: &Db) -> Result<&Workspace> {
        let load = || Workspace::by_ids(db, self.keys(|task| [task.workspace_id]));
        self.loaders().workspace.one(self.workspace_id, load).await
    }
}

#[derive(SimpleObject)]
struct Steering<'a> {
    /// Who reads the message. Null while the task has no agent.
    agent: Option<&'a Agent>,
    /// It sets the agent to work at once.
    wakes: bool,
    /// Such as `Wakes Coder, and sends the work back to it.`
    effect: &'a str,
}
