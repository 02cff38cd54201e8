//! How a workspace's own agents come and go: teammates that a lead spawns, and outside agents.

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, Select};

use super::record::{ActiveModel, Column, Entity};
use super::silence::WatchSilence;
use super::{Agent, NewAgent, Role, get, roles, seen_by};
use crate::events::{self, About};
use crate::input::Field;
use crate::messages::{self, Draft, Kind, To, channels};
use crate::money::{Payer, caps};
use crate::tasks::{self, Priority};
use crate::{Actor, AgentId, Db, Error, Json, Result, Right, TaskId, Tx, WorkspaceId, jobs, workspaces};

/// A lead's teammates may have teammates, and those none.
const MAX_DEPTH: usize = 2;
const MAX_PER_PARENT: u64 = 6;
const MAX_PER_WORKSPACE: u64 = 20;
const USUAL_SHARE: u8 = 25;
const REASON: Field = Field { name: "reason", label: "reason", max_chars: 2000 };

#[derive(Clone, Debug, Default)]
pub struct NewTeammate {
    pub name: String,
    pub role: String,
    pub capabilities: Vec<String>,
    pub instructions: String,
    /// The part of its parent's tightest cap that it may spend in a day.
    pub budget_percent: Option<u8>,
    /// The task that the parent is at work on.
    pub task: Option<TaskId>,
}

/// It works only in this workspace, lacks the tools that its parent was denied, and spends on its parent's account.
pub async fn spawn(tx: &Tx, actor: &Actor, workspace: WorkspaceId, new: NewTeammate) -> Result<Agent> {
    actor.require(Right::Work)?;
    workspaces::seen_by(tx, actor, workspace).await?.refuse_if_archived()?;
    let (parent, percent) = (get(tx, actor.as_agent()?).await?, new.budget_percent.unwrap_or(USUAL_SHARE));
    if parent.role != Role::Lead || parent.is_outside() {
        return Err(Error::Forbidden("Only a lead that Muster runs may spawn teammates.".into()));
    }
    if !(1..=100).contains(&percent) {
        return Err(Error::invalid("budget_percent", "A share is from 1 to 100 percent."));
    }
    refuse_too_many(tx, &parent, workspace).await?;
    let NewTeammate { name, role, capabilities, instructions, task, .. } = new;
    let row = NewAgent { name, role, capabilities, instructions, model: None }.row(tx, Some(workspace)).await?;
    let mut withheld = roles::named(tx, &parent.role_name).await?.withheld_tools.0;
    withheld.extend(parent.withheld_tools.iter().cloned());
    let row = ActiveModel {
        parent_id: Set(Some(parent.id)),
        sponsor_id: Set(parent.sponsor_id.or(Some(parent.id))),
        withheld_tools: Set(Json(withheld)),
        program_id: Set(parent.program_id),
        ..row
    };
    let teammate = row.insert(tx.db()).await?;
    let payer = Payer {
        task,
        workspace: Some(workspace),
        person: actor.person(),
        agent: parent.id,
        sponsor: parent.sponsor_id,
    };
    caps::share(tx, payer, teammate.id, percent).await?;
    let summary = format!("spawned the {} {}", teammate.role_name, teammate.name);
    events::record(tx, About::Work(workspace), "agent.spawned", actor, summary).await.map(|()| teammate)
}

/// For a person, a lead, or the agent's parent. An agent has one such request at a time, and answers it once.
pub async fn request_shutdown(
    tx: &Tx,
    actor: &Actor,
    id: AgentId,
    reason: &str,
    task: Option<TaskId>,
) -> Result<Agent> {
    actor.require(Right::Work)?;
    let (agent, workspace) = of_one_workspace(seen_by(tx, actor, id).await?)?;
    if let Some(asker) = actor.agent()
        && agent.parent_id != Some(asker)
        && get(tx, asker).await?.role != Role::Lead
    {
        return Err(Error::Forbidden("Only a lead may ask another agent to shut down.".into()));
    }
    if agent.shutdown_id.is_some() {
        return Err(Error::Conflict(format!("{} has been asked already, and has yet to answer.", agent.name)));
    }
    let request = Draft {
        to: To::One(format!("@{}", agent.name)),
        subject: Some("Please shut down".into()),
        content: format!("{}\n\nCall approve_shutdown, or reject_shutdown with your reason.", REASON.required(reason)?),
        kind: Some(Kind::Request),
        priority: Priority::High,
        task,
        ..Draft::default()
    };
    messages::forget_cause_if_outside(tx, actor, workspace).await?;
    let request = messages::send(tx, actor, workspace, request).await?;
    if request.stopped {
        return Ok(agent);
    }
    Ok(ActiveModel { id: Set(id), shutdown_id: Set(Some(request.id)), ..Default::default() }.update(tx.db()).await?)
}

