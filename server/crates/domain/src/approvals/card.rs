//! How an approval is put to a person.

use super::{Approval, ApprovalKind, Permit};
use crate::chats::{Notice, literal};
use crate::input::abridge;
use crate::pipeline::{fenced, short};
use crate::receipts::{self, ChangedFile, FileChange, Receipt};
use crate::tasks::{self, Task};
use crate::{ApprovalId, Db, Result, workspaces};

const FILES_SHOWN: usize = 10;
const SUMMARY_CHARS: usize = 1500;

/// One paragraph of plain text, all of it the server's own word.
pub(super) fn merge_summary(task: &Task, receipt: &Receipt) -> String {
    let files = listed(&receipt.files).join(", ");
    format!("Merge {} into {}. {} Changes {files}.", task.label(), receipt.branch, check_result(receipt))
}

/// Plain text that ends with the whole command.
pub(super) fn permit_summary(task: &Task, permit: &Permit) -> String {
    let commit = permit.commit.as_deref().map(short).unwrap_or_default();
    let what = match permit.kind {
        ApprovalKind::Setup if !permit.files.is_empty() => {
            format!(
                "changes {}. Run the set-up on its commit {commit}",
                abridge(&permit.files.join(", "), SUMMARY_CHARS).escape_debug()
            )
        }
        ApprovalKind::Setup => format!("needs the set-up. Run it on commit {commit}"),
        ApprovalKind::Check => format!("needs the check. Run it on commit {commit}"),
        ApprovalKind::Command | ApprovalKind::Merge => "asks to run a command".into(),
    };
    let how = match (permit.unconfined, &permit.hosts[..]) {
        (true, _) => {
            "UNCONFINED, since the sandbox does not work here. It can read, change and send all that Muster's user can"
                .into()
        }
        (false, []) => "with the network, to any public host".into(),
        (false, hosts) => format!("with the network, to {}", hosts.join(", ")),
    };
    format!("{} {what}, {how}.\n\n{}", task.label(), visible(&permit.command))
}

pub(crate) async fn card(db: &Db, approval: &Approval) -> Result<Notice> {
    let (number, task) = (approval.id, tasks::get(db, approval.task_id).await?);
    let text = match approval.summary.split_once("\n\n").filter(|_| approval.kind != ApprovalKind::Merge) {
        Some((question, command)) => {
            let always = if approval.hosts.is_empty() {
                String::new()
            } else {
                format!(" `approve {number} always` also allows its hosts from now on.")
            };
            format!(
                "{}\n\n{}\n\nReply `approve {number}` or `reject {number}`.{always}",
                literal(question),
                fenced(command)
            )
        }
        None => merge_card(db, number, &task).await?,
    };
    Ok(Notice { text, approval: Some(number) })
}

/// The server's facts come first, and the agent's words are set apart as a quotation, so it cannot forge them.
async fn merge_card(db: &Db, number: ApprovalId, task: &Task) -> Result<String> {
    let receipt = receipts::current(db, task.id).await?;
    let workspace = workspaces::get(db, task.workspace_id).await?;
    let files = listed(&receipt.files).iter().map(|file| format!("- {}\n", literal(file))).collect::<String>();
    let quoted = abridge(&receipt.summary, SUMMARY_CHARS).replace('\r', "");
    let quoted = quoted.lines().map(|line| format!("> {line}\n")).collect::<String>();
    Ok(format!(
        "**Merge {}?**\n\n{}, commit `{}` into {}. {} The reviewer approved it.\n\n{files}\n{quoted}\n\
         Reply `approve {number}`, or `reject {number}` and what to change.",
        literal(&task.label()),
        literal(&workspace.name),
        short(&receipt.commit),
        literal(&receipt.branch),
        check_result(&receipt),
    ))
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

/// Spells out the characters that do not show, or that change how others do.
fn visible(command: &str) -> String {
    let shown = |c: char| if "\n\t\\'\"".contains(c) { c.to_string() } else { c.escape_debug().to_string() };
    command.chars().map(shown).collect()
}
