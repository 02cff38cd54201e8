use async_graphql::{Context, ID, InputObject, Object};
use muster_domain::Result;
use muster_domain::tasks::{self, NewTask, TaskChanges};

use super::{Priority, Task, TaskStatus};
use crate::context::{Call, all_known, known};

#[derive(Default)]
pub(crate) struct TaskMutation;

#[Object]
impl TaskMutation {
    async fn create_task(
        &self,
        ctx: &Context<'_>,
        input: CreateTaskInput,
        idempotency_key: Option<String>,
    ) -> Result<Task> {
        let create = ctx.create(idempotency_key, async move |tx, actor| {
            let new = NewTask {
                title: input.title,
                description: input.description,
                priority: input.priority.map(Into::into).unwrap_or_default(),
                role: input.role,
                files: input.files.unwrap_or_default(),
                labels: input.labels.unwrap_or_default(),
                depends_on: all_known(input.depends_on, "task")?.unwrap_or_default(),
                parent: input.parent_id.map(|id| known(&id, "task")).transpose()?,
                target_branch: input.target_branch,
                start_branch: input.start_branch,
                start_pull_request: input.start_pull_request,
                share_branch: input.share_branch.unwrap_or_default(),
                budget_tokens: input.budget_tokens,
                origin: None,
            };
            tasks::create(&tx, &actor, known(&input.workspace_id, "workspace")?, new).await
        });
        create.await.map(Task::from)
    }

    async fn update_task(&self, ctx: &Context<'_>, input: UpdateTaskInput) -> Result<Task> {
        let UpdateTaskInput {
            id,
            title,
            description,
            owner_id,
            revision,
            priority,
            labels,
            files,
            depends_on,
            target_branch,
        } = input;
        let update = ctx.write(async move |tx, actor| {
            let changes = TaskChanges {
                priority: priority.map(Into::into),
                labels,
                files,
                target_branch,
                depends_on: all_known(depends_on, "task")?,
                title,
                description,
                owner: owner_id.map(|id| known(&id, "person")).transpose()?,
                revision,
            };
            tasks::update(&tx, &actor, known(&id, "task")?, changes).await
        });
        update.await.map(Task::from)
    }

    /// Creates and returns the task that takes a merged one back. It goes through the same pipeline.
    async fn revert_task(&self, ctx: &Context<'_>, id: ID, idempotency_key: Option<String>) -> Result<Task> {
        ctx.create(idempotency_key, async move |tx, actor| tasks::revert(&tx, &actor, known(&id, "task")?, None).await)
            .await
            .map(Task::from)
    }

    /// What a reply in a chat does. It steers a task that is under way and takes up one that was stopped. After one
    /// that is complete, it creates and returns a task that depends on it and knows what it did.
    async fn follow_up_task(
        &self,
        ctx: &Context<'_>,
        id: ID,
        message: String,
        idempotency_key: Option<String>,
    ) -> Result<Task> {
        let follow_up = ctx.create(idempotency_key, async move |tx, actor| {
            tasks::follow_up(&tx, &actor, known(&id, "task")?, &message, None).await
        });
        follow_up.await.map(Task::from)
    }

    /// What moving its card means: it starts, pauses, retries or cancels the task. Any other move is a CONFLICT that
    /// gives the reason.
    async fn move_task(
        &self,
        ctx: &Context<'_>,
        id: ID,
        to: TaskStatus,
        #[graphql(desc = "Where the caller saw it. It is a CONFLICT if it has moved on.")] from: Option<TaskStatus>,
        #[graphql(desc = "For starting one that has no agent. By default the coder.")] role: Option<String>,
    ) -> Result<Task> {
        let way = (from.map(Into::into), to.into());
        ctx.write(async move |tx, actor| tasks::drag(&tx, &actor, known(&id, "task")?, way, role.as_deref()).await)
            .await
            .map(Task::from)
    }

    /// Gives a task to a role's agent, or to the agent of that name. One that is being worked on changes hands.
    async fn assign_task(&self, ctx: &Context<'_>, id: ID, role: String) -> Result<Task> {
        let assign = ctx.write(async move |tx, actor| tasks::assign(&tx, &actor, known(&id, "task")?, &role).await);
        assign.await.map(Task::from)
    }

    /// Its subtasks are cancelled too.
    async fn cancel_task(&self, ctx: &Context<'_>, id: ID) -> Result<Task> {
        ctx.write(async move |tx, actor| tasks::cancel(&tx, &actor, known(&id, "task")?).await).await.map(Task::from)
    }

    /// Its agent reads the message before its next turn. Work that it has already submitted goes back to it.
    async fn steer_task(
        &self,
        ctx: &Context<'_>,
        id: ID,
        message: String,
        idempotency_key: Option<String>,
    ) -> Result<Task> {
        let steer = ctx.create(idempotency_key, async move |tx, actor| {
            tasks::steer(&tx, &actor, known(&id, "task")?, &message).await
        });
        steer.await.map(Task::from)
    }

    /// Cuts off what it is doing. `retryTask` has it go on from its last recorded step.
    async fn pause_task(&self, ctx: &Context<'_>, id: ID) -> Result<Task> {
        ctx.write(async move |tx, actor| tasks::pause(&tx, &actor, known(&id, "task")?).await).await.map(Task::from)
    }

    /// Takes up a task that is blocked, paused or cancelled. With a comment, the work goes back to its agent with that.
    async fn retry_task(&self, ctx: &Context<'_>, id: ID, comment: Option<String>) -> Result<Task> {
        let retry =
            ctx.write(async move |tx, actor| tasks::retry(&tx, &actor, known(&id, "task")?, comment.as_deref()).await);
        retry.await.map(Task::from)
    }
}

#[derive(InputObject)]
struct CreateTaskInput {
    workspace_id: ID,
    title: String,
    description: Option<String>,
    priority: Option<Priority>,
    /// The role that should do it, or an agent's name. Without one, the task stays PENDING until it is assigned or claimed.
    role: Option<String>,
    /// Paths or globs that the task owns while it is worked on.
    files: Option<Vec<String>>,
    labels: Option<Vec<String>>,
    depends_on: Option<Vec<ID>>,
    /// Makes it a subtask. A parent that has yet to start waits for it.
    parent_id: Option<ID>,
    /// By default its parent's, or else the workspace's.
    target_branch: Option<String>,
    /// An existing branch to review, test or continue.
    start_branch: Option<String>,
    /// The number of a GitHub pull request to review, test or continue.
    start_pull_request: Option<i64>,
    /// Has its subtasks land on one feature branch, which it then takes to the target.
    share_branch: Option<bool>,
    /// Input plus output tokens, over all of the task's runs.
    budget_tokens: Option<i64>,
}

/// A field that is left out stays as it is.
#[derive(InputObject)]
struct UpdateTaskInput {
    id: ID,
    /// A new title or description goes to the agent of a task that is under way, as with `steerTask`.
    title: Option<String>,
    description: Option<String>,
    /// Someone who may work in its workspace. Only an approver can name anyone but themselves.
    owner_id: Option<ID>,
    revision: Option<String>,
    priority: Option<Priority>,
    labels: Option<Vec<String>>,
    /// For a task that is under way, this is a claim: it is refused, naming the holder, if another task holds any.
    files: Option<Vec<String>>,
    /// Only while it is PENDING. A cycle is refused. It goes on waiting for its own subtasks.
    depends_on: Option<Vec<ID>>,
    /// Work that was submitted for another branch goes back to its agent, and needs a new approval.
    target_branch: Option<String>,
}
