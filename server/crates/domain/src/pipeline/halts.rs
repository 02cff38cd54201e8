//! When a task cannot go on without a person.

use super::AdvanceTask;
use crate::chats::{self, literal};
use crate::events::{self, About, SERVER};
use crate::input::abridge;
use crate::tasks::{self, Status, Task};
use crate::{Result, TaskId, Tx, jobs};

const REASON_CHARS: usize = 1500;

/// Stops the task until a person retries it.
pub async fn block(tx: &Tx, id: TaskId, reason: String) -> Result<Task> {
    jobs::forget(tx, &AdvanceTask(id)).await?;
    halt(
        tx,
        id,
        &reason,
        &format!("`/retry {id}` takes it up again, with a comment if you add one. `/stop {id}` cancels it."),
    )
    .await
}

/// Shows the task as blocked but keeps its job, for when Muster will notice by itself that the cause is gone.
pub async fn hold(tx: &Tx, id: TaskId, reason: String) -> Result<Task> {
    halt(tx, id, &reason, "It goes on by itself once that is mended.").await
}

/// The person is told once for each reason.
async fn halt(tx: &Tx, id: TaskId, reason: &str, next: &str) -> Result<Task> {
    let (task, reason) = (tasks::get(tx, id).await?, abridge(reason, REASON_CHARS));
    if task.status == Status::Blocked && task.status_reason.as_ref() == Some(&reason) {
        return Ok(task);
    }
    events::record(tx, About::Task(&task), "task.blocked", SERVER, format!("stopped {}: {reason}", task.label()))
        .await?;
    let notice = format!("**{}** is blocked. {}\n\n{next}", literal(&task.label()), literal(&reason));
    chats::tell_origin(tx, &task, notice.into()).await?;
    tasks::move_to(tx, &task, Status::Blocked, task.stage, Some(reason)).await
}
