//! A task's way from its agent to the target branch, through the stages of its workspace.
//!
//! These are the only moves that there are. The server makes them, through the lease of the task's [`AdvanceTask`]
//! job, and each refuses a task that is not in the stage that it is for.

mod checks;
mod halts;
mod jobs;
mod landing;
pub mod merge_queue;
pub mod outside;
mod plans;
mod reviews;
mod route;
mod tracker;
mod work;

pub use checks::{Finding, failed_on_target, record_check};
pub(crate) use halts::close_run;
pub use halts::{block, escalate, hold, hold_for_budget, stand_by, standstill, wait};
pub use jobs::AdvanceTask;
pub use landing::{
    HOW_TO_RESOLVE, Landing, begin_publishing, not_published, record_already_there, record_conflict, record_landing,
    record_merge, record_moved_files, record_refusal, take_turn_to_resolve,
};
pub(crate) use landing::{landed, note_landing};
pub use plans::{Plan, PlannedTask, respond_to_plan, submit_plan};
pub use reviews::{NewReview, discard_tests, record_review, submit_tests};
pub(crate) use route::delivery;
pub use route::{go_on, is_ready};
use sea_orm::ActiveValue::Set;
pub use tracker::{StageState, Tracked, outline, track};
pub use work::{
    Beginning, Pack, Submission, base_of_pack, begin_work, conclude, packs, save_pack, save_work, set_activity, submit,
    take_feedback, tell_agent,
};
pub(crate) use work::{answer, complete_by_subtasks};

use crate::approvals::{Approval, ApprovalKind, ApprovalStatus};
use crate::events::{self, About, Progress, SERVER};
use crate::store::Signal;
use crate::tasks::{self, Changes, Priority, Stage, Status, Task, claims};
use crate::{Actor, Error, Result, TaskId, Tx};

/// How often work goes back to its agent before a person is asked. Lower asks needlessly, higher burns money.
pub(crate) const MAX_REWORKS: i32 = 5;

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

/// A Markdown code block that nothing in the text can close.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

/// Has a worker take the task up at this stage.
pub(crate) async fn queue(tx: &Tx, task: &Task, stage: Stage) -> Result<Task> {
    if let Some(diverted) = outside::divert(tx, task, stage).await? {
        return Ok(diverted);
    }
    crate::jobs::enqueue_ranked(tx, &AdvanceTask(task.id), rank(task.priority, stage)).await?;
    tasks::move_to(tx, task, stage.queued_status(), stage, None).await
}

/// Of equals, work that is nearly done goes before work that has not begun.
pub(crate) fn rank(priority: Priority, stage: Stage) -> i32 {
    (Priority::Urgent as i32 - priority as i32) * 2 + i32::from(stage.is_work())
}

/// The task holds no job meanwhile.
pub(crate) async fn await_decision(tx: &Tx, task: &Task, stage: Stage, approval: &Approval) -> Result<Task> {
    crate::jobs::forget(tx, &AdvanceTask(task.id)).await?;
    if stage == Stage::Merge {
        merge_queue::leave(tx, task.id).await?;
    }
    let what = if approval.kind == ApprovalKind::Question { "answer question" } else { "decide approval" };
    let reason = format!("Waiting for a person to {what} #{}.", approval.id);
    tasks::move_to(tx, task, Status::Review, stage, Some(reason)).await
}

pub(crate) async fn follow_decision(tx: &Tx, task: &Task, approval: &Approval, actor: &Actor) -> Result<Task> {
    let approved = approval.status == ApprovalStatus::Approved;
    if actor.agent().is_none() && matches!(approval.kind, ApprovalKind::Merge | ApprovalKind::Plan) {
        tasks::change(tx, task.id, Changes { reworks: Set(0), ..Default::default() }).await?;
    }
    match (approval.kind, &*approval.plan) {
        (ApprovalKind::Merge, _) if approved => {
            let next = route::next_stage(tx, task).await?;
            match next {
                Stage::Approval => return route::proceed(tx, task).await,
                Stage::Plan => return queue(tx, &route::proceed(tx, task).await?, next).await,
                Stage::Merge => drop(merge_queue::join(tx, task).await?),
                _ => {}
            }
            queue(tx, task, next).await
        }
        (ApprovalKind::Merge, _) => follow_rejection(tx, task, approval, actor, "change").await,
        (_, Some(plan)) => plans::follow_decision(tx, task, approval, plan, actor).await,
        (_, None) => queue(tx, task, task.stage).await,
    }
}

