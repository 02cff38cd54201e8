//! An agent's plan. A person accepts it or, if the workspace says so, the lead does.

use sea_orm::ActiveValue::Set;
use serde::{Deserialize, Serialize};

use super::reviews::judge;
use super::work::answer;
use super::{AdvanceTask, add_feedback, await_decision, enter, follow_rejection, in_stage, queue, send_back};
use crate::agents::{self, Role};
use crate::approvals::{self, Approval, ApprovalStatus, Decision};
use crate::input::{Field, within_limit};
use crate::runs::{self, Subject};
use crate::tasks::{self, Changes, NewTask, Stage, Status, Task, claims};
use crate::{Actor, Error, Result, TaskId, Tx, jobs, money, people, workspaces};

const TEXT: Field = Field { name: "plan", label: "plan", max_chars: 50_000 };
const MAX_TASKS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// Markdown.
    pub text: String,
    /// Accepting the plan creates these as subtasks.
    pub tasks: Vec<PlannedTask>,
    /// They land on one feature branch, and reach the target together.
    pub share_branch: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlannedTask {
    pub title: String,
    pub description: String,
    /// By default the coder.
    pub role: Option<String>,
    pub files: Vec<String>,
    /// The places in the list, from 1, of earlier tasks that have to be complete first.
    pub after: Vec<usize>,
}

/// Until the plan is accepted, the task's agent can change nothing.
pub async fn submit_plan(tx: &Tx, id: TaskId, mut plan: Plan) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Plan, Stage::Code]).await?;
    let (author, workspace) = (agents::of_task(tx, &task).await?, workspaces::get(tx, task.workspace_id).await?);
    if task.feedback.is_some() {
        return Err(Error::Conflict("A message for you has come in. Read it, and then submit your plan again.".into()));
    }
    plan.text = TEXT.required(&plan.text)?;
    if !plan.tasks.is_empty() && author.role.writes() && workspace.repo_url.is_some() {
        return Err(Error::invalid("tasks", "This task is yours to do. Leave tasks out of your plan."));
    }
    within_limit("tasks", plan.tasks.len(), MAX_TASKS)?;
    // Whatever would keep a task from being created is for the agent to mend, before a person reads the plan.
    for (place, planned) in (1..).zip(&plan.tasks) {
        let mend =
            |fault: &dyn std::fmt::Display| Error::invalid("tasks", format!("Task {place} of the plan: {fault}"));
        if planned.after.iter().any(|before| !(1..place).contains(before)) {
            return Err(mend(&"it can only come after tasks that are listed before it, counted from 1."));
        }
        let row = planned
            .subtask_of(&task, Vec::new())
            .row(tx, &planner(tx, &task).await?, &workspace, Default::default())
            .await;
        row.map_err(|error| if error.is_refusal() { mend(&error) } else { error })?;
    }
    plan.share_branch &= workspace.repo_url.is_some() && !plan.tasks.is_empty();
    let approval = approvals::open_for_plan(tx, &task, &author.name, plan).await?;
    let deciding = Task { stage: Stage::PlanApproval, ..task.clone() };
    if workspace.pipeline.lead_accepts_plans && agents::judge_of(tx, &deciding).await?.is_some() {
        return enter(tx, &task, Stage::PlanApproval).await;
    }
    await_decision(tx, &task, Stage::PlanApproval, &approvals::send_card(tx, &task, approval).await?).await
}

/// The one decision that an agent can make, and only where the workspace lets its lead.
pub async fn respond_to_plan(
    tx: &Tx,
    lead: &Actor,
    id: TaskId,
    accept: bool,
    feedback: Option<String>,
) -> Result<Approval> {
    let task = in_stage(tx, id, &[Stage::PlanApproval]).await?;
    judge(tx, lead, &task).await?;
    if !workspaces::get(tx, task.workspace_id).await?.pipeline.lead_accepts_plans {
        return Err(Error::Forbidden("In this workspace only people accept plans.".into()));
    }
    if !accept && feedback.as_ref().is_none_or(|feedback| feedback.trim().is_empty()) {
        return Err(Error::invalid("feedback", "Say what to change."));
    }
    let waiting =
        approvals::pending_for(tx, &[id]).await?.pop().ok_or_else(|| Error::Conflict("No plan waits.".into()))?;
    approvals::settle(tx, lead, waiting.id, Decision { approve: accept, comment: feedback, always: false }).await
}

