//! Which task owns which files.

use muster_domain::tasks::{self, claims};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Report, Tool};

/// Says which of these files other tasks hold right now. A write to one of those is refused.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckFileConflicts {
    /// Paths or globs.
    files: Vec<String>,
}

impl Tool for CheckFileConflicts {
    const NAME: &str = "check_file_conflicts";

    fn action(self) -> Action {
        Action::query(async move |store, caller| {
            let task = tasks::get(store.db(), caller.own_task()?).await?;
            let clashes =
                claims::clashes(store.db(), &caller.actor, task.workspace_id, &self.files, Some(task.id)).await?;
            let lines: Vec<_> = clashes.iter().map(|clash| format!("{clash}.")).collect();
            let output = if lines.is_empty() { "No other task holds any of them.".into() } else { lines.join("\n") };
            Ok(Report::success("Looked for other tasks' files", output))
        })
    }
}

/// Claims files for your task, so that no other changes them until it ends. You need no claim to write a free file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskClaim {
    /// Paths or globs.
    files: Vec<String>,
}

impl Tool for TaskClaim {
    const NAME: &str = "task_claim";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let held = claims::claim_more(&tx, &caller.actor, caller.own_task()?, &self.files).await?.files.join(", ");
            Ok(Report::success(format!("Claimed {}", self.files.join(", ")), format!("Your task now holds: {held}")))
        })
    }
}
