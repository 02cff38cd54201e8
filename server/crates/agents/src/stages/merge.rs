//! Landing an approved change: put it on the target, check exactly that, store its id, and only then publish it.

use std::time::Duration;

use chrono::Utc;
use muster_domain::jobs::{Lease, Setback};
use muster_domain::pipeline::{self, Landing};
use muster_domain::receipts::{self, Receipt};
use muster_domain::{Tx, abridge};
use muster_workbench::{CommitId, Landing as Replay, Published, Target};
use tokio::time::timeout;

use super::{Shift, checks};
use crate::halt::Halt;
use crate::site::{self, Site};

/// A folder with edits in the way is looked at again after a tenth of the time that it has been so, within these.
const SOONEST_LOOK: Duration = Duration::from_secs(2);
const LATEST_LOOK: Duration = Duration::from_secs(60);
/// Longer than a merge takes without a slow check. After that, waiting for one gives up its worker.
const TURN_PATIENCE: Duration = Duration::from_secs(2);
const NAMED_FILES_CHARS: usize = 500;

/// Makes one attempt. If it has to wait, for someone's edits or another merge, it says for how long.
pub(super) async fn land(shift: Shift<'_>) -> Result<Option<Duration>, Halt> {
    let (lease, id, repository) = (shift.lease, shift.task.id, &shift.site()?.repository);
    let Ok(_turn) = timeout(TURN_PATIENCE, shift.crew.turn_to_land(shift.workspace.id)).await else {
        lease.write(async move |tx| pipeline::wait(&tx, id, "Waiting for another task's merge.".into()).await).await?;
        return Ok(Some(TURN_PATIENCE * 2));
    };
    let receipt = receipts::current(lease.db(), id).await?;
    let target = repository.fetch_branch(&receipt.branch).await?;

    let Some(commit) = prepare(shift, &receipt, &target).await? else { return Ok(None) };
    // It may have landed all the same, which the next try finds out.
    let published = repository.publish(&target, &commit).await.map_err(|error| Halt::Setback(Setback::new(error)))?;
    let branch = target.branch;
    let record = async move |tx: Tx| {
        if published != Published::Landed {
            pipeline::not_published(&tx, id).await?;
        }
        match published {
            Published::Landed => drop(pipeline::record_merge(&tx, id).await?),
            Published::TargetMoved => {}
            Published::Refused(words) => {
                pipeline::block(&tx, id, format!("The repository refused the merge into {branch}: {words}")).await?;
            }
            Published::WouldTouch(files) => {
                let files = abridge(&files.join(", "), NAMED_FILES_CHARS);
                let reason = format!("Merging would touch uncommitted edits in {files}. Commit, stash or move them.");
                let waited = Utc::now() - pipeline::hold(&tx, id, reason).await?.updated_at;
                return Ok(Some((waited.to_std().unwrap_or_default() / 10).clamp(SOONEST_LOOK, LATEST_LOOK)));
            }
        }
        Ok(None)
    };
    Ok(lease.write(record).await?)
}

/// After a crash or a lost answer, only git knows whether a commit has landed. Returns whether that was in doubt.
pub(super) async fn resolve_doubt(lease: &Lease, site: &Site<'_>) -> Result<bool, Halt> {
    let (id, repository) = (site.task, &site.repository);
    let Some(Receipt { publishing: true, landing_commit: Some(commit), branch, .. }) =
        receipts::latest(lease.db(), id).await?
    else {
        return Ok(false);
    };
    repository.publishing_ended().await;
    let ask = async { repository.contains(&repository.fetch_branch(&branch).await?.commit, &commit.parse()?).await };
    let landed = ask.await.map_err(|error| Halt::Setback(Setback::new(error)))?;
    let record = async move |tx: Tx| {
        if landed { pipeline::record_merge(&tx, id).await.map(drop) } else { pipeline::not_published(&tx, id).await }
    };
    lease.write(record).await?;
    Ok(true)
}

/// The commit to publish, checked and stored. `None` if the task has been sent back or has ended instead.
async fn prepare(shift: Shift<'_>, receipt: &Receipt, target: &Target) -> Result<Option<CommitId>, Halt> {
    let (lease, id, site) = (shift.lease, shift.task.id, shift.site()?);
    let parent = target.commit.to_string();
    let (commit, pack) = match &receipt.landing_commit {
        Some(earlier) if receipt.landing_parent.as_ref() == Some(&parent) => (earlier.clone(), None),
        _ => match replay(shift, receipt, target).await? {
            Replay::AsSubmitted => (receipt.commit.clone(), None),
            Replay::Replayed(saved) => (saved.commit.to_string(), Some(site::pack(&target.commit, saved))),
            Replay::AlreadyThere => {
                lease.write(async move |tx| pipeline::record_already_there(&tx, id).await).await?;
                return Ok(None);
            }
            Replay::Conflict(files) => {
                send_back(shift, target, async move |tx| pipeline::record_conflict(&tx, id, &files).await).await?;
                return Ok(None);
            }
        },
    };
    let work = site.work(&parent, &commit).await?;
    site.repository.restore(&work).await?;

    let check = match shift.workspace.check_command.clone() {
        Some(command) if !receipts::has_passed(lease.db(), receipt.id, &command, &commit).await? => {
            Some((checks::run_for_task(shift, receipt, &work, &command).await?, command))
        }
        _ => None,
    };
    if let Some((run, command)) = check.clone().filter(|(run, _)| !run.passed) {
        send_back(shift, target, async move |tx| pipeline::record_check(&tx, id, &command, &commit, &run).await)
            .await?;
        return Ok(None);
    }
    let begin = async move |tx: Tx| {
        if let Some(pack) = pack {
            pipeline::save_pack(&tx, id, pack).await?;
        }
        if let Some((run, command)) = check {
            pipeline::record_check(&tx, id, &command, &commit, &run).await?;
        }
        pipeline::begin_publishing(&tx, id, Landing { commit, parent }).await
    };
    lease.write(begin).await?;
    Ok(Some(work.tip))
}

async fn replay(shift: Shift<'_>, receipt: &Receipt, target: &Target) -> Result<Replay, Halt> {
    let site = shift.site()?;
    let submitted = site.work(&receipt.base_commit, &receipt.commit).await?;
    site.repository.restore(&submitted).await?;
    Ok(site.repository.landing(&submitted.tip, &submitted.base, &target.commit).await?)
}

/// Moves the task's files onto the target, so that its agent sees what went wrong, in the write that says why.
async fn send_back<T, F>(
    shift: Shift<'_>,
    target: &Target,
    why: impl FnOnce(Tx) -> F + Send + 'static,
) -> Result<(), Halt>
where
    T: Send + 'static,
    F: Future<Output = muster_domain::Result<T>> + Send + 'static,
{
    let id = shift.task.id;
    let moved = site::pack(&target.commit, shift.site()?.checkout().await?.update(&target.commit).await?.saved);
    let record = async move |tx: Tx| {
        pipeline::not_published(&tx, id).await?;
        pipeline::save_work(&tx, id, moved).await?;
        why(tx).await
    };
    shift.lease.write(record).await?;
    Ok(())
}