pub(super) async fn follow_decision(
    tx: &Tx,
    task: &Task,
    approval: &Approval,
    plan: &Plan,
    actor: &Actor,
) -> Result<Task> {
    let (name, comment) = (actor.name(), approval.comment.as_deref().unwrap_or_default());
    if actor.agent().is_none() {
        // The lead may be reading it.
        jobs::cancel(tx, &AdvanceTask(task.id)).await?;
        money::charge_cut_off_calls(tx).await?;
    }
    match (approval.status, actor.agent()) {
        (ApprovalStatus::Approved, _) => {}
        (_, None) => return follow_rejection(tx, task, approval, actor, "plan").await,
        (_, Some(_)) => {
            let feedback = format!("{name} rejected your plan, and says:\n\n{comment}");
            return send_back(tx, task, &format!("{name} rejects its plan: {comment}"), feedback).await;
        }
    }
    let remark =
        if comment.is_empty() { String::new() } else { format!("\n\n{name} accepted it, and adds: {comment}") };
    let accepted = Task { plan: Some(format!("{}{remark}", plan.text)), ..task.clone() };
    tasks::change(tx, task.id, Changes { plan: Set(accepted.plan.clone()), ..Default::default() }).await?;
    if !plan.tasks.is_empty() {
        return delegate(tx, accepted, plan).await;
    }
    let author = agents::of_task(tx, task).await?;
    if !author.role.writes() || workspaces::get(tx, task.workspace_id).await?.repo_url.is_none() {
        return answer(tx, task, &author.name, plan.text.clone()).await;
    }
    add_feedback(tx, task, format!("{name} accepted your plan. Carry it out. {comment}").trim_end().into()).await?;
    queue(tx, task, Stage::Code).await
}

/// Creates the plan's tasks. The planner is done, and its task waits for them.
async fn delegate(tx: &Tx, task: Task, plan: &Plan) -> Result<Task> {
    let planner = planner(tx, &task).await?;
    runs::close(tx, Subject::Work(task.id)).await?;
    jobs::forget(tx, &AdvanceTask(task.id)).await?;
    let shared = (plan.share_branch && !task.into_feature_branch).then(|| task.branch_name());
    let changes = Changes {
        agent_id: Set(None),
        feature_branch: Set(task.feature_branch.clone().or(shared)),
        feedback: Set(None),
        ..Default::default()
    };
    tasks::change(tx, task.id, changes).await?;
    let parent = tasks::move_to(tx, &task, Status::Pending, Stage::Code, None).await?;
    claims::release(tx, &parent).await?;
    let mut created: Vec<Task> = Vec::new();
    for planned in &plan.tasks {
        let needed = planned.after.iter().map(|place| created[place - 1].id).collect();
        let following =
            Changes { plan: Set(task.plan.clone()), requesters: Set(task.requesters.clone()), ..Default::default() };
        created.push(planned.subtask_of(&parent, needed).insert(tx, &planner, parent.workspace_id, following).await?);
    }
    for subtask in created {
        tasks::start_or_wait(tx, subtask).await?;
    }
    tasks::start_or_wait(tx, parent).await
}

impl PlannedTask {
    /// Such as "Add the form (coder; src/form.rs; after 1)".
    pub fn line(&self) -> String {
        let after: Vec<_> = self.after.iter().map(usize::to_string).collect();
        let after = if after.is_empty() { String::new() } else { format!("after {}", after.join(", ")) };
        let facts = [self.role(), self.files.join(", "), after].into_iter().filter(|fact| !fact.is_empty());
        format!("{} ({})", self.title, facts.collect::<Vec<_>>().join("; "))
    }

    pub fn role(&self) -> String {
        self.role.clone().filter(|role| !role.trim().is_empty()).unwrap_or_else(|| Role::Coder.to_string())
    }

    fn subtask_of(&self, parent: &Task, depends_on: Vec<TaskId>) -> NewTask {
        NewTask {
            title: self.title.clone(),
            description: Some(self.description.clone()),
            priority: parent.priority,
            role: Some(self.role()),
            files: self.files.clone(),
            labels: parent.labels.0.clone(),
            depends_on,
            parent: Some(parent.id),
            origin: parent.origin_id,
            ..NewTask::default()
        }
    }
}

async fn planner(tx: &Tx, task: &Task) -> Result<Actor> {
    Ok(people::actor(tx, task.owner_id).await?.through(&agents::of_task(tx, task).await?, Some(task.workspace_id)))
}
