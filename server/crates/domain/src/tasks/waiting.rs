//! A task starts once those it depends on are complete and nobody else owns its files.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use futures::FutureExt;
use futures::future::BoxFuture;
use sea_orm::ActiveValue::Set;

use super::{Changes, Stage, Status, Task, change, claims, get, graph, move_to};
use crate::agents::{self, Role};
use crate::events::{self, About, SERVER};
use crate::store::Signal;
use crate::{Db, Result, TaskId, Tx, pipeline, workspaces};

/// How the reason starts when a task is blocked by one that it depends on.
const LOST: &str = "It depends on #";

/// Has the task go on at its stage, or says what it waits for.
pub(crate) async fn start_or_wait(tx: &Tx, task: Task) -> Result<Task> {
    let task = look(tx, task).await?;
    if task.status == Status::Completed {
        start_dependents(tx, task.id).await?;
    }
    Ok(task)
}

/// For when a task has ended, or has been brought back.
pub(crate) async fn start_dependents(tx: &Tx, task: TaskId) -> Result<()> {
    reconsider(tx, dependents(tx, task).await?).await
}

/// Has waiting tasks look again at what they wait for, the most urgent first and then the oldest. A parent that this
/// completes adds its own dependents to the list, so a chain of any length takes no stack.
pub(super) fn reconsider(tx: &Tx, ids: Vec<TaskId>) -> BoxFuture<'_, Result<()>> {
    let work_through = async move {
        let (mut added, mut waiting) = (ids, BTreeSet::new());
        loop {
            for id in added.drain(..) {
                waiting.insert((Reverse(get(tx, id).await?.priority), id));
            }
            let Some((_, id)) = waiting.pop_first() else { return Ok(()) };
            let task = get(tx, id).await?;
            if task.status != Status::Pending
                && !task.status_reason.as_ref().is_some_and(|reason| reason.starts_with(LOST))
            {
                continue;
            }
            let task = look(tx, task).await?;
            if task.status == Status::Completed {
                added = dependents(tx, id).await?;
            } else if task.status == task.stage.queued_status() {
                events::record(tx, About::Task(&task), "task.ready", SERVER, format!("queued {}", task.label()))
                    .await?;
            }
        }
    };
    work_through.boxed()
}

async fn look(tx: &Tx, mut task: Task) -> Result<Task> {
    let needed = graph::needed(tx, task.id).await?;
    let subtasks = needed.iter().filter(|other| other.is_subtask).count();
    if subtasks == 0 && (task.agent_id.is_none() || awaits_subtasks(tx, &task).await?) {
        let reason = match (&task.feature_branch, graph::subtasks(tx, &[task.id]).await?.is_empty()) {
            (Some(_), _) => Some("Waiting for subtasks to land on its feature branch. Add one."),
            (None, false) => Some("It has no agent, and no subtask left. Assign it, or add one."),
            (None, true) => None,
        };
        tx.signal(Signal::FreeTask(task.workspace_id));
        return wait(tx, task, reason.map(Into::into)).await;
    }
    if let Some(lost) = needed.iter().find(|other| is_lost(other.status)) {
        let reason = format!("{LOST}{}, which ended without being completed. Retry to go on without it.", lost.id);
        return pipeline::block(tx, task.id, reason).await;
    }
    if let Some(unfinished) = needed.iter().find(|other| other.status != Status::Completed) {
        // Or else it could stand in line before a task that it waits for.
        claims::release(tx, &task).await?;
        let which = if unfinished.is_subtask { "its subtask " } else { "" };
        return wait(tx, task, Some(format!("Waiting for {which}#{}.", unfinished.id))).await;
    }
    if subtasks > 0 && task.feature_branch.is_some() && task.start_branch != task.feature_branch {
        task = take_up_feature_branch(tx, task).await?;
    } else if task.agent_id.is_none() {
        return pipeline::complete_by_subtasks(tx, &task, subtasks).await;
    }
    match claims::take(tx, &task).await? {
        Some(reason) => wait(tx, task, Some(reason)).await,
        None => pipeline::queue(tx, &task, first_stage(tx, &task).await?).await,
    }
}

/// A task with a feature branch comes after its subtasks, unless its agent is the one to plan them.
async fn awaits_subtasks(db: &Db, task: &Task) -> Result<bool> {
    Ok(task.feature_branch.is_some() && !task.has_begun() && !agents::of_task(db, task).await?.role.plans())
}

async fn dependents(db: &Db, task: TaskId) -> Result<Vec<TaskId>> {
    Ok(graph::dependents(db, &[task]).await?.into_iter().map(|(_, waiting)| waiting).collect())
}

/// For when a person has chosen to go on without the dependencies that were never completed.
pub(super) async fn drop_lost_dependencies(tx: &Tx, task: TaskId) -> Result<()> {
    let lost = graph::needed(tx, task).await?.into_iter().filter(|other| is_lost(other.status));
    graph::unlink(tx, task, lost.map(|other| other.id)).await
}

async fn wait(tx: &Tx, task: Task, reason: Option<String>) -> Result<Task> {
    if task.status == Status::Pending && task.status_reason == reason {
        return Ok(task);
    }
    move_to(tx, &task, Status::Pending, task.stage, reason).await
}

/// The stage that it is in, or a plan if it has yet to begin and the pipeline wants one.
async fn first_stage(db: &Db, task: &Task) -> Result<Stage> {
    if task.stage != Stage::Code || task.base_commit.is_some() || task.plan.is_some() || task.unattended {
        return Ok(task.stage);
    }
    let workspace = workspaces::get(db, task.workspace_id).await?;
    let wanted = workspace.repo_url.is_some() && workspace.pipeline.wants_plan_for(&task.files);
    Ok(if wanted && agents::of_task(db, task).await?.role.writes() { Stage::Plan } else { Stage::Code })
}

/// Its subtasks have all landed there. Unless it has a writer of its own, nothing is added before the pipeline.
async fn take_up_feature_branch(tx: &Tx, task: Task) -> Result<Task> {
    let own = match task.agent_id {
        Some(id) => agents::get(tx, id).await?.role.writes().then_some(id),
        None => None,
    };
    let changes = Changes {
        agent_id: Set(Some(own.unwrap_or(agents::holding(tx, Role::Coder).await?.id))),
        unattended: Set(own.is_none()),
        start_branch: Set(task.feature_branch),
        start_pull_request: Set(None),
        work_commit: Set(None),
        ..Default::default()
    };
    change(tx, task.id, changes).await?;
    get(tx, task.id).await
}

fn is_lost(status: Status) -> bool {
    matches!(status, Status::Cancelled | Status::Failed)
}
