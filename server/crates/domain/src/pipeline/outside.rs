//! The first stage of a task whose agent is outside. No worker runs it: the task waits until the agent hands a change
//! in, and that goes through the other stages like any other.

pub use record::Model as HandIn;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use super::{
    AdvanceTask, Beginning, Pack, Plan, add_feedback, begin_work, in_stage, rank, save_work, set_activity, submit_plan,
};
use crate::agents::silence::AwaitClaim;
use crate::events::{self, About};
use crate::input::{self, Field};
use crate::messages::{self, Kind, Urge, inbox};
use crate::tasks::{self, Changes, Stage, Status, Task};
use crate::workspaces::Workspace;
use crate::{Actor, Db, Error, Json, Result, TaskId, Tx, agents, jobs, workspaces};

const SUMMARY: Field = Field { name: "summary", label: "summary", max_chars: 50_000 };
const MAX_PATCH_BYTES: usize = 10 << 20;

/// All of a task's change against its target. It takes the place of whatever was handed in before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// One that has been pushed to the workspace's repository.
    Branch(String),
    Patch(String),
}

/// While the task wants a plan, the summary is that plan, and there is no change.
pub async fn hand_in(tx: &Tx, actor: &Actor, id: TaskId, summary: &str, change: Option<Change>) -> Result<Task> {
    let (task, summary) = (tasks::own(tx, actor, id).await?, SUMMARY.required(summary)?);
    let (agent, workspace) = (agents::of_task(tx, &task).await?, workspaces::get(tx, task.workspace_id).await?);
    finish_work(tx, actor, &task).await?;
    // It has read all of its feedback.
    let (feedback, requesters) = (Set(None), Set(task.requesters_with(actor.person())));
    tasks::change(tx, id, Changes { feedback, requesters, ..Default::default() }).await?;
    let change = match change {
        None if task.stage == Stage::Plan => {
            return submit_plan(tx, id, Plan { text: summary, ..Plan::default() }).await;
        }
        _ if task.stage == Stage::Plan => {
            return Err(Error::Conflict(format!(
                "#{id} needs an accepted plan first. Send that alone, as the summary."
            )));
        }
        _ if workspace.repo_url.is_none() || !agent.role.writes() => {
            let why = if agent.role.writes() {
                "This workspace has no repository".into()
            } else {
                format!("A {} changes no code", agent.role_name)
            };
            return Err(Error::Conflict(format!("{why}. Give your result with task_update.")));
        }
        None => {
            return Err(Error::invalid(
                "branch",
                "Name a pushed branch or send a patch. A result that is not code goes in task_update.",
            ));
        }
        Some(change) => change.checked()?,
    };
    let row = ActiveModel { task_id: Set(id), summary: Set(summary), change: Set(Json(Some(change))) };
    Entity::insert(row).exec_without_returning(tx.db()).await?;
    events::record(tx, About::Task(&task), "task.handed_in", actor, format!("handed in {}", task.label())).await?;
    jobs::enqueue_ranked(tx, &AdvanceTask(id), rank(task.priority, Stage::Checks)).await?;
    tasks::move_to(tx, &task, Status::InProgress, Stage::Code, None).await?;
    set_activity(tx, id, Some("Taking up what was handed in")).await?;
    tasks::get(tx, id).await
}

/// What has yet to be submitted.
pub async fn handed_in(db: &Db, task: TaskId) -> Result<Option<HandIn>> {
    Ok(Entity::find_by_id(task).one(db).await?)
}

/// The change is now the task's work.
pub async fn take_up(tx: &Tx, id: TaskId, branch: String, work: Pack) -> Result<()> {
    begin_work(tx, id, Beginning { branch, base: work.base.clone(), taken_up: None }).await?;
    save_work(tx, id, work).await?;
    let taken = Entity::update_many().set(ActiveModel { change: Set(Json(None)), ..Default::default() });
    taken.filter(Column::TaskId.eq(id)).exec(tx.db()).await?;
    Ok(())
}

/// Leaves the task to its agent again, with the `fault` of what it handed in if there is one.
pub async fn give_back(tx: &Tx, id: TaskId, fault: Option<String>) -> Result<()> {
    let task = in_stage(tx, id, &[Stage::Plan, Stage::Code]).await?;
    forget_hand_in(tx, id).await?;
    if let Some(fault) = fault {
        let summary = format!("could not take up what was handed in for {}", task.label());
        events::record(tx, About::Task(&task), "task.returned", events::SERVER, summary).await?;
        add_feedback(tx, &task, format!("What you handed in was not taken up. {fault}")).await?;
    }
    divert(tx, &task, task.stage).await.map(drop)
}

