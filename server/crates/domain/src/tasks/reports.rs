//! What an agent says of a task, short of submitting a change.

use super::steer::{interrupt, unended};
use super::{Stage, Status, Task, assign, get, news, seen_by};
use crate::events::{self, About};
use crate::input::Field;
use crate::messages::{self, Message, Party, Urge, inbox};
use crate::pipeline::{self, outside};
use crate::receipts::{self, Verdict};
use crate::{Actor, Db, Error, Result, Right, TaskId, Tx, agents, comments};

const REASON: Field = Field { name: "blocked", label: "reason", max_chars: 1200 };
const RESULT: Field = Field { name: "result", label: "result", max_chars: 100_000 };

/// Any of them but the note and the verdict takes the task out of its agent's hands.
#[derive(Clone, Debug, Default)]
pub struct Update {
    pub note: Option<String>,
    /// An opinion of another's work, with the note as its reasons. It passes no stage.
    pub verdict: Option<Verdict>,
    /// A role or an agent's name.
    pub assignee: Option<String>,
    /// Why it cannot go on.
    pub blocked: Option<String>,
    /// Completes a task that has nothing to merge.
    pub result: Option<String>,
}

/// The task's reporter hears of it. A note wakes nobody.
pub async fn report(tx: &Tx, actor: &Actor, id: TaskId, update: Update) -> Result<Task> {
    actor.require(Right::Work)?;
    let (task, Update { note, verdict, assignee, blocked, result }) = (seen_by(tx, actor, id).await?, update);
    match (&note, verdict) {
        (Some(note), _) => add_note(tx, actor, &task, note, verdict).await?,
        (None, Some(_)) => return Err(Error::invalid("note", "Give the reasons for your verdict as the note.")),
        (None, None) => {}
    }
    match (assignee, blocked, result) {
        (None, None, None) if note.is_some() => get(tx, id).await,
        (Some(assignee), None, None) => {
            if let Some(note) = note {
                pipeline::tell_agent(tx, id, format!("{} hands it on, and says:\n\n{note}", actor.name())).await?;
            }
            assign(tx, actor, id, &assignee).await
        }
        (None, Some(reason), None) => {
            let reason = format!("{} cannot go on: {}", actor.name(), REASON.required(&reason)?);
            let task = own(tx, actor, id).await?;
            pipeline::tell_agent(tx, id, "You said that you could not go on. You are asked to try again.".into())
                .await?;
            interrupt(tx, &task).await?;
            pipeline::block(tx, id, reason).await
        }
        (None, None, Some(result)) => {
            hand_in_result(tx, actor, own(tx, actor, id).await?, RESULT.required(&result)?).await
        }
        (None, None, None) => {
            Err(Error::invalid("note", "Give a note, an assignee, a reason for blocking or a result."))
        }
        _ => Err(Error::invalid("result", "Reassign it, block it or give its result, but only one of those.")),
    }
}

/// The task, if the actor is its agent and is the one at work on it now.
pub(crate) async fn own(db: &Db, actor: &Actor, id: TaskId) -> Result<Task> {
    actor.require(Right::Work)?;
    let task = unended(seen_by(db, actor, id).await?)?;
    if task.agent_id != Some(actor.as_agent()?) {
        return Err(Error::Forbidden(format!("#{id} is not yours, or no longer is.")));
    }
    if !matches!(task.status, Status::Assigned | Status::InProgress) || outside::handed_in(db, id).await?.is_some() {
        let news = task.news().unwrap_or_default();
        return Err(Error::Conflict(
            format!("#{id} is out of your hands for now: it is {}. {news}", task.status).trim_end().into(),
        ));
    }
    Ok(task)
}

async fn add_note(tx: &Tx, actor: &Actor, task: &Task, note: &str, verdict: Option<Verdict>) -> Result<()> {
    let (name, label) = (actor.name(), task.label());
    let Some(verdict) = verdict else {
        comments::add(tx, actor, task.id, note).await?;
        return news::tell_reporter(tx, Some(actor), task, Urge::Waits, format!("{name} notes: {note}")).await;
    };
    if task.agent_id.is_some() && task.agent_id == actor.agent() {
        return Err(Error::Forbidden("Only another agent may review an agent's work.".into()));
    }
    let opinion = if verdict == Verdict::Approve { "approves of" } else { "would like changes to" };
    let words = format!("{name} {opinion} the work. That passes no stage, and sends nothing back.\n\n{note}");
    comments::note(tx, task.id, name, &words).await?;
    events::record(tx, About::Task(task), "review.noted", actor, format!("{opinion} {label}, as a colleague")).await?;
    let requests = inbox::open_requests(tx, actor.party(), task.workspace_id).await?;
    let by_its_agent = |request: &&Message| request.sender_id == task.agent_id.map(Party::Agent);
    match requests.iter().filter(by_its_agent).find(|request| request.task_id == Some(task.id)) {
        Some(request) => messages::reply_if_there(tx, actor, task.workspace_id, request.id, words.clone()).await?,
        None => outside::tell(tx, task, Urge::Waits, words.clone()).await?,
    }
    if task.reporter_id == task.agent_id && task.reporter_id.is_some() {
        return Ok(());
    }
    news::tell_reporter(tx, Some(actor), task, Urge::Waits, words).await
}

async fn hand_in_result(tx: &Tx, actor: &Actor, task: Task, result: String) -> Result<Task> {
    let agent = agents::of_task(tx, &task).await?;
    let fault = if task.stage == Stage::Plan {
        Some("needs an accepted plan first")
    } else if receipts::latest(tx, task.id).await?.is_some()
        || (task.work_commit != task.start_commit && !agent.is_outside())
    {
        Some("has a change, and is complete only once that is merged")
    } else {
        (task.feedback.is_some() && !agent.is_outside()).then_some("has news that you have yet to read")
    };
    if let Some(fault) = fault {
        return Err(Error::Conflict(format!("#{} {fault}.", task.id)));
    }
    if agent.is_outside() {
        outside::finish_work(tx, actor, &task).await?;
    }
    pipeline::answer(tx, &task, actor.name(), result).await
}
