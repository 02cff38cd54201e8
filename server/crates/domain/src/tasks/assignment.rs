//! Who has a task: it is given to an agent, claimed by one, or handed back.

use std::cmp::Reverse;

use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, Iterable, QueryFilter, QueryOrder, QuerySelect};

use super::record::{Column, Entity};
use super::steer::{interrupt, unended};
use super::{Changes, Priority, Stage, Status, Task, change, claims, move_to, news, seen_by, waiting};
use crate::agents::{self, Agent, Role};
use crate::events::{self, About, SERVER};
use crate::messages::{self, Urge, inbox, waking};
use crate::pipeline::{self, outside};
use crate::{Actor, Db, Error, Result, Right, TaskId, Tx, WorkspaceId, workspaces};

/// Of each priority, how many tasks are tried whose files may turn out to be held.
const TRIED: u64 = 50;
/// It waits for no other task, and gathers no subtasks.
const IS_READY: &str = "feature_branch IS NULL AND NOT EXISTS (SELECT 1 FROM dependencies JOIN tasks AS needed ON \
    needed.id = needs_id WHERE task_id = tasks.id AND needed.status <> 'completed')";

/// Gives it to a role's holder or a named agent. One that is being worked on is taken from its agent, with its files.
pub async fn assign(tx: &Tx, actor: &Actor, id: TaskId, to: &str) -> Result<Task> {
    actor.require(Right::Work)?;
    let task = unended(seen_by(tx, actor, id).await?)?;
    if !task.stage.is_work() || task.status == Status::Review {
        return Err(Error::Conflict(format!(
            "#{id} is in review, or waits for a person, so it cannot change hands now."
        )));
    }
    if task.agent_id.is_some() {
        refuse_unless_in_charge(tx, actor, &task).await?;
    }
    let agent = agents::for_task(tx, actor, task.workspace_id, to).await?;
    if task.agent_id == Some(agent.id) {
        return Err(Error::Conflict(format!("{} has #{id} already.", agent.name)));
    }
    let summary = format!("gave {} to {}", task.label(), agent.name);
    events::record(
        tx,
        About::Task(&Task { agent_id: Some(agent.id), ..task.clone() }),
        "task.assigned",
        actor,
        summary,
    )
    .await?;
    if task.agent_id.is_some() {
        let what = format!("{} gave it to {}.", actor.name(), agent.name);
        news::tell_reporter(tx, Some(actor), &task, Urge::Waits, what.clone()).await?;
        if task.agent_id != actor.agent() {
            outside::tell(tx, &task, format!("{what} Stop work on it.")).await?;
        }
    }
    give(tx, task, &agent).await
}

/// An outside agent starts on a task: the named one, or else the most urgent of its own or of those that nobody has.
pub async fn claim(tx: &Tx, actor: &Actor, id: Option<TaskId>) -> Result<Option<Task>> {
    actor.require(Right::Work)?;
    let agent = agents::get(tx, actor.as_agent()?).await?;
    let Some(workspace) = agent.workspace_id.filter(|_| agent.is_outside() && !agent.gone) else {
        return Err(Error::Forbidden("Only an outside agent claims tasks. Muster starts the others' itself.".into()));
    };
    if let Some(reason) = pipeline::standstill(tx, &workspaces::seen_by(tx, actor, workspace).await?).await? {
        return Err(Error::Conflict(reason));
    }
    if let Some(id) = id {
        return start_on(tx, actor, &agent, unended(seen_by(tx, actor, id).await?)?).await.map(Some);
    }
    let given = Entity::find().filter(Column::AgentId.eq(agent.id)).filter(Column::Status.eq(Status::Assigned));
    if let Some(task) = given.all(tx.db()).await?.into_iter().min_by_key(|task| (Reverse(task.priority), task.id)) {
        return start_on(tx, actor, &agent, task).await.map(Some);
    }
    for priority in Priority::iter().rev().filter(|_| agent.role != Role::Lead) {
        for task in free(tx, workspace, priority).await? {
            match tx.attempt(start_on(tx, actor, &agent, task)).await? {
                Err(error) if error.is_refusal() => {}
                started => return started.map(Some),
            }
        }
    }
    Ok(None)
}

/// Those that it is working on or has yet to start. Work that is in review stays its own unless that comes back.
pub(crate) async fn hand_back_all(tx: &Tx, agent: &Agent, how: &str) -> Result<()> {
    let own =
        Entity::find().filter(Column::AgentId.eq(agent.id)).filter(Column::Stage.is_in([Stage::Plan, Stage::Code]));
    let open = own.filter(Column::Status.is_in(Status::UNDER_WAY.into_iter().chain([Status::Pending])));
    for task in open.all(tx.db()).await? {
        let is_claim = matches!(task.status, Status::Assigned | Status::InProgress);
        if (agent.gone || is_claim) && outside::handed_in(tx, task.id).await?.is_none() {
            interrupt(tx, &task).await?;
            hand_back(tx, &task, task.stage, &format!("{} {how}", agent.name)).await?;
        }
    }
    Ok(())
}

