//! A task starts once those it depends on are complete and nobody else owns its files.

use std::cmp::Reverse;

use futures::FutureExt;
use futures::future::BoxFuture;
use sea_orm::ActiveValue::Set;

use super::{Changes, Stage, Status, Task, change, claims, get, graph, move_to};
use crate::agents::{self, Role};
use crate::events::{self, About, SERVER};
use crate::{Db, Result, TaskId, Tx, pipeline, workspaces};

/// Has the task go on at its stage, or says what it waits for.
pub(crate) async fn start_or_wait(tx: &Tx, mut task: Task) -> Result<Task> {
    let needed = graph::needed(tx, task.id).await?;
    let subtasks = needed.iter().filter(|other| other.is_subtask).count();
    if task.agent_id.is_none() && subtasks == 0 {
        return wait(tx, task, None).await;
    }
    if let Some(lost) = needed.iter().find(|other| is_lost(other.status)) {
        let reason =
            format!("It depends on #{}, which ended without being completed. Retry to go on without it.", lost.id);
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

/// For when a task has ended.
pub(crate) async fn start_dependents(tx: &Tx, task: TaskId) -> Result<()> {
    reconsider_all(tx, graph::dependents(tx, &[task]).await?.into_iter().map(|(_, waiting)| waiting).collect()).await
}

/// The most urgent first, and then the oldest.
pub(super) async fn reconsider_all(tx: &Tx, ids: Vec<TaskId>) -> Result<()> {
    let mut order = Vec::new();
    for id in ids {
        order.push((Reverse(get(tx, id).await?.priority), id));
    }
    order.sort_unstable();
    for (_, id) in order {
        reconsider(tx, id).await?;
    }
    Ok(())
}

/// Has a pending task look again at what it waits for. Boxed, since a parent that this completes has others look.
pub(super) fn reconsider(tx: &Tx, id: TaskId) -> BoxFuture<'_, Result<()>> {
    let look = async move {
        let task = get(tx, id).await?;
        if task.status == Status::Pending {
            let task = start_or_wait(tx, task).await?;
            if task.status == task.stage.queued_status() {
                events::record(tx, About::Task(&task), "task.ready", SERVER, format!("queued {}", task.label()))
                    .await?;
            }
        }
        Ok(())
    };
    look.boxed()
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
