use async_graphql::{Context, ID, InputObject, Object};
use muster_domain::Result;
use muster_domain::tasks::{self, NewTask};

use super::{Priority, Task};
use crate::context::{Call, known};

#[derive(Default)]
pub(crate) struct TaskMutation;

#[Object]
impl TaskMutation {
    async fn create_task(&self, ctx: &Context<'_>, input: CreateTaskInput) -> Result<Task> {
        let create = ctx.write(async move |tx, actor| {
            let new = NewTask {
                title: input.title,
                description: input.description,
                priority: input.priority.map(Into::into).unwrap_or_default(),
                role: input.role,
                files: input.files.unwrap_or_default(),
                depends_on: input.depends_on.iter().flatten().map(|id| known(id, "task")).collect::<Result<_>>()?,
                budget_tokens: input.budget_tokens,
                origin: None,
            };
            tasks::create(&tx, &actor, known(&input.workspace_id, "workspace")?, new).await
        });
        create.await.map(Task::from)
    }

    /// Gives a pending task to a role's agent.
    async fn assign_task(&self, ctx: &Context<'_>, id: ID, role: String) -> Result<Task> {
        let assign = ctx.write(async move |tx, actor| tasks::assign(&tx, &actor, known(&id, "task")?, &role).await);
        assign.await.map(Task::from)
    }

    async fn cancel_task(&self, ctx: &Context<'_>, id: ID) -> Result<Task> {
        ctx.write(async move |tx, actor| tasks::cancel(&tx, &actor, known(&id, "task")?).await).await.map(Task::from)
    }

    /// Its agent reads the message before its next turn. Work that it has already submitted goes back to it.
    async fn steer_task(&self, ctx: &Context<'_>, id: ID, message: String) -> Result<Task> {
        let steer = ctx.write(async move |tx, actor| tasks::steer(&tx, &actor, known(&id, "task")?, &message).await);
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
    /// The role that should do it. Without one, the task stays PENDING until it is assigned or claimed.
    role: Option<String>,
    /// Paths or globs that the task owns while it is worked on.
    files: Option<Vec<String>>,
    depends_on: Option<Vec<ID>>,
    /// Input plus output tokens, over all of the task's runs.
    budget_tokens: Option<i64>,
}
