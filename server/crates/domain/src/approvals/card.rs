//! How an approval is put to a person.

use super::{Approval, ApprovalKind, Permit};
use crate::chats::{Notice, literal};
use crate::input::abridge;
use crate::pipeline::{self, Plan, fenced, short};
use crate::receipts::{self, ChangedFile, FileChange, Receipt};
use crate::tasks::{self, Stage, Task};
use crate::{ApprovalId, Db, Result, agents, workspaces};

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
    let text = match (approval.kind, &*approval.plan) {
        (ApprovalKind::Merge, _) => {
            merge_card(db, &tasks::get(db, approval.task_id).await?).await? + &how_to_answer(number)
        }
        // Without buttons, since it takes words.
        (ApprovalKind::Question, _) => return Ok(question_card(approval).into()),
        (_, Some(plan)) => plan_card(&approval.summary, plan) + &how_to_answer(number),
        (_, None) => command_card(approval),
    };
    Ok(Notice { text, approval: Some(number) })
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
        "**{} {}?**\n\n{}, commit `{}` into {}. {} {}\n\n{files}\n{}\n",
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
    format!("**{}**\n\n{tasks}\n{}\n", literal(summary), quoted(&plan.text, PLAN_CHARS))
}

fn command_card(approval: &Approval) -> String {
    let (number, (question, command)) = (approval.id, approval.summary.split_once("\n\n").unwrap_or_default());
    let always = if approval.hosts.is_empty() {
        String::new()
    } else {
        format!(" `approve {number} always` also allows its hosts from now on.")
    };
    format!("{}\n\n{}\n\nReply `approve {number}` or `reject {number}`.{always}", literal(question), fenced(command))
}

fn question_card(approval: &Approval) -> String {
    let (number, (heading, question)) = (approval.id, approval.summary.split_once("\n\n").unwrap_or_default());
    format!(
        "**{}**\n\n{}\nReply `/answer {number}` and your answer, or `reject {number}` to leave it to the agent.",
        literal(heading),
        quoted(question, PLAN_CHARS)
    )
}

fn how_to_answer(number: ApprovalId) -> String {
    format!("Reply `approve {number}`, or `reject {number}` and what to change.")
}

fn verb(delivery: Stage) -> &'static str {
    if delivery == Stage::PullRequest { "Push to a pull request" } else { "Merge" }
}

fn quoted(text: &str, max_chars: usize) -> String {
    abridge(text, max_chars).replace('\r', "").lines().map(|line| format!("> {line}\n")).collect()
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
