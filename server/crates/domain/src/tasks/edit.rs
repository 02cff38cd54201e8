//! Changing what a task asks for, whose it is, and how it is ranked, labelled and ordered.

use sea_orm::ActiveValue::Set;

use super::create::{DESCRIPTION, LABEL, TITLE};
use super::{Changes, Priority, Status, Task, change, claims, get, graph, owners, seen_by, send_to_agent, waiting};
use crate::events::{self, About};
use crate::pipeline::{self, AdvanceTask};
use crate::search::Index;
use crate::{Actor, Error, Json, PersonId, Result, Right, TaskId, Tx, input, jobs, pulls, workspaces};

/// `None` leaves a field as it is.
#[derive(Clone, Debug, Default)]
pub struct TaskChanges {
    /// A new title or description goes to the agent of a task that is under way, as a message would.
    pub title: Option<String>,
    pub description: Option<String>,
    pub owner: Option<PersonId>,
    pub priority: Option<Priority>,
    pub labels: Option<Vec<String>>,
    /// For a task that is under way, it is refused if another holds any of them.
    pub files: Option<Vec<String>>,
    /// Only for a task that is pending. It goes on waiting for its own subtasks.
    pub depends_on: Option<Vec<TaskId>>,
    /// Work that was submitted for another branch goes back to its agent, and needs a new approval.
    pub target_branch: Option<String>,
    pub revision: Option<String>,
}

pub async fn update(tx: &Tx, actor: &Actor, id: TaskId, changes: TaskChanges) -> Result<Task> {
    actor.require(Right::Work)?;
    let task = seen_by(tx, actor, id).await?;
    workspaces::get(tx, task.workspace_id).await?.refuse_if_archived()?;
    task.revision().admit(changes.revision.as_deref(), &format!("#{id}"))?;
    if let Some(owner) = changes.owner.filter(|&owner| owner != task.owner_id) {
        owners::give(tx, actor, &task, owner).await?;
    }
    let mut changed = reword(tx, actor, get(tx, id).await?, changes.title, changes.description).await?;
    if let Some(priority) = changes.priority.filter(|&priority| priority != task.priority) {
        change(tx, id, Changes { priority: Set(priority), ..Default::default() }).await?;
        jobs::rerank(tx, &AdvanceTask(id), pipeline::rank(priority, task.stage)).await?;
        changed.push(format!("the priority to {priority}"));
    }
    let labels = changes.labels.map(|labels| input::tags(&LABEL, &labels)).transpose()?;
    if let Some(labels) = labels.filter(|labels| *labels != *task.labels) {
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
        let task = get(tx, id).await?;
        change(tx, id, Changes { edits: Set(task.edits + 1), ..Default::default() }).await?;
        Index::TASKS.remove(tx, id.0).await?;
        Index::TASKS.add(tx, id.0, task.words()).await?;
        events::record(
            tx,
            About::Task(&task),
            "task.updated",
            actor,
            format!("changed {}: {}", task.label(), changed.join(", ")),
        )
        .await?;
        waiting::reconsider(tx, vec![id]).await?;
    }
    get(tx, id).await
}

/// Returns what it has changed.
async fn reword(
    tx: &Tx,
    actor: &Actor,
    task: Task,
    title: Option<String>,
    text: Option<String>,
) -> Result<Vec<String>> {
    let title = title.map(|title| TITLE.line(&title)).transpose()?.filter(|title| *title != task.title);
    let text = text.map(|text| DESCRIPTION.or_empty(&text)).transpose()?.filter(|text| *text != task.description);
    let (mut changed, mut news) = (Vec::new(), Vec::new());
    if let Some(title) = title {
        changed.push(format!("the title, which was {:?}", task.title));
        news.push(format!("The task's title is now: {title}"));
        change(tx, task.id, Changes { title: Set(title), ..Default::default() }).await?;
    }
    if let Some(text) = text {
        changed.push("the description".into());
        news.push(format!("The task's description is now:\n\n{text}"));
        change(tx, task.id, Changes { description: Set(text), ..Default::default() }).await?;
    }
    if !changed.is_empty() {
        change(tx, task.id, Changes { requesters: Set(task.requesters_with(actor.person())), ..Default::default() })
            .await?;
    }
    let under_way = !task.status.has_ended() && (task.has_begun() || task.status != Status::Pending);
    if !news.is_empty() && under_way && task.agent_id.is_some() {
        send_to_agent(tx, actor, &get(tx, task.id).await?, &news.join("\n\n")).await?;
    }
    Ok(changed)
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

fn listed(items: &[String]) -> String {
    const SHOWN_CHARS: usize = 300;
    if items.is_empty() { "none".into() } else { crate::abridge(&items.join(", "), SHOWN_CHARS) }
}
