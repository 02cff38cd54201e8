//! Another agent judges the submitted commit, as a reviewer, a tester or for security.

use std::fmt::Write;

use muster_domain::agents;
use muster_domain::pipeline::{self, fenced, short};
use muster_domain::receipts::{self, Diff, Receipt, Verdict};
use muster_domain::runs::{self, NewRun, Subject, Transcript};
use muster_domain::tasks::Stage;

use super::{Shift, submit};
use crate::halt::Halt;
use crate::roles::Part;
use crate::runner::{Ending, Runner};
use crate::tool_servers::Asking;
use crate::{roles, tools};

/// Patches that do not fit in the first prompt are left for `git_diff`.
const PROMPT_DIFF_BYTES: usize = 60_000;
const PROMPT_FILES: usize = 500;

pub(super) async fn review(shift: Shift<'_>) -> Result<(), Halt> {
    let Shift { lease, task, workspace, .. } = shift;
    let receipt = receipts::current(lease.db(), task.id).await?;
    if !pipeline::is_ready(lease.db(), task, workspace, &receipt).await? {
        let reviews = receipts::reviews(lease.db(), &[receipt.id]).await?;
        let tested = task.stage == Stage::Test
            && reviews.iter().any(|review| (review.stage, review.verdict) == (Stage::Test, Verdict::Approve));
        return if tested { submit::tests(shift, &receipt).await } else { shift.go_on().await };
    }
    let subject = Subject::Review(task.id, receipt.id, task.stage);
    let transcript = match runs::resume(lease.db(), subject).await? {
        Some(transcript) => transcript,
        None => start(shift, &receipt, subject).await?,
    };
    until_verdict(shift.runner(transcript), "respond_review").await
}

pub(super) async fn until_verdict(mut runner: Runner<'_>, tool: &str) -> Result<(), Halt> {
    while let Ending::Said(_) = runner.run().await? {
        runner.remind(&format!("your verdict counts only once you call {tool}."), "gave no verdict")?;
    }
    Ok(())
}

pub(super) async fn judge(Shift { lease, task, .. }: Shift<'_>) -> Result<Part, Halt> {
    let none = || {
        Halt::Person(format!(
            "Every agent for the {} stage had a hand in this work, or is switched off. Add another under Agents, and retry.",
            task.stage
        ))
    };
    Part::judging(lease.db(), agents::judge_of(lease.db(), task).await?.ok_or_else(none)?, task.stage).await
}

async fn start(shift: Shift<'_>, receipt: &Receipt, subject: Subject) -> Result<Transcript, Halt> {
    let Shift { crew, lease, task, workspace, .. } = shift;
    let checks = receipts::checks(lease.db(), &[receipt.id]).await?;
    let mut facts: String =
        checks.iter().map(|check| format!(" The check {:?} {}.", check.name, check.outcome)).collect();
    if checks.is_empty() {
        facts += " No check has run on it.";
    }
    for flag in receipt.flags.iter().take(PROMPT_FILES) {
        let _ = write!(facts, "\n- Flagged, since it {}: {}", flag.concern, flag.path);
    }
    let prompt = format!(
        "{} commit {} for this task.{facts}\n\n{}\n\n## What its author says\n\n{}\n\n## The diff\n\n{}",
        if task.stage == Stage::Test { "Test" } else { "Review" },
        short(&receipt.commit),
        roles::assignment(task),
        fenced(&receipt.summary),
        fenced(&shown(&receipts::diff(lease.db(), receipt).await?)),
    );
    let part = judge(shift).await?;
    let run = NewRun {
        subject,

        system: crew.roles.judge(&part, task.stage, workspace, &shift.guide().await?).await?,
        tools: part.tools(lease.db(), tools::for_judge(&part.role, task.stage, true), Asking::Possible).await?,
        agent: part.agent,
        prompt: prompt.into(),
    };
    Ok(lease.write(async |tx| runs::start(&tx, run).await).await?)
}

fn shown(diff: &Diff) -> String {
    let mut text = String::new();
    for (file, patch) in diff.files.iter().take(PROMPT_FILES) {
        let mode = file.new_mode.as_ref().map(|mode| format!(", now {mode}")).unwrap_or_default();
        let kind = if file.binary { mode + ", binary" } else { mode };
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
