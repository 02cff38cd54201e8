//! Who has a task: it is given to an agent, claimed by one, or handed back.

use std::cmp::Reverse;

use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, Iterable, QueryFilter, QueryOrder, QuerySelect, Select};

use super::record::{Column, Entity};
use super::steer::{interrupt, unended};
use super::{Changes, Priority, Stage, Status, Task, change, claims, move_to, news, seen_by, waiting};
use crate::agents::{self, Agent, Role};
use crate::events::{self, About, SERVER};
use crate::messages::{Urge, waking};
use crate::pipeline::{self, outside};
use crate::store::Signal;
use crate::workspaces::{self, Workspace};
use crate::{Actor, Db, Error, Result, Right, Store, TaskId, Tx, WorkspaceId};

/// Of each priority, how many tasks are tried whose files may turn out to be held.
const TRIED: u64 = 50;
/// It waits for no other task, and gathers no subtasks.
const IS_READY: &str = "feature_branch IS NULL AND NOT EXISTS (SELECT 1 FROM dependencies JOIN tasks AS needed ON \
    needed.id = needs_id WHERE task_id = tasks.id AND needed.status <> 'completed')";

/// Gives it to a role's holder or a named agent. One that is being worked on is taken from its agent, with its files.
/// To give a blocked one to its own agent is to have that go on.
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
    let stays = task.agent_id == Some(agent.id);
    if stays && (task.status != Status::Blocked || task.paused) {
        return Err(Error::Conflict(format!("{} has #{id} already.", agent.name)));
    }
    if task.agent_id.is_some() {
        count_turn(tx, actor, &task).await?;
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
        if task.agent_id != actor.agent() && !stays {
            outside::tell(tx, &task, Urge::Waits, format!("{what} Stop work on it.")).await?;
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
    let home = workspaces::seen_by(tx, actor, workspace).await?;
    let takes_free_tasks = takes_free_tasks(&agent, &home);
    if let Some(reason) = pipeline::standstill(tx, &home).await? {
        return Err(Error::Conflict(reason));
    }
    if let Some(id) = id {
        return start_on(tx, actor, &agent, unended(seen_by(tx, actor, id).await?)?).await.map(Some);
    }
    let given = Entity::find().filter(Column::AgentId.eq(agent.id)).filter(Column::Status.eq(Status::Assigned));
    if let Some(task) = given.all(tx.db()).await?.into_iter().min_by_key(|task| (Reverse(task.priority), task.id)) {
        return start_on(tx, actor, &agent, task).await.map(Some);
    }
    for priority in Priority::iter().rev().filter(|_| takes_free_tasks) {
        let oldest = free(workspace).filter(Column::Priority.eq(priority)).order_by_asc(Column::Id);
        for task in oldest.limit(TRIED).all(tx.db()).await? {
            match tx.attempt(start_on(tx, actor, &agent, task)).await? {
                Err(error) if error.is_refusal() => {}
                started => return started.map(Some),
            }
        }
    }
    Ok(None)
}

/// Ends when a task that the actor could claim comes up, and never for anyone but an outside agent with none.
pub async fn await_free(store: &Store, actor: &Actor, workspace: WorkspaceId) -> Result<()> {
    let (db, mut news) = (store.db(), store.signals().free_tasks.subscribe());
    loop {
        if news.recv().await.is_ok_and(|other| other != workspace) {
            continue;
        }
        // One look will do for all that has piled up.
        news = news.resubscribe();
        let (agent, home) =
            (agents::by_ids(db, actor.agent().as_slice()).await?.pop(), workspaces::get(db, workspace).await?);
        let Some(agent) = agent.filter(|agent| agent.is_outside() && takes_free_tasks(agent, &home)) else {
            return std::future::pending().await;
        };
        let claimed = Entity::find().filter(Column::AgentId.eq(agent.id)).filter(Column::Status.eq(Status::InProgress));
        if claimed.one(db).await?.is_none() && free(workspace).one(db).await?.is_some() {
            return Ok(());
        }
    }
}

/// Those that it is working on or has yet to start. Work that is in review stays its own unless that comes back.
pub(crate) async fn hand_back_all(tx: &Tx, agent: &Agent, how: &str) -> Result<()> {
    let own =
        Entity::find().filter(Column::AgentId.eq(agent.id)).filter(Column::Stage.is_in([Stage::Plan, Stage::Code]));
    let open = own.filter(Column::Status.is_in(Status::UNDER_WAY.into_iter().chain([Status::Pending])));
    for task in open.all(tx.db()).await? {
        let is_claim = matches!(task.status, Status::Assigned | Status::InProgress);
        if agent.gone || is_claim {
            hand_back_claim(tx, &task, &format!("{} {how}", agent.name)).await?;
        }
    }
    Ok(())
}

/// What has been handed in goes on.
pub(crate) async fn hand_back_claim(tx: &Tx, task: &Task, why: &str) -> Result<()> {
    if outside::handed_in(tx, task.id).await?.is_none() {
        interrupt(tx, task).await?;
        hand_back(tx, task, task.stage, why).await?;
    }
    Ok(())
}

/// It goes back to those that nobody has, with all that it has stored. `why` is a sentence without its full stop.
pub(crate) async fn hand_back(tx: &Tx, task: &Task, stage: Stage, why: &str) -> Result<Task> {
    let reason = format!("{why}, so it is free again. Assign it, or let an agent claim it.");
    let summary = format!("took {} back: {why}", task.label());
    events::record(tx, About::Task(task), "task.handed_back", SERVER, summary).await?;
    outside::tell(
        tx,
        task,
        Urge::Waits,
        format!("{why}, so it is no longer yours. Claim it again if you are still on it."),
    )
    .await?;
    take_from_agent(tx, task).await?;
    change(tx, task.id, Changes { agent_id: Set(None), ..Default::default() }).await?;
    if task.paused {
        return super::get(tx, task.id).await;
    }
    let free = move_to(tx, task, Status::Pending, stage, Some(reason.clone())).await?;
    claims::release(tx, &free).await?;
    tx.signal(Signal::FreeTask(task.workspace_id));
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
        Status::Blocked if !task.paused => {
            return Err(Error::Conflict(format!(
                "#{id} is blocked. Once it can go on, assign_task gives it to you again."
            )));
        }
        status => {
            let reason = task.status_reason.unwrap_or_default();
            return Err(Error::Conflict(
                format!("#{id} cannot be started: it is {status}. {reason}").trim_end().into(),
            ));
        }
    }
    events::record(tx, About::Task(&task), "task.claimed", actor, format!("claimed {}", task.label())).await?;
    outside::begin_claimed(tx, actor, &task).await?;
    move_to(tx, &task, Status::InProgress, task.stage, None).await
}

