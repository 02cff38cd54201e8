//! What a person can do to a task that exists.

use sea_orm::ActiveValue::{NotSet, Set};

use super::create::budget;
use super::{Changes, Stage, Status, Task, change, get, waiting};
use crate::approvals::COMMENT;
use crate::events::{self, About};
use crate::pipeline::{self, AdvanceTask};
use crate::{Actor, Error, Result, Right, TaskId, Tx, agents, approvals, jobs, receipts};

#[derive(Clone, Debug, Default)]
pub struct Retry {
    /// With one, the work goes back to its agent. Without, it goes on from the stage that it is in.
    pub comment: Option<String>,
    /// A new budget.
    pub budget_tokens: Option<i64>,
}

pub async fn assign(tx: &Tx, actor: &Actor, id: TaskId, role: &str) -> Result<Task> {
    actor.require(Right::Work)?;
    let task = get(tx, id).await?;
    if task.status != Status::Pending {
        return Err(Error::Conflict(format!("#{id} has already been started.")));
    }
    let agent = agents::for_task(tx, role).await?;
    change(tx, id, Changes { agent_id: Set(Some(agent.id)), ..Default::default() }).await?;
    let summary = format!("gave {} to {}", task.label(), agent.name);
    events::record(tx, About::Task(&task), "task.assigned", actor.name(), summary).await?;
    waiting::start_or_wait(tx, Task { agent_id: Some(agent.id), ..task }).await
}

/// Stops whatever it is running. Its work stays stored.
pub async fn cancel(tx: &Tx, actor: &Actor, id: TaskId) -> Result<Task> {
    actor.require(Right::Work)?;
    let task = get(tx, id).await?;
    if task.status.has_ended() {
        return Err(Error::Conflict(format!("#{id} has already ended.")));
    }
    interrupt(tx, &task).await?;
    approvals::withdraw(tx, id).await?;
    events::record(tx, About::Task(&task), "task.cancelled", actor.name(), format!("cancelled {}", task.label()))
        .await?;
    pipeline::end(tx, &task, Status::Cancelled, Some(format!("Cancelled by {}.", actor.name()))).await
}

pub async fn retry(tx: &Tx, actor: &Actor, id: TaskId, retry: Retry) -> Result<Task> {
    actor.require(Right::Work)?;
    let task = get(tx, id).await?;
    if task.status != Status::Blocked {
        return Err(Error::Conflict(format!("#{id} is not blocked, so there is nothing to retry.")));
    }
    let comment = COMMENT.optional(retry.comment.as_deref())?;
    let budget_tokens = retry.budget_tokens.map(budget).transpose()?.map_or(NotSet, |tokens| Set(Some(tokens)));
    interrupt(tx, &task).await?;
    change(tx, id, Changes { reworks: Set(0), budget_tokens, ..Default::default() }).await?;
    events::record(tx, About::Task(&task), "task.retried", actor.name(), format!("retried {}", task.label())).await?;
    let feedback = match comment {
        Some(comment) => format!("{} says:\n\n{comment}", actor.name()),
        None if task.stage == Stage::Code => format!("{} asks you to carry on.", actor.name()),
        None => return pipeline::queue(tx, &task, task.stage).await,
    };
    pipeline::add_feedback(tx, &task, feedback).await?;
    pipeline::queue(tx, &task, Stage::Code).await
}

/// A push that is under way cannot be called back, and the task must not say otherwise.
async fn interrupt(tx: &Tx, task: &Task) -> Result<()> {
    let job = AdvanceTask(task.id);
    let publishing = receipts::latest(tx, task.id).await?.is_some_and(|receipt| receipt.publishing);
    if publishing && jobs::is_live(tx, &job).await? {
        return Err(Error::Conflict(format!("#{} is being merged right now.", task.id)));
    }
    jobs::cancel(tx, &job).await
}
