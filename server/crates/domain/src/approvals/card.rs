//! How an approval is put to a person.

use super::Approval;
use crate::chats::{Notice, literal};
use crate::input::abridge;
use crate::pipeline::short;
use crate::receipts::{self, ChangedFile, FileChange, Receipt};
use crate::tasks::{self, Task};
use crate::{Db, Result, workspaces};

const FILES_SHOWN: usize = 10;
const SUMMARY_CHARS: usize = 1500;

/// One paragraph of plain text, all of it the server's own word.
pub(super) fn summary(task: &Task, receipt: &Receipt) -> String {
    let files = listed(&receipt.files).join(", ");
    format!("Merge {} into {}. {} Changes {files}.", task.label(), receipt.branch, check_result(receipt))
}

/// The server's facts come first, and the agent's words are set apart as a quotation, so it cannot forge them.
pub(crate) async fn card(db: &Db, approval: &Approval) -> Result<Notice> {
    let task = tasks::get(db, approval.task_id).await?;
    let receipt = receipts::current(db, task.id).await?;
    let workspace = workspaces::get(db, task.workspace_id).await?;
    let number = approval.id;
    let files = listed(&receipt.files).iter().map(|file| format!("- {}\n", literal(file))).collect::<String>();
    let quoted = abridge(&receipt.summary, SUMMARY_CHARS).replace('\r', "");
    let quoted = quoted.lines().map(|line| format!("> {line}\n")).collect::<String>();
    let text = format!(
        "**Merge {}?**\n\n{}, commit `{}` into {}. {} The reviewer approved it.\n\n{files}\n{quoted}\n\
         Reply `approve {number}`, or `reject {number}` and what to change.",
        literal(&task.label()),
        literal(&workspace.name),
        short(&receipt.commit),
        literal(&receipt.branch),
        check_result(&receipt),
    );
    Ok(Notice { text, approval: Some(number) })
}

/// Work that failed its check never gets this far.
fn check_result(receipt: &Receipt) -> &'static str {
    if receipt.checks_passed == Some(true) {
        "Checks passed."
    } else {
        "UNCHECKED: this workspace has no check command."
    }
}

fn listed(files: &[ChangedFile]) -> Vec<String> {
    let more = files.len().saturating_sub(FILES_SHOWN);
    let shown = files.iter().take(FILES_SHOWN).map(|file| match file.change {
        FileChange::Deleted => format!("{} (deleted)", file.path),
        _ if file.binary => format!("{} (binary)", file.path),
        _ => format!("{} (+{} −{})", file.path, file.added, file.removed),
    });
    shown.chain((more > 0).then(|| format!("and {more} more"))).collect()
}
