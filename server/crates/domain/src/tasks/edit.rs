//! Changing how a task is ranked, labelled and ordered.

use sea_orm::ActiveValue::Set;

use super::{Changes, Priority, Task, change, claims, get, graph, send_to_agent, waiting};
use crate::events::{self, About};
use crate::input::{self, Field, within_limit};
use crate::pipeline::{self, AdvanceTask};
use crate::{Actor, Error, Json, Result, Right, TaskId, Tx, jobs, pulls};

const LABEL: Field = Field { name: "labels", label: "label", max_chars: 50 };
const MAX_LABELS: usize = 20;

/// `None` leaves a field as it is.
#[derive(Clone, Debug, Default)]
pub struct TaskChanges {
    pub priority: Option<Priority>,
    pub labels: Option<Vec<String>>,
    /// For a task that is under way, it is refused if another holds any of them.
    pub files: Option<Vec<String>>,
    /// Only for a task that is pending. It goes on waiting for its own subtasks.
    pub depends_on: Option<Vec<TaskId>>,
    /// Work that was submitted for another branch goes back to its agent, and needs a new approval.
    pub target_branch: Option<String>,
}

pub async fn update(tx: &Tx, actor: &Actor, id: TaskId, changes: TaskChanges) -> Result<Task> {
    actor.require(Right::Work)?;
    let (task, mut changed) = (get(tx, id).await?, Vec::new());
    if let Some(priority) = changes.priority.filter(|&priority| priority != task.priority) {
        change(tx, id, Changes { priority: Set(priority), ..Default::default() }).await?;
        jobs::rerank(tx, &AdvanceTask(id), pipeline::rank(priority, task.stage)).await?;
        changed.push(format!("the priority to {priority}"));
    }
    if let Some(labels) = changes.labels.as_deref().map(labels).transpose()?.filter(|labels| *labels != *task.labels) {
        changed.push(format!("the labels to {}", listed(&labels)));
        change(tx, id, Changes { labels: Set(Json(labels)), ..Default::default() }).await?;
    }
    if let Some(files) = changes.files
        && let Some(files) = claims::replace(tx, &task, &files).await?
    {
        changed.push(format!("the files to {}", listed(&files)));
    }
    if let Some(needed) = changes.depends_on {
        if task.has_begun() || task.status.has_ended() {
            return Err(Error::Conflict(format!("#{id} has already been started, so it cannot wait for other tasks.")));
        }
        changed.push(format!(
            "what it waits for to {}",
            listed(&needed.iter().map(|id| format!("#{id}")).collect::<Vec<_>>())
        ));
        graph::replace(tx, &task, needed).await?;
    }
    let branch = input::branch("targetBranch", changes.target_branch.as_deref())?;
    if let Some(branch) = branch.filter(|branch| task.branch.as_ref() != Some(branch)) {
        changed.push(format!("the target to {branch}"));
        retarget(tx, actor, get(tx, id).await?, branch).await?;
    }
    if !changed.is_empty() {
        events::record(
            tx,
            About::Task(&task),
            "task.updated",
            actor.name(),
            format!("changed {}: {}", task.label(), changed.join(", ")),
        )
        .await?;
        waiting::reconsider(tx, vec![id]).await?;
    }
    get(tx, id).await
}

async fn retarget(tx: &Tx, actor: &Actor, task: Task, branch: String) -> Result<()> {
    let has_pull_request = pulls::of_task(tx, task.id).await?.is_some_and(|pull| pull.number.is_some());
    if task.status.has_ended() || task.into_feature_branch || has_pull_request {
        return Err(Error::Conflict(format!(
            "#{} has ended, or its target is set by its feature branch or its pull request.",
            task.id
        )));
    }
    let news =
        format!("The task's target is now the branch {branch}. If that changes nothing for your work, end your turn.");
    change(tx, task.id, Changes { branch: Set(Some(branch)), ..Default::default() }).await?;
    if task.base_commit.is_some() && task.agent_id.is_some() {
        send_to_agent(tx, actor, &task, &news).await?;
    }
    Ok(())
}

/// In lower case, sorted, and each once.
pub(super) fn labels(given: &[String]) -> Result<Vec<String>> {
    within_limit(LABEL.name, given.len(), MAX_LABELS)?;
    let labels = given.iter().filter(|label| !label.trim().is_empty()).map(|label| LABEL.line(&label.to_lowercase()));
    let mut labels = labels.collect::<Result<Vec<_>>>()?;
    labels.sort();
    labels.dedup();
    Ok(labels)
}

fn listed(items: &[String]) -> String {
    const SHOWN_CHARS: usize = 300;
    if items.is_empty() { "none".into() } else { crate::abridge(&items.join(", "), SHOWN_CHARS) }
}
