//! What the agents around a task hear of it.

use super::{Stage, Status, Task};
use crate::chats::{self, literal, quoted};
use crate::messages::{self, Urge, waking};
use crate::pipeline::outside;
use crate::{Actor, Result, Tx, agents};

const QUOTED_CHARS: usize = 3000;

/// Nobody is told of what they did themselves.
pub(super) async fn tell_reporter(tx: &Tx, by: Option<&Actor>, task: &Task, urge: Urge, what: String) -> Result<()> {
    match task.reporter_id {
        Some(id) if by.and_then(Actor::agent) == Some(id) => Ok(()),
        Some(id) => messages::notify(tx, agents::get(tx, id).await?, task, urge, what).await,
        None if by.is_some_and(|by| by.agent().is_none() && by.person() == task.owner_id) => Ok(()),
        None => {
            chats::report(tx, task, format!("**{}**\n\n{}", literal(&task.label()), quoted(&what, QUOTED_CHARS)).into())
                .await
        }
    }
}

/// For a task that has stopped, has ended or waits for its approval. People hear of that through its chat messages.
pub(super) async fn follow_move(tx: &Tx, before: &Task, task: &Task) -> Result<()> {
    if task.stage == Stage::Approval && before.stage != Stage::Approval {
        let what = "It has passed all but its approval. A person decides on that, which may take hours.";
        if task.reporter_id.is_some() && task.reporter_id != task.agent_id {
            tell_reporter(tx, None, task, Urge::Waits, what.into()).await?;
        }
        return outside::tell(tx, task, Urge::Waits, what.into()).await;
    }
    if before.status == task.status || !(task.status.has_ended() || task.status == Status::Blocked) {
        return Ok(());
    }
    if task.status.has_ended() && task.feedback.is_some() {
        waking::redirect(tx, task.id).await?;
    }
    let what = format!("It is {}. {}", task.status, task.status_reason.as_deref().unwrap_or_default());
    if task.reporter_id.is_some() && task.reporter_id != task.agent_id {
        let result = task.answer.as_ref().map(|answer| format!("\n\n{answer}")).unwrap_or_default();
        tell_reporter(tx, None, task, Urge::Wakes, format!("{}{result}", what.trim_end())).await?;
    }
    // It knows of its own answer.
    if task.answer.is_none() { outside::tell(tx, task, Urge::Waits, what.trim_end().into()).await } else { Ok(()) }
}
