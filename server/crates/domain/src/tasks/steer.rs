//! What a person can do to a task that exists.

use sea_orm::ActiveValue::Set;

use super::{Changes, Stage, Status, Task, change, claims, get, graph, move_to, seen_by, waiting};
use crate::approvals::{Approval, COMMENT};
use crate::events::{self, About};
use crate::input::Field;
use crate::messages::Urge;
use crate::pipeline::{self, AdvanceTask, outside};
use crate::{
    Actor, Db, Error, Json, Result, Right, TaskId, Tx, agents, approvals, comments, jobs, money, receipts, workspaces,
};

const MESSAGE: Field = Field { name: "message", label: "message", max_chars: 50_000 };

/// Its agent reads the message before its next turn. Work that it has already submitted goes back to it.
pub async fn steer(tx: &Tx, actor: &Actor, id: TaskId, message: &str) -> Result<Task> {
    actor.require(Right::Work)?;
    let (task, message) = (unended(seen_by(tx, actor, id).await?)?, MESSAGE.required(message)?);
    if gathering(tx, &[&task]).await?.contains(&id) {
        return Err(Error::Conflict(format!("#{id} has no agent of its own. Write to one of its subtasks.")));
    }
    comments::note(tx, id, actor.name(), &message).await?;
    send_to_agent(tx, actor, &task, &message).await
}

/// What [`steer`] would do now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Steering {
    /// It sets the agent to work at once.
    pub wakes: bool,
    /// As a sentence.
    pub effect: String,
}

/// For each of the tasks that would not refuse it.
pub async fn steering(db: &Db, actor: &Actor, tasks: &[Task]) -> Result<Vec<(TaskId, Steering)>> {
    let open: Vec<_> = tasks.iter().filter(|task| actor.may(Right::Work) && !task.status.has_ended()).collect();
    let ids: Vec<_> = open.iter().map(|task| task.id).collect();
    let agents: Vec<_> = open.iter().filter_map(|task| task.agent_id).collect();
    let (gathering, agents, asked) =
        tokio::try_join!(gathering(db, &open), agents::by_ids(db, &agents), approvals::pending_for(db, &ids))?;
    let of = |task: &&Task| {
        let agent = agents.iter().find(|agent| Some(agent.id) == task.agent_id);
        let name = agent.map_or("Whoever takes the task", |agent| &agent.name);
        (task.id, foresee(task, name, asked.iter().rfind(|asked| asked.task_id == task.id)))
    };
    Ok(open.iter().filter(|task| !gathering.contains(&task.id)).map(of).collect())
}

fn foresee(task: &Task, name: &str, asked: Option<&Approval>) -> Steering {
    let (wakes, effect) = match (Delivery::to(task, asked), asked) {
        (Delivery::Later, _) if task.paused => (false, format!("{name} reads it once the task is resumed.")),
        (Delivery::Later, Some(asked)) => (false, format!("{name} reads it once #{} is decided.", asked.id)),
        (Delivery::Later, _) => (false, format!("{name} reads it when the task starts.")),
        (Delivery::NextTurn, _) => (true, format!("{name} reads it before its next step.")),
        (Delivery::Restart, Some(asked)) => {
            (true, format!("Wakes {name}, and withdraws #{}, which is waiting.", asked.id))
        }
        (Delivery::Restart, None) if task.stage.is_work() => (true, format!("Wakes {name}.")),
        (Delivery::Restart, None) => (true, format!("Wakes {name}, and sends the work back to it.")),
    };
    Steering { wakes, effect }
}

/// How a message reaches a task's agent.
enum Delivery {
    Later,
    NextTurn,
    /// Whatever the task does or waits for is cut off.
    Restart,
}

impl Delivery {
    /// A command that waits for leave has to have its result before the agent can be told anything.
    fn to(task: &Task, asked: Option<&Approval>) -> Self {
        match task.status {
            _ if task.paused => Self::Later,
            Status::Pending => Self::Later,
            Status::Assigned | Status::InProgress => Self::NextTurn,
            Status::Review if task.stage.is_work() && asked.is_some_and(|asked| asked.question().is_none()) => {
                Self::Later
            }
            _ => Self::Restart,
        }
    }
}