/// `what` is the change or the plan that a person has rejected.
async fn follow_rejection(tx: &Tx, task: &Task, approval: &Approval, person: &Actor, what: &str) -> Result<Task> {
    let name = person.name();
    if let Some(comment) = &approval.comment {
        add_instruction(tx, task, format!("{name} rejected your {what}, and says:\n\n{comment}")).await?;
        return queue(tx, task, task.stage.back()).await;
    }
    // The agent could only guess, at the owner's cost.
    add_feedback(tx, task, format!("{name} rejected your {what}.")).await?;
    enter(tx, task, task.stage.back()).await?;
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

async fn complete(tx: &Tx, task: &Task, reason: Option<String>) -> Result<Task> {
    let ended = tasks::move_to(tx, task, Status::Completed, task.stage, reason).await?;
    clear_away(tx, &ended).await.map(|()| ended)
}

/// For a task that has ended: frees its checkout and its files, and starts those that waited for it.
pub(crate) async fn clear_away(tx: &Tx, task: &Task) -> Result<()> {
    vacate(tx, task).await?;
    tasks::start_dependents(tx, task.id).await
}

async fn vacate(tx: &Tx, task: &Task) -> Result<()> {
    match task.base_commit {
        Some(_) => crate::jobs::enqueue(tx, &AdvanceTask(task.id)).await?,
        None => crate::jobs::forget(tx, &AdvanceTask(task.id)).await?,
    }
    claims::release(tx, task).await
}

/// Returns the work to its agent. `why` is a sentence for a person, `feedback` is for the agent.
pub(crate) async fn send_back(tx: &Tx, task: &Task, why: &str, feedback: String) -> Result<Task> {
    tasks::change(tx, task.id, Changes { reworks: Set(task.reworks + 1), ..Default::default() }).await?;
    let returned = return_to_agent(tx, task, feedback).await?;
    if task.reworks < MAX_REWORKS {
        return Ok(returned);
    }
    block(tx, task.id, format!("It has been reworked {MAX_REWORKS} times and is still not ready. {why}")).await
}

/// [`send_back`], for what is no fault of the work, and so does not count as rework.
async fn return_to_agent(tx: &Tx, task: &Task, feedback: String) -> Result<Task> {
    add_feedback(tx, task, feedback).await?;
    enter(tx, task, task.stage.back()).await
}

/// For the worker that holds the task, and goes straight on with it.
pub(crate) async fn enter(tx: &Tx, task: &Task, stage: Stage) -> Result<Task> {
    // It may have given up its files while it was blocked.
    if task.status == Status::Blocked
        && let Some(reason) = claims::take(tx, task).await?
    {
        crate::jobs::forget(tx, &AdvanceTask(task.id)).await?;
        return tasks::move_to(tx, task, Status::Pending, stage, Some(reason)).await;
    }
    // A task that is at work already has been through this.
    if (!task.stage.is_work() || task.status == Status::Blocked)
        && let Some(diverted) = outside::divert(tx, task, stage).await?
    {
        return Ok(diverted);
    }
    tasks::move_to(tx, task, stage.status(), stage, None).await
}

pub(crate) async fn in_stage(tx: &Tx, id: TaskId, stages: &[Stage]) -> Result<Task> {
    let task = tasks::get(tx, id).await?;
    if task.status.has_ended() || !stages.contains(&task.stage) {
        return Err(Error::Conflict(format!("That cannot be done to #{id} in the {} stage.", task.stage)));
    }
    Ok(task)
}