/// How the agent ends the stage.
pub fn how_to_hand_in(task: &Task, workspace: &Workspace) -> String {
    let target = task.branch.as_deref().or(workspace.target_branch.as_deref()).unwrap_or("default branch");
    match task.stage {
        Stage::Plan => {
            "It needs an accepted plan first: call request_review with only your plan, as the summary.".into()
        }
        _ if workspace.repo_url.is_none() => "When done, call task_update with your result.".into(),
        _ => format!(
            "Work in your own clone, on the newest {target}. When done, call request_review with a pushed branch or a \
             patch that holds the whole change, or task_update with a result that is not code."
        ),
    }
}

/// For a task that is to be worked on by an agent that no worker can run. `None` for any other.
pub(super) async fn divert(tx: &Tx, task: &Task, stage: Stage) -> Result<Option<Task>> {
    let Some(agent) = task.agent_id.filter(|_| stage.is_work()) else { return Ok(None) };
    let agent = agents::get(tx, agent).await?;
    if !(agent.is_outside() || agent.gone) || handed_in(tx, task.id).await?.is_some() {
        return Ok(None);
    }
    jobs::forget(tx, &AdvanceTask(task.id)).await?;
    if agent.gone {
        return Box::pin(tasks::hand_back(tx, task, stage, &format!("{} has left", agent.name))).await.map(Some);
    }
    let reason = format!("Waiting for {} to claim it.", agent.name);
    let task = tasks::move_to(tx, task, Status::Assigned, stage, Some(reason)).await?;
    let news = task.feedback.as_ref().map(|news| format!("{news}\n\n")).unwrap_or_default();
    let content = format!("{news}{}", call_to_claim(task.id));
    AwaitClaim(task.id).if_absent(tx, &agent).await?;
    Box::pin(messages::notify(tx, agent, &task, Urge::Waits, content)).await.map(|()| Some(task))
}

/// Does nothing unless the task's agent is outside.
pub(crate) async fn tell(tx: &Tx, task: &Task, urge: Urge, what: String) -> Result<()> {
    match agents::by_ids(tx, task.agent_id.as_slice()).await?.pop().filter(agents::Agent::is_outside) {
        Some(agent) => Box::pin(messages::notify(tx, agent, task, urge, what)).await,
        None => Ok(()),
    }
}

/// The claim itself tells the agent all that Muster's call to claim the task did.
pub(crate) async fn begin_claimed(tx: &Tx, agent: &Actor, task: &Task) -> Result<()> {
    let notices = inbox::unread_notices(tx, agent.party(), task).await?.into_iter();
    let calls = notices.filter(|notice| notice.content.ends_with(&call_to_claim(task.id))).map(|notice| notice.id);
    inbox::mark_read(tx, agent, task.workspace_id, Some(&calls.collect::<Vec<_>>())).await?;
    messages::forget_cause_if_outside(tx, agent, task.workspace_id).await
}

/// Refuses to let the agent end its work while it has yet to read what a person has said of it.
pub(crate) async fn finish_work(tx: &Tx, agent: &Actor, task: &Task) -> Result<()> {
    let notices = inbox::unread_notices(tx, agent.party(), task).await?;
    if let Some(unread) = notices.iter().rfind(|notice| notice.kind == Kind::Direct) {
        let next = format!("Act on it, call mark_read with the id {}, and then hand in again.", unread.id);
        return Err(Error::Conflict(format!(
            "Nothing was handed in, since you have yet to read this:\n{unread}\n{next}"
        )));
    }
    messages::forget_cause_if_outside(tx, agent, task.workspace_id).await
}

fn call_to_claim(task: TaskId) -> String {
    format!("It is yours to work on. Call task_claim with task {task}.")
}

pub(crate) async fn forget_hand_in(tx: &Tx, task: TaskId) -> Result<()> {
    Entity::delete_by_id(task).exec(tx.db()).await?;
    Ok(())
}

impl Change {
    fn checked(self) -> Result<Self> {
        match self {
            Self::Branch(name) => input::branch("branch", Some(&name))?
                .map(Self::Branch)
                .ok_or_else(|| Error::invalid("branch", "The branch is empty.")),
            Self::Patch(patch) if patch.len() > MAX_PATCH_BYTES => {
                let message = format!("A patch may have {} MiB at most. Push a branch instead.", MAX_PATCH_BYTES >> 20);
                Err(Error::Limit { field: "patch", message })
            }
            patch => Ok(patch),
        }
    }
}

mod record {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "hand_ins")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub task_id: crate::TaskId,
        pub summary: String,
        /// `None` once it is the task's work.
        pub change: crate::Json<Option<super::Change>>,
    }
    crate::store::entity!();
}