/// [`steer`], for words that are already on record as comments.
pub(crate) async fn send_to_agent(tx: &Tx, actor: &Actor, task: &Task, words: &str) -> Result<Task> {
    let (id, back) = (unended(get(tx, task.id).await?)?.id, task.stage.back());
    events::record(tx, About::Task(task), "task.steered", actor, format!("wrote to the agent of {}", task.label()))
        .await?;
    pass_on(tx, actor, task, words).await?;
    match Delivery::to(task, approvals::pending_for(tx, &[id]).await?.first()) {
        Delivery::Later => change(tx, id, Changes { stage: Set(back), ..Default::default() }).await?,
        Delivery::NextTurn => {
            outside::tell(tx, task, Urge::Steers, format!("{} says:\n\n{words}", actor.name())).await?;
            jobs::wake(tx, &AdvanceTask(id)).await?
        }
        Delivery::Restart => {
            interrupt(tx, task).await?;
            take_up_again(tx, task, back).await?;
        }
    }
    get(tx, id).await
}

/// Cuts off what it is doing. [`retry`] has it go on from its last recorded step.
pub async fn pause(tx: &Tx, actor: &Actor, id: TaskId) -> Result<Task> {
    actor.require(Right::Work)?;
    let task = unended(seen_by(tx, actor, id).await?)?;
    if task.paused || task.status == Status::Pending || !approvals::pending_for(tx, &[id]).await?.is_empty() {
        return Err(Error::Conflict(format!("#{id} is already waiting, so there is nothing to pause.")));
    }
    if is_publishing(tx, id).await? {
        return Err(being_merged(id));
    }
    interrupt(tx, &task).await?;
    events::record(tx, About::Task(&task), "task.paused", actor, format!("paused {}", task.label())).await?;
    let paused = move_to(tx, &task, Status::Blocked, task.stage, Some(format!("Paused by {}.", actor.name()))).await?;
    change(tx, id, Changes { paused: Set(true), ..Default::default() }).await?;
    claims::release_later(tx, &task).await?;
    Ok(Task { paused: true, ..paused })
}

/// Stops whatever it and its subtasks are running. Their work stays stored.
pub async fn cancel(tx: &Tx, actor: &Actor, id: TaskId) -> Result<Task> {
    actor.require(Right::Work)?;
    let family = graph::family(tx, unended(seen_by(tx, actor, id).await?)?).await?;
    // All are ended before any is cleared away, so that none starts or complains because another has gone.
    let (reason, mut ended) = (format!("Cancelled by {}.", actor.name()), Vec::new());
    for task in family.iter().filter(|task| !task.status.has_ended()) {
        interrupt(tx, task).await?;
        events::record(tx, About::Task(task), "task.cancelled", actor, format!("cancelled {}", task.label())).await?;
        ended.push(move_to(tx, task, Status::Cancelled, task.stage, Some(reason.clone())).await?);
    }
    for task in &ended {
        pipeline::clear_away(tx, task).await?;
    }
    get(tx, id).await
}

