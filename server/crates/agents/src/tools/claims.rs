//! Claiming tasks, and their files.

use muster_domain::pipeline::outside;
use muster_domain::tasks::{self, claims};
use muster_domain::{Error, Result, TaskId, Tx, workspaces};
use schemars::JsonSchema;
use serde::Deserialize;

use super::schema::{Reference, optional_number};
use super::{Action, Caller, Report, Tool};
use crate::roles;

/// Says which of these files other tasks hold right now. A write to one of those is refused.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckFileConflicts {
    /// Paths or globs.
    files: Vec<String>,
    workspace: Option<Reference>,
}

impl Tool for CheckFileConflicts {
    const NAME: &str = "check_file_conflicts";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let workspace = caller.workspace(store.db(), self.workspace).await?;
            let clashes = claims::clashes(store.db(), &caller.actor, workspace, &self.files, caller.task).await?;
            let lines: Vec<_> = clashes.iter().map(|clash| format!("{clash}.")).collect();
            let output = if lines.is_empty() { "No other task holds any of them.".into() } else { lines.join("\n") };
            Ok(Report::success("Looked for other tasks' files", output))
        })
    }
}

/// Claims a task, by default the next, or files for the one that you are on. A free file needs no claim.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskClaim {
    task: Option<Reference>,
    /// Paths or globs that no other task may change until yours ends.
    files: Option<Vec<String>>,
}

impl Tool for TaskClaim {
    const NAME: &str = "task_claim";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let (named, files) = (optional_number("task", self.task)?.map(TaskId), self.files.unwrap_or_default());
            let Some(own) = caller.task else { return claim_task(&tx, &caller, named, &files).await };
            if named.is_some_and(|named| named != own) {
                return Err(Error::Conflict(format!("You are on #{own}, and can claim only files for that.")));
            }
            let held = claims::claim_more(&tx, &caller.actor, own, &files).await?.files.join(", ");
            Ok(Report::success(format!("Claimed {}", files.join(", ")), format!("Your task now holds: {held}")))
        })
    }
}

async fn claim_task(tx: &Tx, caller: &Caller, id: Option<TaskId>, files: &[String]) -> Result<Report> {
    let Some(mut task) = tasks::claim(tx, &caller.actor, id).await? else {
        return Ok(Report::success("Found no task", "No task is ready for you. Wait with get_messages."));
    };
    if !files.is_empty() {
        task = claims::claim_more(tx, &caller.actor, task.id, files).await?;
    }
    let workspace = workspaces::get(tx, task.workspace_id).await?;
    let start = task.start_branch.as_ref().map(|branch| format!("Start from the branch {branch}."));
    let start = start.or(task.start_pull_request.map(|number| format!("Start from pull request {number}.")));
    let assignment = roles::assignment(&task);
    let news = task.feedback.clone().filter(|news| !assignment.contains(news));
    let parts = [Some(assignment), start, news, Some(outside::how_to_hand_in(&task, &workspace))];
    Ok(Report::success(
        format!("Claimed {}", task.label()),
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
    ))
}
