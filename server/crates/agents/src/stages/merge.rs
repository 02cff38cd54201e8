//! Merging: wait for the task's turn, store the id of a checked landing commit, and only then publish it.

use std::time::Duration;

use chrono::Utc;
use muster_domain::jobs::{Change, Lease, Outcome, Setback};
use muster_domain::pipeline::{self, merge_queue};
use muster_domain::receipts::{self, Receipt};
use muster_domain::{Tx, abridge, workspaces};
use muster_workbench::{MergeStyle, Published};

use super::{Shift, landing};
use crate::halt::Halt;
use crate::site::Site;

/// A folder with edits in the way is looked at again after a tenth of the time that it has been so, within these.
const SOONEST_LOOK: Duration = Duration::from_secs(2);
const LATEST_LOOK: Duration = Duration::from_secs(60);
const NAMED_FILES_CHARS: usize = 500;

/// Makes one attempt.
pub(super) async fn land(shift: Shift<'_>) -> Result<Option<Outcome>, Halt> {
    let (lease, id, repository) = (shift.lease, shift.task.id, &shift.site()?.repository);
    if !lease.write(async move |tx| merge_queue::take_turn(&tx, id).await).await? {
        return Ok(Some(Outcome::Park(Change::Turn, None)));
    }
    let receipt = receipts::current(lease.db(), id).await?;
    let target = repository.refresh_branch(&receipt.branch).await?;
    let style = match shift.workspace.commit_style.merge {
        workspaces::MergeStyle::Squash => MergeStyle::Squash,
        workspaces::MergeStyle::MergeCommit => MergeStyle::MergeCommit,
    };
    let Some(checked) = landing::prepare(shift, &receipt, &target, style).await? else { return Ok(None) };
    let commit = checked.landing.commit.parse()?;
    if !checked.store(shift, async move |tx, landing| pipeline::begin_publishing(&tx, id, landing).await).await? {
        return Ok(None);
    }
    // It may have landed all the same, which the next try finds out.
    let published = repository.publish(&target, &commit).await.map_err(|error| Halt::Setback(Setback::new(error)))?;
    let record = async move |tx: Tx| {
        if published != Published::Landed {
            pipeline::not_published(&tx, id).await?;
        }
        match published {
            Published::Landed => drop(pipeline::record_merge(&tx, id).await?),
            Published::TargetMoved => {}
            Published::Refused(words) => drop(pipeline::record_refusal(&tx, id, &target.branch, &words).await?),
            Published::WouldTouch(files) => {
                let files = abridge(&files.join(", "), NAMED_FILES_CHARS);
                let reason = format!("Merging would touch uncommitted edits in {files}. Commit, stash or move them.");
                let waited = Utc::now() - pipeline::hold(&tx, id, reason).await?.updated_at;
                return Ok(Some(Outcome::Snooze(
                    (waited.to_std().unwrap_or_default() / 10).clamp(SOONEST_LOOK, LATEST_LOOK),
                )));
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