/// Takes up a task that is blocked, paused or cancelled. With a comment, the work goes back to its agent. Without, a
/// blocked one goes on from the stage that it is in. Subtasks that were cancelled with it go on too.
pub async fn retry(tx: &Tx, actor: &Actor, id: TaskId, comment: Option<&str>) -> Result<Task> {
    actor.require(Right::Work)?;
    let (task, comment) = (seen_by(tx, actor, id).await?, COMMENT.optional(comment)?);
    workspaces::get(tx, task.workspace_id).await?.refuse_if_archived()?;
    if !matches!(task.status, Status::Blocked | Status::Cancelled | Status::Failed) {
        return Err(Error::Conflict(format!(
            "#{id} is not blocked, paused or cancelled, so there is nothing to retry."
        )));
    }
    let (kind, verb) = if task.paused { ("task.resumed", "resumed") } else { ("task.retried", "retried") };
    events::record(tx, About::Task(&task), kind, actor, format!("{verb} {}", task.label())).await?;
    if let Some(comment) = &comment {
        comments::note(tx, id, actor.name(), comment).await?;
        pass_on(tx, actor, &task, comment).await?;
    }
    // The job of one that has ended may be clearing the checkout away, and is left to finish that first.
    if !task.status.has_ended() {
        interrupt(tx, &task).await?;
    }
    if task.status.has_ended() {
        graph::gather(tx, &task).await?;
    }
    let family = if task.status.has_ended() { graph::family(tx, task.clone()).await? } else { Vec::new() };
    let cancelled_with_it =
        |other: &&Task| other.id != id && other.status == Status::Cancelled && other.updated_at >= task.updated_at;
    let mut revived = Vec::new();
    for subtask in family.iter().filter(cancelled_with_it) {
        revived.push(move_to(tx, subtask, Status::Pending, subtask.stage.back(), None).await?.id);
    }
    waiting::reconsider(tx, revived).await?;
    let goes_back = comment.is_some() || task.status.has_ended() || task.stage == Stage::PlanApproval;
    let retried = take_up_again(tx, &task, if goes_back { task.stage.back() } else { task.stage }).await?;
    waiting::start_dependents(tx, id).await.map(|()| retried)
}

pub(super) fn unended(task: Task) -> Result<Task> {
    if task.status.has_ended() { Err(Error::Conflict(format!("#{} has already ended.", task.id))) } else { Ok(task) }
}

/// Those that have subtasks, and will have no agent of their own.
async fn gathering(db: &Db, tasks: &[&Task]) -> Result<Vec<TaskId>> {
    let unmanned = tasks.iter().filter(|task| task.agent_id.is_none() && task.feature_branch.is_none());
    let subtasks = graph::subtasks(db, &unmanned.map(|task| task.id).collect::<Vec<_>>()).await?;
    Ok(subtasks.into_iter().filter_map(|subtask| subtask.parent_id).collect())
}

async fn pass_on(tx: &Tx, actor: &Actor, task: &Task, words: &str) -> Result<()> {
    pipeline::add_instruction(tx, task, format!("{} says:\n\n{words}", actor.name())).await
}

/// A push that is under way cannot be called back. One whose outcome is unknown is looked into by the task's next job.
pub(super) async fn interrupt(tx: &Tx, task: &Task) -> Result<()> {
    let job = AdvanceTask(task.id);
    if is_publishing(tx, task.id).await? && jobs::running::<AdvanceTask>(tx).await?.iter().any(|held| held.0 == task.id)
    {
        return Err(being_merged(task.id));
    }
    jobs::cancel(tx, &job).await?;
    money::charge_cut_off_calls(tx).await?;
    if task.stage == Stage::PlanApproval {
        pipeline::tell_agent(tx, task.id, "Nobody has decided on your plan. Submit it again.".into()).await?;
    }
    approvals::withdraw(tx, task.id).await
}

async fn is_publishing(tx: &Tx, id: TaskId) -> Result<bool> {
    Ok(receipts::latest(tx, id).await?.is_some_and(|receipt| receipt.publishing))
}

fn being_merged(id: TaskId) -> Error {
    Error::Conflict(format!("#{id} is being merged right now."))
}

/// A person has had a say, so the limits that lead to asking one begin anew.
async fn take_up_again(tx: &Tx, task: &Task, stage: Stage) -> Result<Task> {
    let anew =
        Changes { reworks: Set(0), failed_agents: Set(Json(Vec::new())), cause: Set(Json(None)), ..Default::default() };
    change(tx, task.id, anew).await?;
    approvals::forget_refused_setups(tx, task.id).await?;
    waiting::drop_lost_dependencies(tx, task.id).await?;
    waiting::start_or_wait(tx, move_to(tx, task, Status::Pending, stage, None).await?).await
}
