//! Checks and reviews: each lets the commit through, or sends it back with the reason.

use std::fmt::Write;

use sea_orm::ActiveValue::Set;

use super::{await_decision, enter, in_stage, send_back, short};
use crate::chats::{self, literal};
use crate::events::{self, About, SERVER};
use crate::input::{Field, abridge};
use crate::receipts::{self, Review, ReviewComment, Verdict};
use crate::tasks::{Stage, Task};
use crate::workspaces::CheckRun;
use crate::{Actor, Error, Result, TaskId, Tx, approvals};

const SUMMARY: Field = Field { name: "summary", label: "summary", max_chars: 50_000 };
/// How much of a failed check's last line a status reason quotes.
const QUOTED_CHARS: usize = 300;

#[derive(Clone, Debug)]
pub struct NewReview {
    pub verdict: Verdict,
    pub summary: String,
    pub comments: Vec<ReviewComment>,
}

/// For the submitted commit or, when the task is being merged, for its landing commit.
pub async fn record_check(tx: &Tx, id: TaskId, command: &str, commit: &str, run: &CheckRun) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Checks, Stage::Merge]).await?;
    let receipt = receipts::current(tx, id).await?;
    if task.stage == Stage::Checks && commit != receipt.commit {
        return Err(Error::Conflict(format!("{} is not the commit that #{id} submitted.", short(commit))));
    }
    receipts::add_check(tx, receipt.id, command, commit, run).await?;
    let (kind, result) = if run.passed { ("check.passed", "passed") } else { ("check.failed", "failed") };
    let summary = format!("checked {} of {}: it {result}", short(commit), task.label());
    events::record(tx, About::Task(&task), kind, SERVER, summary).await?;
    if run.passed {
        return enter(tx, &task, if task.stage == Stage::Checks { Stage::Review } else { Stage::Merge }).await;
    }
    let what = match task.stage {
        Stage::Checks => "your work".into(),
        _ => {
            let notice = format!(
                "**{}** was not merged: its check fails on the newest {}. It goes back to its agent.",
                literal(&task.label()),
                literal(&receipt.branch)
            );
            chats::tell_origin(tx, &task, notice.into()).await?;
            format!("your work on top of the newest {}, which your checkout now holds", receipt.branch)
        }
    };
    let feedback = format!(
        "The workspace's check failed on {what}. Find the cause and mend it.\n\n{}",
        fenced(&format!("$ {command}\n{}", run.output))
    );
    let last_line = run.output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it printed nothing");
    send_back(tx, &task, &format!("The check failed: {}", abridge(last_line, QUOTED_CHARS)), feedback).await
}

/// For a workspace without a check command. The approval will say so.
pub async fn skip_check(tx: &Tx, id: TaskId) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Checks]).await?;
    let receipt = receipts::current(tx, id).await?;
    receipts::change(tx, receipt.id, receipts::Changes { unchecked: Set(true), ..Default::default() }).await?;
    events::record(tx, About::Task(&task), "check.skipped", SERVER, format!("has no check for {}", task.label()))
        .await?;
    enter(tx, &task, Stage::Review).await
}

pub async fn record_review(tx: &Tx, reviewer: &Actor, id: TaskId, review: NewReview) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Review]).await?;
    let Some(agent) = reviewer.agent().filter(|&agent| Some(agent) != task.agent_id) else {
        return Err(Error::Forbidden("Only another agent may review an agent's work.".into()));
    };
    let receipt = receipts::current(tx, id).await?;
    let review = NewReview { summary: SUMMARY.required(&review.summary)?, ..review };
    let review = receipts::add_review(tx, receipt.id, agent, review).await?;
    let (name, label) = (reviewer.name(), task.label());
    if review.verdict == Verdict::RequestChanges {
        events::record(
            tx,
            About::Task(&task),
            "review.changes_requested",
            name,
            format!("asked for changes to {label}"),
        )
        .await?;
        return send_back(tx, &task, &format!("{name} asks for changes: {}", review.summary), requested(name, &review))
            .await;
    }
    events::record(tx, About::Task(&task), "review.approved", name, format!("passed {label}")).await?;
    await_decision(tx, &task, Stage::Approval, &approvals::ask_to_merge(tx, &task, &receipt).await?).await
}

/// A Markdown code block that nothing in the text can close.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

fn requested(reviewer: &str, review: &Review) -> String {
    let mut feedback = format!("{reviewer} asks for changes:\n\n{}\n", review.summary);
    for ReviewComment { path, line, text } in review.comments.iter() {
        let _ = match (path, line) {
            (Some(path), Some(line)) => write!(feedback, "\n- {path}:{line}: {text}"),
            (Some(path), None) => write!(feedback, "\n- {path}: {text}"),
            (None, _) => write!(feedback, "\n- {text}"),
        };
    }
    feedback
}
