//! The messages that follow their task after they are sent: its progress, and the cards that ask for something.

use super::{Button, Form, Notice, Origin, Platform, Remind, conversation, literal, message, outbox, routing, say};
use crate::approvals::{self, Approval};
use crate::input::abridge;
use crate::tasks::{Stage, Status, Task};
use crate::{ApprovalId, Db, Result, TaskId, Tx, money};

/// A footer must stay short, since it shares a part with the text before it.
const REASON_CHARS: usize = 100;
/// Starts the sentence that gives a task's spend.
pub(crate) const SPENT: &str = "Spent so far:";

/// `how_it_goes_on` is a sentence for the footer.
pub(crate) async fn blocked(db: &Db, task: &Task, how_it_goes_on: &str) -> Result<Notice> {
    let (id, mut cause) = (task.id, task.status_reason.clone().unwrap_or_default());
    if !cause.contains(SPENT) {
        cause += &format!(" {SPENT} {}.", money::of_tasks(db, &[id]).await?.remove(&id).unwrap_or_default());
    }
    Ok(Notice {
        text: format!("**{}** is blocked. {}", literal(&task.label()), literal(&cause)),
        footer: format!(
            "{how_it_goes_on} `/retry {id}` takes it up again, with a comment if you add one. `/raise {id}` doubles its \
             cap, and `/stop {id}` cancels it. {}",
            link(id)
        ),
        form: Form::Card,
        buttons: vec![Button::Retry(id), Button::RaiseCap(id), Button::Cancel(id)],
        ..Notice::default()
    })
}

/// Has each of the approval's cards say how it ended, and by whom.
pub(crate) async fn close_approval(tx: &Tx, approval: &Approval) -> Result<()> {
    close(tx, approval.task_id, Some(approval.id), &approvals::outcome(approval)).await
}

/// For each change of a task's status, stage or reason.
pub(crate) async fn follow_move(tx: &Tx, before: &Task, task: &Task) -> Result<()> {
    let same_block = task.status == Status::Blocked && task.status_reason == before.status_reason;
    if before.status == Status::Blocked && !same_block {
        let outcome = match &task.status_reason {
            Some(reason) if task.status.has_ended() => literal(&abridge(reason, REASON_CHARS)),
            _ => "That no longer stops it.".into(),
        };
        close(tx, task.id, None, &format!("**#{}**: {outcome} {}", task.id, link(task.id))).await?;
    }
    // The parts of a plan would flood the chat.
    if task.origin_id.is_some() && task.parent_id.is_none() && progress(before) != progress(task) {
        show_progress(tx, task).await?;
    }
    Ok(())
}

pub(super) async fn spend_raise(tx: &Tx, task: TaskId) -> Result<()> {
    for card in message::of_task(tx, task, Form::Card).await? {
        let others: Vec<_> = card.buttons.iter().copied().filter(|&button| button != Button::RaiseCap(task)).collect();
        if others != *card.buttons {
            outbox::set_buttons(tx, &card, others).await?;
        }
    }
    Ok(())
}

/// Whether the approval's card is open in that chat, in anyone's conversation.
pub(super) async fn is_shown_in(db: &Db, id: ApprovalId, at: &Origin) -> Result<bool> {
    let Some(task) = approvals::task_of(db, id).await? else { return Ok(false) };
    let cards = message::of_task(db, task, Form::Card).await?.into_iter().filter(|card| card.approval_id == Some(id));
    let shown_in = conversation::by_ids(db, cards.map(|card| card.conversation_id).collect::<Vec<_>>()).await?;
    Ok(shown_in.iter().any(|there| (there.platform, &there.chat) == (at.platform, &at.chat)))
}

async fn close(tx: &Tx, task: TaskId, approval: Option<ApprovalId>, outcome: &str) -> Result<()> {
    Remind::forget(tx, task).await?;
    for card in message::of_task(tx, task, Form::Card).await?.iter().filter(|card| card.approval_id == approval) {
        outbox::revise(tx, card, Form::Plain, outcome, Vec::new()).await?;
    }
    Ok(())
}

async fn show_progress(tx: &Tx, task: &Task) -> Result<()> {
    // The dashboard has the board for this.
    let origin = routing::origin_of(tx, task).await?.filter(|origin| origin.platform != Platform::Dashboard);
    let Some(origin) = origin else { return Ok(()) };
    let footer = format!("{} {}", progress(task), link(task.id));
    match message::of_task(tx, task.id, Form::Progress).await?.first() {
        Some(shown) => outbox::revise(tx, shown, Form::Progress, &footer, Vec::new()).await,
        None if matches!(task.status, Status::Assigned | Status::InProgress) => {
            let heading = Notice::from(format!("**{}**", literal(&task.label())));
            say(tx, &origin, Notice { footer, form: Form::Progress, ..heading }.about(task.id)).await
        }
        None => Ok(()),
    }
}

/// Coarser than the task's own state, so that a message is edited only a handful of times.
fn progress(task: &Task) -> &'static str {
    match (task.status, task.stage) {
        (Status::Pending, _) => "It waits to start.",
        (Status::Blocked, _) => "It has stopped for now.",
        (Status::Completed, _) => "It is done.",
        (Status::Failed, _) => "It has failed.",
        (Status::Cancelled, _) => "It is cancelled.",
        (Status::Review, Stage::Plan | Stage::Code) | (_, Stage::PlanApproval | Stage::Approval) => {
            "It waits for a decision."
        }
        (_, Stage::Plan) => "Its agent is planning…",
        (_, Stage::Code) => "Its agent is at work…",
        (_, Stage::Checks) => "The checks are running…",
        (_, Stage::Review | Stage::Security) => "It is being reviewed…",
        (_, Stage::Test) => "It is being tested…",
        (_, Stage::Merge) => "It is being merged…",
        (_, Stage::PullRequest) => "It is in a pull request.",
    }
}

fn link(task: TaskId) -> String {
    format!("[See the task](/tasks/{task})")
}
