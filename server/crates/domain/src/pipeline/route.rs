//! Which stage comes next. That follows from the workspace's pipeline and the receipt alone: it is the first that the
//! submitted commit has yet to pass. So none can be skipped, and new work starts from the top.

use sea_orm::ActiveValue::Set;

use super::{add_feedback, await_decision, enter, in_stage};
use crate::approvals;
use crate::events::{self, About, SERVER};
use crate::receipts::{self, Changes, CheckOutcome, Receipt, Review, Verdict};
use crate::tasks::{Stage, Task};
use crate::workspaces::{self, Gate, Rule, Workspace};
use crate::{Db, Result, TaskId, Tx, pulls};

const PLAN_WANTED: &str = "This workspace wants an accepted plan for a change to these files. Call submit_plan_approval \
    with what you have done and why. Your work is kept.";

/// What a receipt still lacks.
struct Standing {
    next: Stage,
    /// `None` if no check applies.
    checked: Option<bool>,
    low_risk: bool,
}

/// For a task that has nothing left to do in its stage, or finds that the pipeline has changed.
pub async fn go_on(tx: &Tx, id: TaskId) -> Result<Task> {
    let after_code = [Stage::Checks, Stage::Review, Stage::Test, Stage::Security, Stage::Merge, Stage::PullRequest];
    proceed(tx, &in_stage(tx, id, &after_code).await?).await
}

/// Whether the commit has passed all that comes before the stage that the task is in.
pub async fn is_ready(db: &Db, task: &Task, workspace: &Workspace, receipt: &Receipt) -> Result<bool> {
    Ok(standing(db, task, workspace, receipt).await?.next == task.stage)
}

/// Merge or pull request.
pub(crate) async fn delivery(db: &Db, task: &Task, workspace: &Workspace) -> Result<Stage> {
    let has_pull_request = workspace.github_repo.is_some()
        && pulls::of_task(db, task.id).await?.is_some_and(|pull| pull.number.is_some() || pull.adopted);
    Ok(match (has_pull_request, task.into_feature_branch) {
        (true, _) => Stage::PullRequest,
        (false, true) => Stage::Merge,
        (false, false) => workspace.pipeline.delivery(),
    })
}

/// Moves the task to its next stage, and asks a person if that is the approval.
pub(super) async fn proceed(tx: &Tx, task: &Task) -> Result<Task> {
    let (workspace, receipt) = (workspaces::get(tx, task.workspace_id).await?, receipts::current(tx, task.id).await?);
    let Standing { next, checked, low_risk } = standing(tx, task, &workspace, &receipt).await?;
    let noted = Receipt {
        unchecked: checked.is_none(),
        checks_passed: checked.filter(|&all| all),
        low_risk,
        ..receipt.clone()
    };
    if noted != receipt {
        let changes = Changes {
            unchecked: Set(noted.unchecked),
            checks_passed: Set(noted.checks_passed),
            low_risk: Set(low_risk),
            ..Default::default()
        };
        receipts::change(tx, receipt.id, changes).await?;
    }
    if low_risk && !receipt.low_risk {
        let summary = format!("needs no approval for {}: it keeps to the low-risk paths", task.label());
        events::record(tx, About::Task(task), "approval.waived", SERVER, summary).await?;
    }
    if next == Stage::Plan {
        add_feedback(tx, task, PLAN_WANTED.into()).await?;
    }
    if next != Stage::Approval {
        return enter(tx, task, next).await;
    }
    let approval = approvals::ask_to_merge(tx, task, &noted, delivery(tx, task, &workspace).await?).await?;
    await_decision(tx, task, Stage::Approval, &approval).await
}

pub(super) async fn next_stage(db: &Db, task: &Task) -> Result<Stage> {
    let (workspace, receipt) = (workspaces::get(db, task.workspace_id).await?, receipts::current(db, task.id).await?);
    Ok(standing(db, task, &workspace, &receipt).await?.next)
}

/// True too for a stage that is neither a check nor a review.
pub(super) fn has_passed(rule: &Rule, workspace: &Workspace, unpassed: &[Gate], reviews: &[Review]) -> bool {
    match rule.stage {
        Stage::Checks => rule.gate(workspace).is_none_or(|gate| !unpassed.contains(&gate)),
        Stage::Review | Stage::Test | Stage::Security => {
            reviews.iter().any(|review| review.stage == rule.stage && review.verdict == Verdict::Approve)
        }
        _ => true,
    }
}

async fn standing(db: &Db, task: &Task, workspace: &Workspace, receipt: &Receipt) -> Result<Standing> {
    let gates = workspace.gates_for(&receipt.files);
    let any_gate = !gates.is_empty();
    let unpassed = receipts::unpassed(db, receipt.id, gates, &receipt.commit).await?;
    let standing = |next, low_risk| Ok(Standing { next, checked: any_gate.then_some(unpassed.is_empty()), low_risk });
    let mut plans = workspace.pipeline.stages.iter().filter(|rule| rule.stage == Stage::Plan);
    if task.plan.is_none() && !task.unattended && plans.any(|rule| rule.applies_to(&receipt.files)) {
        return standing(Stage::Plan, false);
    }
    let reviews = receipts::reviews(db, &[receipt.id]).await?;
    let mut rules = workspace.pipeline.stages.iter().filter(|rule| rule.applies_to(&receipt.files));
    if let Some(lacking) = rules.find(|rule| !has_passed(rule, workspace, &unpassed, &reviews)) {
        return standing(lacking.stage, false);
    }
    let delivery = delivery(db, task, workspace).await?;
    match approvals::for_receipts(db, &[receipt.id]).await?.pop() {
        Some(approval) if approval.allows(delivery) => standing(delivery, false),
        None if needs_no_person(db, task, workspace, receipt).await? => standing(delivery, true),
        _ => standing(Stage::Approval, false),
    }
}

/// Someone else's branch is never low-risk, and whoever has once turned the task's work down wants to see the rest.
async fn needs_no_person(db: &Db, task: &Task, workspace: &Workspace, receipt: &Receipt) -> Result<bool> {
    let others_work =
        task.start_pull_request.is_some() || (task.start_branch.is_some() && task.start_branch != task.feature_branch);
    if others_work
        || workspace.second_person
        || !receipt.flags.is_empty()
        || !workspace.pipeline.is_low_risk(&receipt.files)
    {
        return Ok(false);
    }
    let flaky = receipts::checks(db, &[receipt.id]).await?.iter().any(|check| check.outcome == CheckOutcome::Flaky);
    Ok(!flaky && !approvals::was_rejected(db, task.id).await?)
}
