//! Where a task starts: on its target, or on a change that it takes up.

use muster_domain::agents::Agent;
use muster_domain::github::{Fault, PullState};
use muster_domain::pipeline::{self, Beginning, HOW_TO_RESOLVE};
use muster_domain::pulls::{self, Continued};
use muster_domain::tasks::{Task, graph};
use muster_domain::{TaskId, Tx, receipts};
use muster_workbench::{CommitId, Error, Published, Target, Updated};

use super::Shift;
use crate::halt::Halt;
use crate::site::{self, fetch_target};

/// A change that a task takes up, as a snapshot on `base`.
struct TakenUp {
    branch: String,
    base: CommitId,
    files: Updated,
    continued: Option<Continued>,
}

pub(super) fn takes_up_a_change(task: &Task) -> bool {
    task.reverts_id.is_some() || task.start_branch.is_some() || task.start_pull_request.is_some()
}

/// The newest commit of the task's target. The first subtask to start makes the feature branch.
pub(super) async fn target(shift: Shift<'_>) -> Result<Target, Halt> {
    let (Shift { task, workspace, .. }, repository) = (shift, &shift.site()?.repository);
    let usual = workspace.target_branch.as_deref();
    match (fetch_target(repository, task.branch.as_deref().or(usual)).await, &task.branch) {
        (Err(missing @ Error::NoSuchBranch { .. }), Some(feature)) => {
            let owner = graph::feature_owner(shift.lease.db(), task).await?.ok_or(missing)?;
            let start = fetch_target(repository, owner.branch.as_deref().or(usual)).await?;
            match repository.publish_branch(feature, None, &start.commit).await? {
                Published::Refused(words) => {
                    Err(Halt::Person(format!("The repository refused the branch {feature}: {words}")))
                }
                _ => Ok(repository.fetch_branch(feature).await?),
            }
        }
        (found, _) => Ok(found?),
    }
}

/// Stores the change as the task's first work.
pub(super) async fn take_up(shift: Shift<'_>, agent: &Agent) -> Result<(), Halt> {
    let (id, task) = (shift.task.id, shift.task);
    let TakenUp { branch, base, files, continued } =
        match (task.reverts_id, task.start_pull_request, &task.start_branch) {
            (Some(merged), ..) => revert(shift, merged).await?,
            (_, Some(number), _) => pull_request(shift, number, agent).await?,
            (.., branch) => from_branch(shift, branch.as_deref().unwrap_or_default()).await?,
        };
    let beginning = Beginning { branch, base: base.to_string(), taken_up: Some(site::pack(&base, files.saved)) };
    let record = async move |tx: Tx| {
        pipeline::begin_work(&tx, id, beginning).await?;
        if let Some(continued) = continued {
            pulls::continue_on(&tx, id, continued).await?;
        }
        if files.conflicts.is_empty() {
            return Ok(());
        }
        let news =
            format!("The revert conflicts with later changes in {}. {HOW_TO_RESOLVE}", files.conflicts.join(", "));
        pipeline::tell_agent(&tx, id, news).await
    };
    Ok(shift.lease.write(record).await?)
}

/// Takes back each of the task's merges, the newest first.
async fn revert(shift: Shift<'_>, merged: TaskId) -> Result<TakenUp, Halt> {
    let (site, target) = (shift.site()?, target(shift).await?);
    let (mut tip, mut conflicts) = (target.commit.clone(), Vec::new());
    for receipt in receipts::merged(shift.lease.db(), merged).await?.into_iter().rev() {
        // What GitHub merged may be several commits, and Muster's own one has the same change.
        let (before, after) =
            receipt.landing_parent.zip(receipt.landing_commit).unwrap_or((receipt.base_commit, receipt.commit));
        let change = site.work_of(merged, &before, &after).await?;
        site.repository.restore(&change).await?;
        let undone = site.repository.apply(&change.tip, &change.base, &tip).await?;
        conflicts.extend(undone.conflicts);
        tip = undone.saved.commit;
    }
    let files = Updated { conflicts, ..site.repository.apply(&target.commit, &tip, &target.commit).await? };
    Ok(TakenUp { branch: target.branch, base: target.commit, files, continued: None })
}

async fn from_branch(shift: Shift<'_>, branch: &str) -> Result<TakenUp, Halt> {
    let head = shift.site()?.repository.fetch_branch(branch).await?.commit;
    let own = shift.task.feature_branch.as_deref() == Some(branch);
    let continued = own.then(|| Continued { branch: branch.into(), head_commit: head.to_string(), pull_request: None });
    on_merge_base(shift, target(shift).await?, &head, continued).await
}

/// Only an open pull request from the repository itself can be pushed to. Any other is taken up as a branch is.
async fn pull_request(shift: Shift<'_>, number: i64, agent: &Agent) -> Result<TakenUp, Halt> {
    let (github, repo, repository) = (&shift.crew.github, shift.github_repo()?, &shift.site()?.repository);
    let theirs = github.pull_request(&repo, number).await.map_err(|fault| match fault {
        Fault::Refused(message) => Halt::Person(message),
        passing => passing.into(),
    })?;
    let (target, head) = (repository.fetch_branch(&theirs.base).await?, repository.fetch_pull_request(number).await?);
    let mut continued = None;
    if let Some(branch) = theirs.head.clone().filter(|_| agent.role.writes() && theirs.state == PullState::Open) {
        let remarks = github.remarks(&repo, number, head.as_str()).await?;
        continued = Some(Continued { branch, head_commit: head.to_string(), pull_request: Some((theirs, remarks)) });
    }
    on_merge_base(shift, target, &head, continued).await
}

/// The base is a commit of the target, so the set-up and the agents' instructions never come from the other branch.
async fn on_merge_base(
    shift: Shift<'_>,
    target: Target,
    head: &CommitId,
    continued: Option<Continued>,
) -> Result<TakenUp, Halt> {
    let repository = &shift.site()?.repository;
    let base = repository.merge_base(head, &target.commit).await?;
    Ok(TakenUp { files: repository.apply(&base, head, &base).await?, branch: target.branch, base, continued })
}
