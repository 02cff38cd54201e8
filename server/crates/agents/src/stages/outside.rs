//! What an outside agent has handed in becomes the task's work, and is submitted like any other.

use muster_domain::Tx;
use muster_domain::agents::Agent;
use muster_domain::pipeline::outside::{self, Change};
use muster_domain::tasks::{self, claims};
use muster_workbench::{CommitId, Repository, Updated};

use super::{Shift, begin, submit};
use crate::halt::Halt;
use crate::site;

const CLASHES_NAMED: usize = 10;
const NO_CHANGE: &str = "It changes nothing against the target branch.";

pub(super) async fn take_up(shift: Shift<'_>, agent: &Agent) -> Result<(), Halt> {
    let (lease, id) = (shift.lease, shift.task.id);
    let mut fault = None;
    if let Some(handed) = outside::handed_in(lease.db(), id).await? {
        if let Some(change) = &*handed.change {
            fault = store(shift, change).await?.err();
        }
        if fault.is_none() && !submit::work(shift, agent, &handed.summary).await? {
            fault = Some(NO_CHANGE.into());
        }
    }
    // A submission may also have ended in news for the agent.
    let give_back = async move |tx: Tx| match tasks::get(&tx, id).await? {
        task if task.stage.is_work() => outside::give_back(&tx, id, fault).await,
        _ => Ok(()),
    };
    if lease.is_held().await? { Ok(lease.write(give_back).await?) } else { Ok(()) }
}

/// The inner error is for the agent to mend.
async fn store(shift: Shift<'_>, change: &Change) -> Result<Result<(), String>, Halt> {
    let (Shift { lease, task, .. }, site, target) = (shift, shift.site()?, begin::target(shift).await?);
    let (base, files) = match apply(&site.repository, change, &target.commit).await {
        Ok(applied) => applied,
        Err(error) if error.is_transient() => return Err(error.into()),
        Err(error) => return Ok(Err(error.to_string())),
    };
    let diff = site.repository.diff(&base, &files.saved.commit).await?;
    let written: Vec<_> = diff.files.into_iter().flat_map(|file| [Some(file.path), file.old_path]).flatten().collect();
    if written.is_empty() {
        return Ok(Err(NO_CHANGE.into()));
    }
    let clashes = claims::trespasses(lease.db(), task, &written).await?;
    if !clashes.is_empty() {
        let named: Vec<_> = clashes.iter().take(CLASHES_NAMED).map(ToString::to_string).collect();
        return Ok(Err(format!("Another task owns some of its files: {}.", named.join("; "))));
    }
    let (id, work) = (task.id, site::pack(&base, files.saved));
    Ok(Ok(lease.write(async move |tx| outside::take_up(&tx, id, target.branch, work).await).await?))
}

/// The base is a commit of the target, so the set-up and the checks never come from the agent's own history.
async fn apply(
    repository: &Repository,
    change: &Change,
    target: &CommitId,
) -> muster_workbench::Result<(CommitId, Updated)> {
    match change {
        Change::Patch(patch) => Ok((target.clone(), repository.apply_patch(patch, target).await?)),
        Change::Branch(branch) => {
            let head = repository.fetch_branch(branch).await?.commit;
            let base = repository.merge_base(&head, target).await?;
            Ok((base.clone(), repository.apply(&base, &head, &base).await?))
        }
    }
}
