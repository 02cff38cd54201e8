//! What it means to move a card on the board. A status follows from the work, so a move is only ever a way to start,
//! pause, retry or cancel.

use strum::VariantArray;

use super::{Stage, Status, Task, assign, cancel, pause, retry, seen_by};
use crate::agents::Role;
use crate::{Actor, Error, Result, Right, TaskId, Tx};

enum Move {
    Start,
    Pause,
    Retry,
    Cancel,
}

/// `from` is where the actor saw the card. `role` is for a task that has no agent, and by default the coder.
pub async fn drag(
    tx: &Tx,
    actor: &Actor,
    id: TaskId,
    (from, to): (Option<Status>, Status),
    role: Option<&str>,
) -> Result<Task> {
    actor.require(Right::Work)?;
    let task = seen_by(tx, actor, id).await?;
    if task.status == to {
        return Ok(task);
    }
    if from.is_some_and(|from| from != task.status) {
        return Err(Error::Conflict(format!("#{id} has moved on in the meantime, so it was left where it is.")));
    }
    match meaning(&task, to).map_err(Error::Conflict)? {
        Move::Start => assign(tx, actor, id, role.unwrap_or(&Role::Coder.to_string())).await,
        Move::Pause => pause(tx, actor, id).await,
        Move::Retry => retry(tx, actor, id, None).await,
        Move::Cancel => cancel(tx, actor, id).await,
    }
}

/// Where the actor can move it now.
pub fn moves(actor: &Actor, task: &Task) -> Vec<Status> {
    let allowed = |&to: &Status| actor.may(Right::Work) && to != task.status && meaning(task, to).is_ok();
    Status::VARIANTS.iter().copied().filter(allowed).collect()
}

/// Or else why that cannot be, as a sentence.
fn meaning(task: &Task, to: Status) -> Result<Move, String> {
    use Status::{Assigned, Blocked, Cancelled, Completed, Failed, InProgress, Pending, Review};
    let (id, reason) = (task.id, task.status_reason.as_deref().unwrap_or_default());
    let awaits_person = task.status == Review && (task.stage == Stage::Approval || task.stage.is_work());
    let refusal = match (task.status, to) {
        (Completed, _) => format!("#{id} is complete. To take its change back, revert it."),
        (Failed | Cancelled, Failed | Cancelled | Blocked) => format!("#{id} has already ended."),
        (_, Cancelled) => return Ok(Move::Cancel),
        (_, Completed) if awaits_person => format!("#{id} has to pass its pipeline first. {reason}"),
        (_, Completed) => format!("#{id} is complete only once its work has passed its pipeline."),
        (_, Failed) => format!("A task cannot be marked as failed. Cancel #{id} instead."),
        (Failed | Cancelled, Assigned | InProgress) if task.agent_id.is_none() => {
            format!("#{id} has no agent. Move it to Pending first.")
        }
        (Blocked | Failed | Cancelled, Assigned | InProgress) => return Ok(Move::Retry),
        (Blocked, Review) if !task.stage.is_work() => return Ok(Move::Retry),
        (Failed | Cancelled, Pending) if task.agent_id.is_none() => return Ok(Move::Retry),
        (_, Review) => format!("#{id} goes to review when its agent submits its work."),
        (_, Pending) => format!("#{id} has been started. To stop it for now, move it to Blocked."),
        (Pending, Blocked) => format!("#{id} has not been started, so there is nothing to pause."),
        (_, Blocked) if awaits_person => format!("#{id} is at rest already. {reason}"),
        (_, Blocked) => return Ok(Move::Pause),
        (Pending, _) if task.agent_id.is_none() => return Ok(Move::Start),
        (Pending, _) => format!("#{id} starts by itself. {reason}"),
        (Review, _) => format!("To send #{id} back, open it and tell its agent what to change."),
        (Assigned, _) => format!("#{id} is queued, and starts by itself. {reason}"),
        (InProgress, _) => format!("#{id} is being worked on already."),
    };
    Err(refusal.trim_end().into())
}
