//! How far a task has come, stage by stage, for people to see.

use super::route::{delivery, has_passed};
use crate::approvals::{self, ApprovalStatus};
use crate::tasks::{Stage, Status, Task};
use crate::workspaces::{self, Rule};
use crate::{Db, Result, receipts};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tracked {
    pub stage: Stage,
    /// For a check.
    pub name: Option<String>,
    pub state: StageState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StageState {
    Done,
    /// Where the task is, or was when it was cancelled.
    Current,
    Ahead,
    /// It does not apply to this task or this change.
    Skipped,
}

/// By the workspace's pipeline as it is now. Work that has gone back has every later stage ahead of it again.
pub async fn track(db: &Db, task: &Task) -> Result<Vec<Tracked>> {
    use StageState::{Ahead, Current, Done, Skipped};
    let workspace = workspaces::get(db, task.workspace_id).await?;
    let (completed, planning) = (task.status == Status::Completed, task.stage.back() == Stage::Plan);
    let receipt = receipts::latest(db, task.id).await?.filter(|_| task.stage != Stage::Code && !planning);
    let ids: Vec<_> = receipt.iter().map(|receipt| receipt.id).collect();
    let (reviews, approval) = (receipts::reviews(db, &ids).await?, approvals::for_receipts(db, &ids).await?.pop());
    let unpassed = match &receipt {
        Some(receipt) => receipts::unpassed(db, receipt.id, workspace.gates(), &receipt.commit).await?,
        None => Vec::new(),
    };
    let state = |rule: &Rule| match (rule.stage, &receipt) {
        (Stage::Plan, _) if task.plan.is_some() && (completed || !planning) => Done,
        (Stage::Plan, _) if !planning && task.status != Status::Pending => Skipped,
        (Stage::Code, _) if completed || receipt.is_some() => Done,
        (Stage::Plan | Stage::Code, _) => Ahead,
        (Stage::Checks, _) if rule.gate(&workspace).is_none() => Skipped,
        (_, None) if completed || workspace.repo_url.is_none() => Skipped,
        (_, None) => Ahead,
        (_, Some(receipt))
            if !rule.applies_to(&receipt.files) || (rule.stage == Stage::Approval && receipt.low_risk) =>
        {
            Skipped
        }
        (Stage::Approval, _)
            if approval.as_ref().is_some_and(|approval| approval.status == ApprovalStatus::Approved) =>
        {
            Done
        }
        (Stage::Merge | Stage::PullRequest, Some(receipt)) if receipt.merged_commit.is_some() => Done,
        (Stage::Checks | Stage::Review | Stage::Test | Stage::Security, _)
            if has_passed(rule, &workspace, &unpassed, &reviews) =>
        {
            Done
        }
        _ if completed => Skipped,
        _ => Ahead,
    };
    let mut stages: Vec<_> = workspace
        .pipeline
        .stages
        .iter()
        .map(|rule| Tracked { stage: rule.stage, name: rule.name.clone(), state: state(rule) })
        .collect();
    if let Some(last) = stages.last_mut() {
        last.stage = match task.stage {
            Stage::Merge | Stage::PullRequest => task.stage,
            _ => delivery(db, task, &workspace).await?,
        };
    }
    // An agent may submit a plan that the pipeline did not ask for.
    if (planning || task.plan.is_some()) && stages.first().is_some_and(|first| first.stage != Stage::Plan) {
        stages.insert(0, Tracked { stage: Stage::Plan, name: None, state: state(&Rule::new(Stage::Plan)) });
    }
    let at = if planning { Stage::Plan } else { task.stage };
    if let Some(current) = stages
        .iter_mut()
        .find(|tracked| tracked.stage == at && tracked.state == Ahead)
        .filter(|_| task.status != Status::Pending)
    {
        current.state = Current;
    }
    Ok(stages)
}

/// The stages of [`track`] that follow from the task and the rules alone, so that a list reads nothing more.
pub fn outline(task: &Task, rules: &[Rule]) -> Vec<Stage> {
    use Stage::{Checks, Merge, Plan, PlanApproval, PullRequest};
    let planned = matches!(task.stage, Plan | PlanApproval) || task.plan.is_some();
    let mut stages = Vec::from_iter(planned.then_some(Plan));
    for rule in rules {
        let stage = match (rule.stage, task.stage) {
            (Plan, _) if task.status != Status::Pending => continue,
            // A task can be delivered otherwise than its pipeline says, such as to a feature branch.
            (Merge | PullRequest, Merge | PullRequest) => task.stage,
            (stage, _) => stage,
        };
        if (rule.paths.is_empty() || stage == Checks || stage == task.stage) && !stages.contains(&stage) {
            stages.push(stage);
        }
    }
    stages
}
