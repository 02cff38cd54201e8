//! An agent that cannot write reads the submitted diff, and passes it or sends it back.

use std::fmt::Write;

use muster_domain::agents;
use muster_domain::pipeline::{fenced, short};
use muster_domain::receipts::{self, Diff, Receipt};
use muster_domain::runs::{self, NewRun, Subject, Transcript};

use super::Shift;
use crate::halt::Halt;
use crate::runner::Ending;
use crate::{roles, tools};

/// Patches that do not fit in the first prompt are left for `git_diff`.
const PROMPT_DIFF_BYTES: usize = 60_000;
const PROMPT_FILES: usize = 500;

pub(super) async fn review(shift: Shift<'_>) -> Result<(), Halt> {
    let receipt = receipts::current(shift.lease.db(), shift.task.id).await?;
    let subject = Subject::Review(shift.task.id, receipt.id);
    let mut runner = shift.runner(match runs::resume(shift.lease.db(), subject).await? {
        Some(transcript) => transcript,
        None => start(shift, &receipt, subject).await?,
    });
    while let Ending::Said(_) = runner.run().await? {
        runner.remind("your review counts only once you call respond_review.", "gave no verdict")?;
    }
    Ok(())
}

async fn start(shift: Shift<'_>, receipt: &Receipt, subject: Subject) -> Result<Transcript, Halt> {
    let Shift { crew, lease, task, workspace, .. } = shift;
    let guide = crew.guides.of(&shift.site()?.repository, workspace.id, &receipt.base_commit).await?;
    let checked = match receipt.checks_passed {
        Some(true) => "The workspace's check passed on it.",
        _ => "The workspace has no check, so nothing has run it.",
    };
    let prompt = format!(
        "Review commit {} for this task. {checked}\n\n{}\n\n## What its author says\n\n{}\n\n## The diff\n\n{}",
        short(&receipt.commit),
        roles::assignment(task),
        fenced(&receipt.summary),
        fenced(&shown(&receipts::diff(lease.db(), receipt).await?)),
    );
    let run = NewRun {
        subject,
        agent: agents::reviewer_of(lease.db(), task).await?,
        person: task.owner_id,
        system: crew.roles.reviewer(workspace, &guide).await?,
        tools: tools::for_review(),
        prompt,
    };
    Ok(lease.write(async |tx| runs::start(&tx, run).await).await?)
}

fn shown(diff: &Diff) -> String {
    let mut text = String::new();
    for (file, patch) in diff.files.iter().take(PROMPT_FILES) {
        let kind = if file.binary { ", binary" } else { "" };
        let from = file.old_path.as_ref().map(|old| format!(" from {old}")).unwrap_or_default();
        let _ = writeln!(text, "=== {} ({}{from}{kind}, +{} -{})", file.path, file.change, file.added, file.removed);
        text +=
            if text.len() + patch.len() <= PROMPT_DIFF_BYTES { patch } else { "(Left out for size: use git_diff.)\n" };
    }
    if diff.cut || diff.files.len() > PROMPT_FILES {
        text += "(This is not all of it. Read the rest with git_diff and read_file.)\n";
    }
    text
}