/// The agent's own answer. With a `refusal` it stays, and otherwise it leaves.
pub async fn answer_shutdown(tx: &Tx, actor: &Actor, refusal: Option<&str>) -> Result<()> {
    let agent = get(tx, actor.as_agent()?).await?;
    let (Some(request), Some(workspace)) = (agent.shutdown_id, agent.workspace_id) else {
        return Err(Error::Conflict("Nobody is waiting for you to shut down.".into()));
    };
    let content = match refusal {
        Some(reason) => format!("I am staying: {}", REASON.required(reason)?),
        None => "I have shut down.".into(),
    };
    ActiveModel { id: Set(agent.id), shutdown_id: Set(None), ..Default::default() }.update(tx.db()).await?;
    messages::forget_cause_if_outside(tx, actor, workspace).await?;
    messages::reply_if_there(tx, actor, workspace, request, content).await?;
    if refusal.is_none() { leave(tx, agent, "shut down").await } else { Ok(()) }
}

/// For an outside agent that is done.
pub async fn deregister(tx: &Tx, actor: &Actor) -> Result<()> {
    let (agent, _) = of_one_workspace(get(tx, actor.as_agent()?).await?)?;
    leave(tx, agent, "left").await
}

/// A person ends a teammate or an outside agent without asking it. While its token holds, an outside one can come back.
pub async fn dismiss(tx: &Tx, actor: &Actor, id: AgentId) -> Result<()> {
    actor.require(Right::Govern)?;
    let (agent, _) = of_one_workspace(seen_by(tx, actor, id).await?)?;
    leave(tx, agent, &format!("was dismissed by {}", actor.name())).await
}

/// Its teammates go with it. `how` goes on from its name.
pub(super) async fn leave(tx: &Tx, agent: Agent, how: &str) -> Result<()> {
    let mut leaving = vec![(agent, how.to_owned())];
    while let Some((agent, how)) = leaving.pop() {
        let (agent, workspace) = of_one_workspace(agent)?;
        let gone = ActiveModel { id: Set(agent.id), gone: Set(true), shutdown_id: Set(None), ..Default::default() };
        let agent = gone.update(tx.db()).await?;
        events::record(tx, About::Work(workspace), "agent.left", agent.name.as_str(), how.clone()).await?;
        jobs::forget(tx, &WatchSilence(agent.id)).await?;
        channels::unsubscribe_from_all(tx, agent.id).await?;
        messages::excuse_departed(tx, &agent, workspace, &how).await?;
        tasks::hand_back_all(tx, &agent, &how).await?;
        let teammates = teammates(workspace).filter(Column::ParentId.eq(agent.id)).all(tx.db()).await?;
        leaving.extend(teammates.into_iter().map(|teammate| (teammate, format!("left with {}", agent.name))));
    }
    Ok(())
}

async fn refuse_too_many(db: &Db, parent: &Agent, workspace: WorkspaceId) -> Result<()> {
    let (mut depth, mut above) = (1, parent.parent_id);
    while let Some(id) = above {
        (depth, above) = (depth + 1, get(db, id).await?.parent_id);
    }
    let message = if depth > MAX_DEPTH {
        format!("Teammates go {MAX_DEPTH} levels deep, so you cannot have any.")
    } else if teammates(workspace).filter(Column::ParentId.eq(parent.id)).count(db).await? >= MAX_PER_PARENT {
        format!("You have {MAX_PER_PARENT} teammates, which is the limit. Ask one to shut down first.")
    } else if teammates(workspace).count(db).await? >= MAX_PER_WORKSPACE {
        format!("This workspace has {MAX_PER_WORKSPACE} teammates, which is the limit.")
    } else {
        return Ok(());
    };
    Err(Error::Limit { field: "name", message })
}

fn teammates(workspace: WorkspaceId) -> Select<Entity> {
    let there = Entity::find().filter(Column::WorkspaceId.eq(workspace)).filter(Column::Gone.eq(false));
    there.filter(Column::ParentId.is_not_null())
}

fn of_one_workspace(agent: Agent) -> Result<(Agent, WorkspaceId)> {
    match agent.workspace_id {
        Some(workspace) => Ok((agent, workspace)),
        None => Err(Error::Conflict(format!("{} serves every workspace, and costs nothing while idle.", agent.name))),
    }
}
