//! What a message asks for: by its own words, or by the message that it answers.

use super::{Button, Command, Form, Notice, message};
use crate::approvals::{self, Approval, ApprovalKind, ApprovalStatus};
use crate::{Actor, Db, Result, TaskId};

const YES: [&str; 8] = ["approve", "approved", "yes", "lgtm", "👍", "✅", "ship it", "merge it"];
const NO: [&str; 4] = ["reject", "rejected", "no", "👎"];
/// Words that ask for nothing. A reply of these alone must not set an agent to work.
const COURTESIES: &str = "thanks thank you thx ty very much a lot ok okay great nice good cool perfect awesome \
    excellent job work well done got it noted cheers danke merci gracias grazie obrigado obrigada спасибо 谢谢 ありがとう";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    Typed,
    Pressed,
    /// A transcriber may have misheard it, so it is never a command and decides nothing.
    Spoken,
}

/// `None` if it is for the concierge.
pub(super) async fn understand(db: &Db, actor: &Actor, words: &Notice, manner: Manner) -> Result<Option<Command>> {
    let text = &words.text;
    match Command::parse(text).filter(|_| manner != Manner::Spoken) {
        Some(Command::Raise(task, None)) if manner == Manner::Pressed && !offers_raise(db, task).await? => {
            return Ok(Some(Command::Remark("That button has been used, or its task has gone on.")));
        }
        // A bare `/approve` says enough as a reply to a card.
        Some(Command::Misspelled(_)) if words.approval.is_some() && text.split_whitespace().count() == 1 => {}
        Some(command) => return Ok(Some(command)),
        None => {}
    }
    if let Some(id) = words.approval
        && let Some(approval) = approvals::find(db, actor, id).await?
        && let Some(command) = reply_to_card(&approval, text, manner)
    {
        return Ok(Some(command));
    }
    Ok(words.task.map(|task| match text.trim() {
        "" => Command::FollowUp(task, "See the attachment.".into()),
        text if is_courtesy(text) => Command::Remark("Noted. I have changed nothing."),
        text => Command::FollowUp(task, text.into()),
    }))
}

fn reply_to_card(approval: &Approval, text: &str, manner: Manner) -> Option<Command> {
    let id = approval.id;
    if approval.kind == ApprovalKind::Question {
        let answer = if text.trim().is_empty() { "See the attachment." } else { text };
        return (approval.status == ApprovalStatus::Pending).then(|| Command::Answer(id, answer.into()));
    }
    let is_mark = |c: char| c.is_whitespace() || ".,:;!/\u{fe0f}".contains(c) || ('🏻'..='🏿').contains(&c);
    let verdict = text.trim_matches(is_mark).to_lowercase();
    let (first, rest) = text.trim().split_once(is_mark).unwrap_or_default();
    let command = match verdict.as_str() {
        yes if YES.contains(&yes) => Command::Approve(id),
        "approve always" => Command::ApproveAlways(id),
        no if NO.contains(&no) => Command::Reject(id, None),
        _ if first.eq_ignore_ascii_case("reject") => Command::Reject(id, Some(rest.trim_start_matches(is_mark).into())),
        _ if approval.status == ApprovalStatus::Pending && is_courtesy(text) => {
            return Some(Command::Remark("It still waits. Reply `approve`, or `reject` and what to change."));
        }
        _ => return None,
    };
    Some(if manner == Manner::Spoken {
        Command::Remark("I may have misheard, so please decide in writing.")
    } else {
        command
    })
}

fn is_courtesy(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| COURTESIES.split_whitespace().any(|courtesy| courtesy == word))
}

/// Doubling a cap is the one deed that a second tap would do again.
async fn offers_raise(db: &Db, task: TaskId) -> Result<bool> {
    Ok(message::of_task(db, task, Form::Card).await?.iter().any(|card| card.buttons.contains(&Button::RaiseCap(task))))
}
