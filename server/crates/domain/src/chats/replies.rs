//! What a message asks for: by its own words, or by the message that it answers.

use super::verdict::{Verdict, is_courtesy};
use super::{Button, ChatMessage, Command, Form, Incoming, Notice, Platform, conversation, message, outbox};
use crate::approvals::{self, Approval, ApprovalKind, ApprovalStatus};
use crate::{Actor, ApprovalId, Db, Result, TaskId};

/// As a whole reply, these need neither a slash nor the task's number.
const VERBS: [&str; 7] = ["cancel", "diff", "pause", "resume", "retry", "revert", "stop"];
const WORDLESS: &str = "See the attachment.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    Typed,
    Pressed,
    /// A transcriber may have misheard it, so it is never a command and decides nothing.
    Spoken,
}

/// The message of Muster's that this one answers.
pub(super) async fn answered(db: &Db, incoming: &Incoming) -> Result<Option<ChatMessage>> {
    let Some(id) = &incoming.reply_to else { return Ok(None) };
    let named = outbox::known_as(db, incoming.origin.platform, id).await?;
    // On Slack a reply names only the start of its thread, and may well mean a later message in it.
    let thread = match incoming.origin.platform {
        Platform::Slack => conversation::at(db, &incoming.origin).await?,
        _ => None,
    };
    let Some(thread) = thread else { return Ok(named) };
    let card = message::newest_about_a_task(db, thread.id, Some(Form::Card)).await?;
    Ok(match named {
        Some(start) if start.form == Form::Card => card.or(Some(start)),
        Some(start) if start.task_id.is_some() && card.is_none() => {
            message::newest_about_a_task(db, thread.id, None).await?.or(Some(start))
        }
        Some(start) if start.task_id.is_some() => card,
        // The thread is a conversation with the concierge, so a card takes only what is plainly for it.
        start => card.filter(|card| card.is_question() || Verdict::of(&incoming.text).is_some()).or(start),
    })
}

/// `None` if it is for the concierge.
pub(super) async fn understand(db: &Db, actor: &Actor, words: &Notice, manner: Manner) -> Result<Option<Command>> {
    let text = words.text.trim();
    if manner == Manner::Pressed && is_spent(db, text).await? {
        return Ok(Some(Command::Remark("That button has been used, or its task has gone on.")));
    }
    let command = Command::parse(text).filter(|_| manner != Manner::Spoken);
    let Some(task) = words.task else { return Ok(command) };
    match command {
        // "Reject 8 digit codes" is not about approval 8.
        Some(Command::Reject(id, Some(_))) if !text.starts_with('/') && Some(id) != words.approval => {}
        Some(Command::Misspelled(name)) => return Ok(with_number(name, text, task, words.approval)),
        Some(command) => return Ok(Some(command)),
        None => {}
    }
    let approval = match words.approval {
        Some(id) => approvals::find(db, actor, id).await?,
        None => None,
    };
    Ok(Some(match reply_to(task, approval.as_ref(), text) {
        words @ (Command::Answer(..) | Command::FollowUp(..) | Command::Remark(_)) => words,
        _ if manner == Manner::Spoken => Command::Remark("I may have misheard, so please decide in writing."),
        decision => decision,
    }))
}

fn reply_to(task: TaskId, approval: Option<&Approval>, text: &str) -> Command {
    let words = if text.is_empty() { WORDLESS } else { text };
    let waiting = approval.filter(|approval| approval.status == ApprovalStatus::Pending);
    if let Some(question) = waiting.filter(|approval| approval.kind == ApprovalKind::Question) {
        return Command::Answer(question.id, words.into());
    }
    // Given the task's number, a decision only shows the card that waits.
    let number = approval.map_or(ApprovalId(task.0), |approval| approval.id);
    let verb = text.trim_end_matches(['.', '!']).to_lowercase();
    match Verdict::of(text) {
        Some(Verdict::Yes) => Command::Approve(number),
        Some(Verdict::Always) => Command::ApproveAlways(number),
        Some(Verdict::No(reason)) if reason.is_none() || approval.is_some() => Command::Reject(number, reason),
        _ if VERBS.contains(&&*verb) => {
            Command::parse(&format!("/{} {task}", verb.replace("cancel", "stop"))).unwrap_or(Command::Unknown)
        }
        _ if !is_courtesy(words) => Command::FollowUp(task, words.into()),
        _ if waiting.is_some() => Command::Remark("It still waits. Reply `approve`, or `reject` and what to change."),
        _ => Command::Remark("Noted. I have changed nothing."),
    }
}

/// A command that lacks its number takes that of the message which it answers.
fn with_number(name: &'static str, text: &str, task: TaskId, approval: Option<ApprovalId>) -> Option<Command> {
    let rest = text.split_once(char::is_whitespace).map_or("", |(_, rest)| rest);
    let number = approval.filter(|_| matches!(name, "approve" | "reject" | "answer")).map_or(task.0, |id| id.0);
    let takes_one = Command::MENU.iter().any(|(known, takes, _)| *known == name && takes.starts_with('N'));
    if takes_one { Command::parse(&format!("/{name} {number} {rest}")) } else { Some(Command::Misspelled(name)) }
}

/// An approval says by itself that it has been decided. A blocked task's buttons work only while its card is open.
async fn is_spent(db: &Db, command: &str) -> Result<bool> {
    let Some(button @ (Button::Retry(task) | Button::RaiseCap(task) | Button::Cancel(task))) =
        Button::carrying(command)
    else {
        return Ok(false);
    };
    Ok(!message::of_task(db, task, Form::Card).await?.iter().any(|card| card.buttons.contains(&button)))
}
