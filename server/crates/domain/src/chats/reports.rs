//! The answers to the commands that only ask.

use super::{Command, Conversation, Notice, literal};
use crate::money::{self, Scope};
use crate::pipeline::{fenced, short};
use crate::tasks::{self, Status, Task, TaskFilter};
use crate::{Actor, ApprovalId, Db, Error, PageRequest, Result, TaskId, approvals, freeze, receipts};

const LISTED: i32 = 15;
/// A few messages' worth. More is better read in the dashboard.
const DIFF_BYTES: usize = 10_000;

pub(super) async fn status(db: &Db, actor: &Actor) -> Result<String> {
    let mut lines = freeze::current(db).await?.map(|freeze| literal(&freeze.reason()) + "\n\n").unwrap_or_default();
    for status in [Status::Blocked, Status::Review, Status::InProgress, Status::Assigned] {
        let filter = TaskFilter { status: Some(status), ..Default::default() };
        let page = tasks::list(db, actor, &filter, &PageRequest::first(LISTED)).await?;
        lines.extend(page.items.iter().map(line));
        if page.has_more {
            lines +=
                &format!("- and {} more like these\n", tasks::count(db, actor, &filter).await? - i64::from(LISTED));
        }
    }
    Ok(if lines.is_empty() { "Nothing is under way, and nothing needs you.".into() } else { lines })
}

pub(super) async fn newest_tasks(db: &Db, actor: &Actor) -> Result<String> {
    let newest = tasks::list(db, actor, &TaskFilter::default(), &PageRequest::first(LISTED)).await?.items;
    Ok(if newest.is_empty() { "There are no tasks yet.".into() } else { newest.iter().map(line).collect() })
}

pub(super) async fn budget(db: &Db, actor: &Actor, conversation: &Conversation) -> Result<String> {
    let report = money::report(db, actor).await?;
    let mut text = literal(&format!("Spent today: {}. This month: {}.", report.today, report.month)) + "\n\n";
    for (cap, spend) in money::overview(db, actor).await? {
        // A person's own use tells a group of their other workspaces.
        if let Some(spend) = spend.filter(|_| conversation.group_id.is_none() || cap.scope == Scope::Workspace) {
            text += &format!("- {}\n", literal(&format!("{} has {}", cap.name(db).await?, cap.usage(spend))));
        }
    }
    Ok(text)
}

/// The number may be a task's, or that of its approval.
pub(super) async fn diff(db: &Db, actor: &Actor, number: TaskId) -> Result<Notice> {
    let id = approvals::find(db, actor, ApprovalId(number.0)).await?.map_or(number, |approval| approval.task_id);
    let task = tasks::seen_by(db, actor, id).await?;
    let receipt = receipts::latest(db, id).await?;
    let receipt = receipt.ok_or_else(|| Error::Conflict(format!("#{id} has not submitted a change.")))?;
    let diff = receipts::diff(db, &receipt).await?;
    let mut patch = String::new();
    for (file, hunks) in &diff.files {
        patch += &format!(
            "=== {} ({}, +{} −{})\n{hunks}\n",
            file.path.escape_debug(),
            file.change,
            file.added,
            file.removed
        );
    }
    let cut = if diff.cut || patch.len() > DIFF_BYTES { "\n\nThat is only its start." } else { "" };
    patch.truncate(patch.floor_char_boundary(DIFF_BYTES));
    let text =
        format!("**{}**, commit `{}`:\n\n{}{cut}", literal(&task.label()), short(&receipt.commit), fenced(&patch));
    Ok(Notice { footer: format!("[See the diff](/tasks/{id})"), ..text.into() }.about(id))
}

pub(super) fn help() -> String {
    let commands = Command::MENU.map(|(name, _, what)| format!("- `{}`: {what}\n", usage(name))).concat();
    format!(
        "Tell me what you want done, in your own words. Reply to a task's message to write to its agent. These work \
         without a model:\n\n{commands}"
    )
}

/// Such as "/retry N".
pub(super) fn usage(name: &str) -> String {
    let takes = Command::MENU.iter().find(|(known, ..)| *known == name).map_or("", |(_, takes, _)| takes);
    format!("/{name} {takes}").trim_end().into()
}

fn line(task: &Task) -> String {
    let state = task.status.to_string().replace('_', " ");
    let why = task.news().unwrap_or_default();
    format!("- **{}**: {state}. {}\n", literal(&task.label()), literal(why))
}