/// It goes back to those that nobody has, with all that it has stored. `why` is a sentence without its full stop.
pub(crate) async fn hand_back(tx: &Tx, task: &Task, stage: Stage, why: &str) -> Result<Task> {
    let reason = format!("{why}, so it is free again. Assign it, or let an agent claim it.");
    let summary = format!("took {} back: {why}", task.label());
    events::record(tx, About::Task(task), "task.handed_back", SERVER, summary).await?;
    outside::tell(tx, task, format!("{why}, so it is no longer yours. Claim it again if you are still on it.")).await?;
    take_from_agent(tx, task).await?;
    change(tx, task.id, Changes { agent_id: Set(None), ..Default::default() }).await?;
    if task.paused {
        return super::get(tx, task.id).await;
    }
    let free = move_to(tx, task, Status::Pending, stage, Some(reason.clone())).await?;
    claims::release(tx, &free).await?;
    news::tell_reporter(tx, None, &free, Urge::Wakes, reason).await.map(|()| free)
}

async fn start_on(tx: &Tx, actor: &Actor, agent: &Agent, mut task: Task) -> Result<Task> {
    let id = task.id;
    match task.agent_id {
        Some(other) if other != agent.id => {
            return Err(Error::Conflict(format!("{} has #{id} already.", agents::get(tx, other).await?.name)));
        }
        None if agent.role == Role::Lead => {
            return Err(Error::Forbidden("A lead only coordinates. Give it to another agent with assign_task.".into()));
        }
        None if task.status == Status::Pending => task = give(tx, task, agent).await?,
        _ => {}
    }
    match task.status {
        _ if task.agent_id != Some(agent.id) => {
            return Err(Error::Conflict(format!("#{id} needs no agent of its own.")));
        }
        Status::InProgress => return Ok(task),
        Status::Assigned => {}
        status => {
            let reason = task.status_reason.unwrap_or_default();
            return Err(Error::Conflict(
                format!("#{id} cannot be started: it is {status}. {reason}").trim_end().into(),
            ));
        }
    }
    events::record(tx, About::Task(&task), "task.claimed", actor, format!("claimed {}", task.label())).await?;
    inbox::mark_notices_read(tx, actor.party(), task.workspace_id, id).await?;
    messages::forget_cause(tx, agent.id, task.workspace_id).await?;
    move_to(tx, &task, Status::InProgress, task.stage, None).await
}

async fn give(tx: &Tx, mut task: Task, agent: &Agent) -> Result<Task> {
    if task.agent_id.is_some() {
        interrupt(tx, &task).await?;
        take_from_agent(tx, &task).await?;
    }
    change(tx, task.id, Changes { agent_id: Set(Some(agent.id)), ..Default::default() }).await?;
    task.agent_id = Some(agent.id);
    if task.paused {
        return Ok(task);
    }
    if task.status != Status::Pending {
        task = move_to(tx, &task, Status::Pending, task.stage, None).await?;
    }
    waiting::start_or_wait(tx, task).await
}

async fn take_from_agent(tx: &Tx, task: &Task) -> Result<()> {
    pipeline::close_run(tx, &Task { stage: task.stage.back(), ..super::get(tx, task.id).await? }).await?;
    outside::forget_hand_in(tx, task.id).await?;
    waking::redirect(tx, task.id).await
}

/// A person always is. Of agents, its own, its reporter, a lead and the concierge are.
async fn refuse_unless_in_charge(db: &Db, actor: &Actor, task: &Task) -> Result<()> {
    let Some(id) = actor.agent().filter(|&id| ![task.agent_id, task.reporter_id].contains(&Some(id))) else {
        return Ok(());
    };
    if matches!(agents::get(db, id).await?.role, Role::Lead | Role::Concierge) {
        return Ok(());
    }
    Err(Error::Forbidden(format!("Only its agent, its reporter or a lead may give #{} to another.", task.id)))
}

/// Oldest first.
async fn free(db: &Db, workspace: WorkspaceId, priority: Priority) -> Result<Vec<Task>> {
    let pending = Entity::find().filter(Column::WorkspaceId.eq(workspace)).filter(Column::Status.eq(Status::Pending));
    let free =
        pending.filter(Column::Priority.eq(priority)).filter(Column::AgentId.is_null()).filter(Expr::cust(IS_READY));
    Ok(free.order_by_asc(Column::Id).limit(TRIED).all(db).await?)
}