async fn give(tx: &Tx, mut task: Task, agent: &Agent) -> Result<Task> {
    if task.agent_id.is_some() {
        interrupt(tx, &task).await?;
    }
    if task.agent_id.is_some_and(|other| other != agent.id) {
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

/// Agents that pass a task round are stopped like those that never get it right. A person's say begins the count anew.
async fn count_turn(tx: &Tx, actor: &Actor, task: &Task) -> Result<()> {
    let by_person =
        agents::by_ids(tx, actor.agent().as_slice()).await?.iter().all(|agent| agent.role == Role::Concierge);
    if !by_person && task.reworks >= pipeline::MAX_REWORKS {
        let message = format!(
            "#{} has been passed on or sent back too often. Only a person can move it now, so block it.",
            task.id
        );
        return Err(Error::Limit { field: "role", message });
    }
    change(tx, task.id, Changes { reworks: Set(if by_person { 0 } else { task.reworks + 1 }), ..Default::default() })
        .await
}

/// With a repository, a task that nobody has is likely to need code.
fn takes_free_tasks(agent: &Agent, workspace: &Workspace) -> bool {
    if workspace.repo_url.is_some() { agent.role.writes() } else { agent.role != Role::Lead }
}

fn free(workspace: WorkspaceId) -> Select<Entity> {
    let pending = Entity::find().filter(Column::WorkspaceId.eq(workspace)).filter(Column::Status.eq(Status::Pending));
    pending.filter(Column::AgentId.is_null()).filter(Expr::cust(IS_READY))
}
