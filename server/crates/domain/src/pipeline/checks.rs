//! A check lets the commit through, or sends it back with its output.

use std::time::Duration;

use super::route::proceed;
use super::{block, fenced, in_stage, send_back, short};
use crate::chats::{self, literal};
use crate::events::{self, About, SERVER};
use crate::input::abridge;
use crate::receipts::{self, CheckOutcome};
use crate::tasks::{Stage, Task};
use crate::workspaces::Gate;
use crate::{Db, Error, ReceiptId, Result, TaskId, Tx};

/// How much of a failed check's last line a status reason quotes.
const QUOTED_CHARS: usize = 300;
const NAMED_FILES_CHARS: usize = 2000;

/// What the server found when it ran a gate on a commit.
#[derive(Clone, Debug)]
pub struct Finding {
    pub gate: Gate,
    pub commit: String,
    pub outcome: CheckOutcome,
    pub output: String,
    pub took: Duration,
    /// When a landing commit fails, the files that have changed on the target since the work began.
    pub changed_on_target: Vec<String>,
}

/// For the submitted commit or, when the task is being delivered, for its landing commit.
pub async fn record_check(tx: &Tx, id: TaskId, finding: &Finding) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Checks, Stage::Merge, Stage::PullRequest]).await?;
    let (receipt, Finding { gate, commit, outcome, .. }) = (receipts::current(tx, id).await?, finding);
    if task.stage == Stage::Checks && *commit != receipt.commit {
        return Err(Error::Conflict(format!("{} is not the commit that #{id} submitted.", short(commit))));
    }
    receipts::add_check(tx, receipt.id, finding).await?;
    let kind = match outcome {
        CheckOutcome::Passed => "check.passed",
        CheckOutcome::Flaky => "check.flaky",
        CheckOutcome::Failed | CheckOutcome::FailedOnTarget => "check.failed",
    };
    let summary = format!("ran {} on {} of {}: it {outcome}", gate.name, short(commit), task.label());
    events::record(tx, About::Task(&task), kind, SERVER, summary).await?;
    match (outcome.lets_through(), task.stage) {
        (true, Stage::Checks) => proceed(tx, &task).await,
        (true, _) => Ok(task),
        (false, _) => follow_failure(tx, &task, &receipt.branch, finding).await,
    }
}

/// Whether a check of the receipt failed without its change too.
pub async fn failed_on_target(db: &Db, receipt: ReceiptId) -> Result<bool> {
    Ok(receipts::checks(db, &[receipt]).await?.iter().any(|check| check.outcome == CheckOutcome::FailedOnTarget))
}

async fn follow_failure(tx: &Tx, task: &Task, branch: &str, finding: &Finding) -> Result<Task> {
    let last_line = finding.output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it printed nothing");
    let (last_line, label) = (abridge(last_line, QUOTED_CHARS), literal(&task.label()));
    let feedback = feedback(task, branch, finding);
    if finding.outcome == CheckOutcome::Failed {
        if task.stage != Stage::Checks {
            let notice = format!(
                "**{label}** was not merged: its check fails on the newest {}. It goes back to its agent.",
                literal(branch)
            );
            chats::report(tx, task, notice.into()).await?;
        }
        return send_back(tx, task, &format!("The check failed: {last_line}"), feedback).await;
    }
    // The task may be the one that mends it, so its agent gets one go. More would only burn money.
    let why = format!("The check fails on {branch} too, without this change: {last_line}");
    let again = match receipts::of_tasks(tx, &[task.id]).await?.iter().rev().nth(1) {
        Some(before) => task.reworks > 0 && failed_on_target(tx, before.id).await?,
        None => false,
    };
    let returned = send_back(tx, task, &why, feedback).await?;
    if again {
        return block(tx, task.id, format!("{why} Mend {branch} or the check, and then retry.")).await;
    }
    chats::tell_owner(tx, task, format!("**{label}** goes back to its agent. {}", literal(&why)).into()).await?;
    Ok(returned)
}

fn feedback(task: &Task, branch: &str, finding: &Finding) -> String {
    let what = match task.stage {
        Stage::Checks => "your work.".into(),
        _ => format!(
            "your work on top of the newest {branch}, which your checkout now holds. Since you began, these have changed there: {}.",
            abridge(&finding.changed_on_target.join(", "), NAMED_FILES_CHARS)
        ),
    };
    let advice = match finding.outcome {
        CheckOutcome::FailedOnTarget => format!(
            "It fails on {branch} too, without your change. If that is part of your task or plainly small, mend it. Otherwise say what is wrong there, and change nothing."
        ),
        _ => "Find the cause and mend it.".into(),
    };
    format!(
        "The workspace's check failed on {what} {advice}\n\n{}",
        fenced(&format!("$ {}\n{}", finding.gate.command, finding.output))
    )
}
