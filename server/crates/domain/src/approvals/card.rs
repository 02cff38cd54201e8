//! How an approval is put to a person.

use super::{Approval, ApprovalKind, ApprovalStatus, Permit};
use crate::chats::{Button, Form, Notice, literal, quoted};
use crate::input::abridge;
use crate::pipeline::{self, Plan, fenced, short};
use crate::receipts::{self, ChangedFile, FileChange, Receipt};
use crate::tasks::{self, Stage, Task};
use crate::{Db, Result, agents, workspaces};

const FILES_SHOWN: usize = 10;
const SUMMARY_CHARS: usize = 1500;
const PLAN_CHARS: usize = 6000;

/// One paragraph of plain text, all of it the server's own word.
pub(super) async fn merge_summary(db: &Db, task: &Task, receipt: &Receipt, delivery: Stage) -> Result<String> {
    let (files, findings) = (listed(&receipt.files).join(", "), receipts::findings(db, receipt).await?);
    Ok(format!("{} {} into {}. {findings} Changes {files}.", verb(delivery), task.label(), receipt.branch))
}

pub(super) fn plan_summary(task: &Task, author: &str, plan: &Plan) -> String {
    let effect = match plan.tasks.len() {
        0 => String::new(),
        1 => " That creates one task.".into(),
        count => format!(" That creates {count} tasks."),
    };
    format!("Accept {author}'s plan for {}.{effect}", task.label())
}

/// Plain text that ends with the whole command or question.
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
        ApprovalKind::Question => return format!("{} has a question.\n\n{}", task.label(), permit.command),
        ApprovalKind::Action => {
            return format!("{} asks whether it may do this.\n\n{}", task.label(), visible(&permit.command));
        }
        ApprovalKind::Tool => {
            return format!("{} asks to call an outside tool.\n\n{}", task.label(), visible(&permit.command));
        }
        ApprovalKind::Command | ApprovalKind::Merge | ApprovalKind::Plan => "asks to run a command".into(),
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

/// The server's facts come first, and an agent's words are set apart as a quotation, so it cannot forge them.
pub(crate) async fn card(db: &Db, approval: &Approval) -> Result<Notice> {
    let number = approval.id;
    let how_to_answer = format!("Reply `approve {number}`, or `reject {number}` and what to change.");
    let (text, hint) = match (approval.kind, &*approval.plan) {
        (ApprovalKind::Merge, _) => (merge_card(db, &tasks::get(db, approval.task_id).await?).await?, how_to_answer),
        (ApprovalKind::Question, _) => question_card(approval),
        (_, Some(plan)) => (plan_card(&approval.summary, plan), how_to_answer),
        (_, None) => command_card(approval),
    };
    // A question takes words.
    let decidable = approval.kind != ApprovalKind::Question;
    Ok(Notice {
        text,
        footer: format!("{hint} {}", link(approval)),
        form: Form::Card,
        buttons: if decidable { vec![Button::Approve(number), Button::Reject(number)] } else { Vec::new() },
        task: Some(approval.task_id),
        approval: Some(number),
        artifact: None,
    })
}

/// The footer of a card that no longer waits. It makes sense alone, for platforms that cannot edit the card.
pub(crate) fn outcome(approval: &Approval) -> String {
    let by = literal(approval.decided_by.as_deref().unwrap_or_default());
    let what = match (approval.kind, approval.status) {
        (_, ApprovalStatus::Pending | ApprovalStatus::Expired) => "Withdrawn".into(),
        (ApprovalKind::Question, ApprovalStatus::Approved) => format!("Answered by {by}"),
        (ApprovalKind::Question, ApprovalStatus::Rejected) => format!("Left to the agent by {by}"),
        (_, ApprovalStatus::Approved) => format!("Approved by {by}"),
        (_, ApprovalStatus::Rejected) => format!("Rejected by {by}"),
    };
    format!("**{what}** ({}, for #{}). {}", approval.id, approval.task_id, link(approval))
}

fn link(approval: &Approval) -> String {
    let what = if approval.kind == ApprovalKind::Merge { "diff" } else { "task" };
    format!("[See the {what}](/tasks/{})", approval.task_id)
}

async fn merge_card(db: &Db, task: &Task) -> Result<String> {
    let receipt = receipts::current(db, task.id).await?;
    let workspace = workspaces::get(db, task.workspace_id).await?;
    let files = listed(&receipt.files).iter().map(|file| format!("- {}\n", literal(file))).collect::<String>();
    let judges: Vec<_> = receipts::reviews(db, &[receipt.id]).await?.iter().map(|review| review.agent_id).collect();
    let judges: Vec<_> = agents::by_ids(db, &judges).await?.into_iter().map(|agent| agent.name).collect();
    let reviewed = if judges.is_empty() {
        "No agent has reviewed it.".into()
    } else {
        format!("Passed by {}.", judges.join(", "))
    };
    Ok(format!(
        "**{} {}?**\n\n{}, commit `{}` into {}. {} {}\n\n{files}\n{}",
        verb(pipeline::delivery(db, task, &workspace).await?),
        literal(&task.label()),
        literal(&workspace.name),
        short(&receipt.commit),
        literal(&receipt.branch),
        literal(&receipts::findings(db, &receipt).await?),
        literal(&reviewed),
        quoted(&receipt.summary, SUMMARY_CHARS),
    ))
}

fn plan_card(summary: &str, plan: &Plan) -> String {
    let tasks: String =
        (1..).zip(&plan.tasks).map(|(place, task)| format!("{place}. {}\n", literal(&task.line()))).collect();
    format!("**{}**\n\n{tasks}\n{}", literal(summary), quoted(&plan.text, PLAN_CHARS))
}

/// Its text, and how to answer it.
fn command_card(approval: &Approval) -> (String, String) {
    let (number, (question, command)) = (approval.id, approval.summary.split_once("\n\n").unwrap_or_default());
    let always = if approval.hosts.is_empty() {
        String::new()
    } else {
        format!(" `approve {number} always` also allows its hosts from now on.")
    };
    let text = format!("{}\n\n{}", literal(question), fenced(command));
    (text, format!("Reply `approve {number}` or `reject {number}`.{always}"))
}

fn question_card(approval: &Approval) -> (String, String) {
    let (number, (heading, question)) = (approval.id, approval.summary.split_once("\n\n").unwrap_or_default());
    let hint =
        format!("Reply to this, or send `/answer {number}` and your answer. `reject {number}` leaves it to the agent.");
    (format!("**{}**\n\n{}", literal(heading), quoted(question, PLAN_CHARS)), hint)
}

fn verb(delivery: Stage) -> &'static str {
    if delivery == Stage::PullRequest { "Push to a pull request" } else { "Merge" }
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
pub(super) fn visible(command: &str) -> String {
    let shown = |c: char| if "\n\t\\'\"".contains(c) { c.to_string() } else { c.escape_debug().to_string() };
    command.chars().map(shown).collect()
}
