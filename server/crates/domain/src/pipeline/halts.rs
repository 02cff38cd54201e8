//! When a task cannot go on.

use sea_orm::ActiveValue::Set;

use super::{AdvanceTask, merge_queue, queue};
use crate::chats::{self, Remind, cards};
use crate::events::{self, About, Progress, SERVER};
use crate::input::abridge;
use crate::runs::{self, Step, Subject};
use crate::store::Signal;
use crate::tasks::{self, Changes, Stage, Status, Task, claims};
use crate::workspaces::{Workspace, WorkspaceState};
use crate::{Db, Json, Result, TaskId, Tx, agents, approvals, freeze, jobs, money, receipts};

const REASON_CHARS: usize = 1500;

/// Stops the task until a person retries it.
pub async fn block(tx: &Tx, id: TaskId, reason: String) -> Result<Task> {
    jobs::forget(tx, &AdvanceTask(id)).await?;
    halt(tx, id, &reason, "").await
}

/// Shows the task as blocked but keeps its job, for when Muster will notice by itself that the cause is gone.
pub async fn hold(tx: &Tx, id: TaskId, reason: String) -> Result<Task> {
    halt(tx, id, &reason, "It goes on by itself once that is mended.").await
}

/// [`hold`], for a cap.
pub async fn hold_for_budget(tx: &Tx, id: TaskId, reason: String) -> Result<()> {
    hold(tx, id, reason).await?;
    tasks::change(tx, id, Changes { over_budget: Set(true), ..Default::default() }).await
}

/// For a run that is getting nowhere. Another agent of the role takes over, or else the owner is asked.
pub async fn escalate(tx: &Tx, id: TaskId, cause: &str) -> Result<()> {
    let task = tasks::get(tx, id).await?;
    if !hand_over(tx, &task, cause).await? {
        close_run(tx, &task).await?;
        block(tx, id, with_attempts(tx, &task, cause, 1).await?).await?;
    }
    Ok(())
}

/// Why no agent may work in the workspace now, if that is so.
pub async fn standstill(db: &Db, workspace: &Workspace) -> Result<Option<String>> {
    if workspace.state != WorkspaceState::Active {
        return Ok(Some(format!("The workspace {} is {}.", workspace.name, workspace.state)));
    }
    Ok(freeze::current(db).await?.map(|freeze| freeze.reason()))
}

/// [`wait`], for a [`standstill`].
pub async fn stand_by(tx: &Tx, id: TaskId, reason: String) -> Result<()> {
    merge_queue::leave(tx, id).await?;
    wait(tx, id, reason).await
}

/// Says why a task is not moving, when that needs nobody's attention. One that is blocked stays so.
pub async fn wait(tx: &Tx, id: TaskId, reason: String) -> Result<()> {
    let task = tasks::get(tx, id).await?;
    if task.status != Status::Blocked && task.status_reason.as_ref() != Some(&reason) {
        tasks::move_to(tx, &task, task.stage.queued_status(), task.stage, Some(reason)).await?;
        tx.signal(Signal::Progress(Progress::Task(id)));
    }
    Ok(())
}

/// Returns whether there was another agent. It gets the files as they are, and a run of its own.
pub(super) async fn hand_over(tx: &Tx, task: &Task, cause: &str) -> Result<bool> {
    let failing =
        if task.stage.is_work() { Some(agents::of_task(tx, task).await?) } else { agents::judge_of(tx, task).await? };
    // Nobody has asked for a model to be paid for what an outside agent was doing.
    let Some(failing) = failing.filter(|agent| !agent.is_outside()) else { return Ok(false) };
    let failed: Vec<_> = task.failed_agents.iter().copied().chain([failing.id]).collect();
    let next = if task.stage.is_work() {
        agents::colleague(tx, &failing, &failed).await?
    } else {
        agents::judge_except(tx, task, &failed).await?
    };
    let Some(next) = next else { return Ok(false) };
    close_run(tx, task).await?;
    let agent_id = Set(if task.stage.is_work() { Some(next.id) } else { task.agent_id });
    tasks::change(tx, task.id, Changes { agent_id, failed_agents: Set(Json(failed)), ..Default::default() }).await?;
    let summary =
        format!("handed {} from {} to {}: {}", task.label(), failing.name, next.name, abridge(cause, REASON_CHARS));
    events::record(tx, About::Task(task), "task.handed_over", SERVER, summary).await?;
    jobs::forget(tx, &AdvanceTask(task.id)).await?;
    queue(tx, task, task.stage).await.map(|_| true)
}

/// The cause, with what it has taken to get this far.
pub(super) async fn with_attempts(db: &Db, task: &Task, cause: &str, attempts: i32) -> Result<String> {
    let before: Vec<_> = agents::by_ids(db, &task.failed_agents).await?.into_iter().map(|agent| agent.name).collect();
    let before =
        if before.is_empty() { String::new() } else { format!(", after {} had failed too", before.join(" and ")) };
    let spend = money::of_tasks(db, &[task.id]).await?.remove(&task.id).unwrap_or_default();
    let attempts = if attempts == 1 { "1 attempt".into() } else { format!("{attempts} attempts") };
    Ok(format!("{} That was {attempts}{before}. {} {spend}.", abridge(cause, REASON_CHARS / 2), cards::SPENT))
}

/// The next run starts with an empty context, so it is told again why the work last came back.
pub(crate) async fn close_run(tx: &Tx, task: &Task) -> Result<()> {
    if task.stage == Stage::PlanApproval {
        let Some(plan) = approvals::pending_for(tx, &[task.id]).await?.pop() else { return Ok(()) };
        return runs::close(tx, Subject::Plan(task.id, plan.id)).await;
    }
    if !task.stage.is_work() {
        return runs::close(tx, Subject::Review(task.id, receipts::current(tx, task.id).await?.id, task.stage)).await;
    }
    if let Some(transcript) = runs::resume(tx, Subject::Work(task.id)).await? {
        let request = transcript.steps().iter().skip(1).filter_map(Step::request).next_back();
        let untold =
            request.filter(|request| !task.instructions.contains(request)).into_iter().chain(task.feedback.as_deref());
        let feedback = Set(Some(untold.collect::<Vec<_>>().join("\n\n")).filter(|feedback| !feedback.is_empty()));
        tasks::change(tx, task.id, Changes { feedback, ..Default::default() }).await?;
    }
    runs::close(tx, Subject::Work(task.id)).await
}

/// The person is told once for each reason.
async fn halt(tx: &Tx, id: TaskId, reason: &str, next: &str) -> Result<Task> {
    let (task, reason) = (tasks::get(tx, id).await?, abridge(reason, REASON_CHARS));
    merge_queue::leave(tx, id).await?;
    if task.status == Status::Blocked && task.status_reason.as_ref() == Some(&reason) {
        return Ok(task);
    }
    events::record(tx, About::Task(&task), "task.blocked", SERVER, format!("stopped {}: {reason}", task.label()))
        .await?;
    // A cap or a wrong key stops a whole queue at once, and one message says enough.
    let is_news = !tasks::just_blocked_alike(tx, &task, &reason).await?;
    let blocked = tasks::move_to(tx, &task, Status::Blocked, task.stage, Some(reason)).await?;
    if is_news {
        chats::tell_owner(tx, &blocked, cards::blocked(tx, &blocked, next).await?).await?;
        Remind::later(tx, id).await?;
    }
    claims::release_later(tx, &task).await.map(|()| blocked)
}
