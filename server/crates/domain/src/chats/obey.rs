//! Each command is one call of the operation that the dashboard uses too, and a reply.

use super::{Command, Conversation, Converse, Notice, literal, say};
use crate::approvals::{self, ApprovalKind, ApprovalStatus, Decision};
use crate::runs::{self, Subject};
use crate::tasks::{self, Stage, Status, Task, TaskFilter};
use crate::{Actor, ApprovalId, Db, Error, PageRequest, Result, TaskId, Tx, freeze, jobs, money};

const LISTED: i32 = 15;

pub(super) async fn obey(tx: &Tx, actor: &Actor, conversation: &Conversation, command: Command) -> Result<()> {
    let reply = refusal_or(tx, carry_out(tx, actor, conversation, command)).await?;
    say(tx, conversation, reply).await
}

/// If the deed is refused, it is undone and the reason is the reply.
pub(super) async fn refusal_or(tx: &Tx, deed: impl Future<Output = Result<Notice>>) -> Result<Notice> {
    tx.attempt(deed).await?.or_else(told)
}

pub(super) fn told(error: Error) -> Result<Notice> {
    if error.is_refusal() { Ok(literal(&error.to_string()).into()) } else { Err(error) }
}

async fn carry_out(tx: &Tx, actor: &Actor, conversation: &Conversation, command: Command) -> Result<Notice> {
    let text = match command {
        Command::Approve(id) => return decide(tx, actor, id, Decision { approve: true, ..Decision::default() }).await,
        Command::ApproveAlways(id) => {
            return decide(tx, actor, id, Decision { approve: true, always: true, comment: None }).await;
        }
        Command::Reject(id, comment) => {
            return decide(tx, actor, id, Decision { comment, ..Decision::default() }).await;
        }
        Command::Answer(id, answer) => approvals::answer(tx, actor, id, answer)
            .await
            .map(|asked| format!("Answered. #{} goes on.", asked.task_id))?,
        Command::Tell(id, message) => {
            format!("Passed on to the agent of **{}**.", literal(&tasks::steer(tx, actor, id, &message).await?.label()))
        }
        Command::Pause(id) => {
            format!("Paused **{}**. `/retry {id}` has it go on.", literal(&tasks::pause(tx, actor, id).await?.label()))
        }
        Command::Freeze => {
            freeze::begin(tx, actor).await?;
            "All agents are frozen. /resume lets them go on.".into()
        }
        Command::Resume => {
            freeze::lift(tx, actor).await?;
            "The agents go on.".into()
        }
        Command::Budget => budget(tx, actor).await?,
        Command::Retry(id, comment) => {
            let task = tasks::retry(tx, actor, id, comment.as_deref()).await?;
            format!("Taking up **{}** again.", literal(&task.label()))
        }
        Command::Stop(id) => format!("Cancelled **{}**.", literal(&tasks::cancel(tx, actor, id).await?.label())),
        Command::Revert(id) => {
            let revert = tasks::revert(tx, actor, id, Some(conversation.id)).await?;
            format!("Created **{}**. It is checked and approved like any other change.", literal(&revert.label()))
        }
        Command::Status => status(tx, actor).await?,
        Command::Tasks => {
            let newest = tasks::list(tx, actor, &TaskFilter::default(), &PageRequest::first(LISTED)).await?.items;
            if newest.is_empty() { "There are no tasks yet.".into() } else { newest.iter().map(line).collect() }
        }
        Command::New => {
            runs::close(tx, Subject::Chat(conversation.id, actor.person())).await?;
            jobs::wake(tx, &Converse(conversation.id)).await?;
            "We start afresh. Your tasks go on.".into()
        }
        Command::Help => help(),
        Command::Unknown => format!("I do not know that command.\n\n{}", help()),
        Command::Misspelled(usage) => format!("Write it as `{usage}`."),
        Command::Pair(_) => "Send that to the bot, from the chat account that you want to link.".into(),
    };
    Ok(text.into())
}

/// Given a task's number, it shows the card that waits instead: nobody should decide what they may not have seen.
async fn decide(tx: &Tx, actor: &Actor, id: ApprovalId, decision: Decision) -> Result<Notice> {
    if let Some(task) = tasks::find(tx, actor, TaskId(id.0)).await? {
        return match approvals::pending_for(tx, &[task.id]).await?.first() {
            Some(waiting) => approvals::card(tx, waiting).await,
            None => Ok(format!("#{id} is a task, and no approval waits for it.").into()),
        };
    }
    let approval = approvals::decide(tx, actor, id, decision).await?;
    let task = approval.task_id;
    let reply = match (approval.kind, approval.status, approval.comment) {
        (ApprovalKind::Merge, ApprovalStatus::Approved, _) if tasks::get(tx, task).await?.stage == Stage::Merge => {
            format!("Approved. Merging #{task}.")
        }
        (ApprovalKind::Merge | ApprovalKind::Plan, ApprovalStatus::Approved, _) => {
            format!("Approved. #{task} goes on.")
        }
        (ApprovalKind::Merge | ApprovalKind::Plan, _, Some(_)) => {
            format!("Rejected. #{task} goes back to its agent with your comment.")
        }
        (ApprovalKind::Merge | ApprovalKind::Plan, _, None) => format!("Rejected. Nothing of #{task} was merged."),
        (ApprovalKind::Question, ..) => format!("#{task} goes on without an answer."),
        (_, status, _) => format!("The command is {status}, and #{task} goes on."),
    };
    Ok(reply.into())
}

async fn status(db: &Db, actor: &Actor) -> Result<String> {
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

async fn budget(db: &Db, actor: &Actor) -> Result<String> {
    let report = money::report(db, actor).await?;
    let mut text = literal(&format!("Spent today: {}. This month: {}.", report.today, report.month)) + "\n\n";
    for (cap, spend) in money::overview(db, actor).await? {
        if let Some(spend) = spend {
            text += &format!("- {}\n", literal(&format!("{} has {}", cap.name(db).await?, cap.usage(spend))));
        }
    }
    Ok(text)
}

fn line(task: &Task) -> String {
    let state = task.status.to_string().replace('_', " ");
    let why = task.news().unwrap_or_default();
    format!("- **{}**: {state}. {}\n", literal(&task.label()), literal(why))
}

fn help() -> String {
    let commands = Command::MENU.map(|(name, what)| format!("- /{name}: {what}\n")).concat();
    format!("Tell me what you want done, in your own words. These work without a model:\n\n{commands}")
}
