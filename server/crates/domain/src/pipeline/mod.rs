//! A task's way from its agent to the target branch: code, checks, review, approval, merge.
//!
//! These are the only moves that there are. The server makes them, through the lease of the task's [`AdvanceTask`]
//! job, and each refuses a task that is not in the stage that it is for.

mod evidence;
mod halts;
mod jobs;
mod landing;
mod work;

pub use evidence::{NewReview, fenced, record_check, record_review, skip_check};
pub use halts::{block, escalate, hold, hold_for_budget, standstill, wait};
pub use jobs::AdvanceTask;
pub use landing::{Landing, begin_publishing, not_published, record_already_there, record_conflict, record_merge};
use sea_orm::ActiveValue::Set;
pub use work::{
    Pack, Submission, base_of_pack, begin_work, conclude, packs, save_pack, save_work, set_activity, submit,
    take_feedback, tell_agent,
};

use crate::approvals::{Approval, ApprovalKind, ApprovalStatus};
use crate::events::{self, About, Progress, SERVER};
use crate::store::Signal;
use crate::tasks::{self, Changes, Priority, Stage, Status, Task};
use crate::{Actor, Error, Result, TaskId, Tx};

/// How often work goes back to its agent before a person is asked. Lower asks needlessly, higher burns money.
const MAX_REWORKS: i32 = 5;

/// Says that a worker is on the task, which had been queued or waiting.
pub async fn take_up(tx: &Tx, id: TaskId) -> Result<Task> {
    let task = tasks::get(tx, id).await?;
    // One that only waited its turn makes no news by going on.
    if task.status == task.stage.status() || (task.status != Status::Blocked && task.status_reason.is_some()) {
        tx.signal(Signal::Progress(Progress::Task(id)));
    } else {
        events::record(tx, About::Task(&task), "task.started", SERVER, format!("started {}", task.label())).await?;
    }
    enter(tx, &task, task.stage).await
}

/// A commit as people quote it.
pub fn short(commit: &str) -> &str {
    commit.get(..7).unwrap_or(commit)
}

/// Has a worker take the task up at this stage.
pub(crate) async fn queue(tx: &Tx, task: &Task, stage: Stage) -> Result<Task> {
    let rank = match task.priority {
        Priority::Urgent => 0,
        Priority::High => 2,
        Priority::Medium => 4,
        Priority::Low => 6,
    };
    // Of equals, work that is nearly done goes before work that has not begun.
    crate::jobs::enqueue_ranked(tx, &AdvanceTask(task.id), rank + i32::from(stage == Stage::Code)).await?;
    tasks::move_to(tx, task, stage.queued_status(), stage, None).await
}

/// The task holds no job meanwhile.
pub(crate) async fn await_decision(tx: &Tx, task: &Task, stage: Stage, approval: &Approval) -> Result<Task> {
    crate::jobs::forget(tx, &AdvanceTask(task.id)).await?;
    let reason = format!("Waiting for a person to decide approval #{}.", approval.id);
    tasks::move_to(tx, task, Status::Review, stage, Some(reason)).await
}

pub(crate) async fn follow_decision(tx: &Tx, task: &Task, approval: &Approval, actor: &Actor) -> Result<Task> {
    if approval.kind != ApprovalKind::Merge {
        return queue(tx, task, task.stage).await;
    }
    if approval.status == ApprovalStatus::Approved {
        return queue(tx, task, Stage::Merge).await;
    }
    tasks::change(tx, task.id, Changes { reworks: Set(0), ..Default::default() }).await?;
    let name = actor.name();
    if let Some(comment) = &approval.comment {
        add_instruction(tx, task, format!("{name} rejected your change, and says:\n\n{comment}")).await?;
        return queue(tx, task, Stage::Code).await;
    }
    // The agent could only guess, at the owner's cost.
    add_feedback(tx, task, format!("{name} rejected your change.")).await?;
    enter(tx, task, Stage::Code).await?;
    block(tx, task.id, format!("{name} rejected it without a comment. Retry it with what to change, or cancel it."))
        .await
}

/// Feedback from a person, which also becomes part of what the task asks for.
pub(crate) async fn add_instruction(tx: &Tx, task: &Task, words: String) -> Result<()> {
    let instructions = Set(format!("{}\n\n{words}", task.instructions).trim_start().into());
    tasks::change(tx, task.id, Changes { instructions, ..Default::default() }).await?;
    add_feedback(tx, task, words).await
}

async fn add_feedback(tx: &Tx, task: &Task, more: String) -> Result<()> {
    let feedback = task.feedback.as_ref().map(|earlier| format!("{earlier}\n\n{more}")).unwrap_or(more);
    tasks::change(tx, task.id, Changes { feedback: Set(Some(feedback)), ..Default::default() }).await
}

pub(crate) async fn end(tx: &Tx, task: &Task, status: Status, reason: Option<String>) -> Result<Task> {
    let ended = tasks::move_to(tx, task, status, task.stage, reason).await?;
    match task.base_commit {
        Some(_) => crate::jobs::enqueue(tx, &AdvanceTask(task.id)).await?,
        None => crate::jobs::forget(tx, &AdvanceTask(task.id)).await?,
    }
    tasks::start_those_waiting(tx, task.workspace_id).await?;
    Ok(ended)
}

/// Returns the work to its agent. `why` is a sentence for a person, `feedback` is for the agent.
async fn send_back(tx: &Tx, task: &Task, why: &str, feedback: String) -> Result<Task> {
    add_feedback(tx, task, feedback).await?;
    tasks::change(tx, task.id, Changes { reworks: Set(task.reworks + 1), ..Default::default() }).await?;
    let returned = enter(tx, task, Stage::Code).await?;
    if task.reworks < MAX_REWORKS {
        return Ok(returned);
    }
    block(tx, task.id, format!("It has been reworked {MAX_REWORKS} times and is still not ready. {why}")).await
}

/// For the worker that holds the task, and goes straight on with it.
async fn enter(tx: &Tx, task: &Task, stage: Stage) -> Result<Task> {
    tasks::move_to(tx, task, stage.status(), stage, None).await
}

async fn in_stage(tx: &Tx, id: TaskId, stages: &[Stage]) -> Result<Task> {
    let task = tasks::get(tx, id).await?;
    if task.status.has_ended() || !stages.contains(&task.stage) {
        return Err(Error::Conflict(format!("That cannot be done to #{id} in the {} stage.", task.stage)));
    }
    Ok(task)
}
