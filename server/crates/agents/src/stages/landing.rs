//! Putting an approved change on the newest target, and checking exactly that.

use std::collections::HashSet;

use muster_domain::Tx;
use muster_domain::pipeline::{self, Landing, Pack};
use muster_domain::receipts::{self, ChangedFile, Receipt};
use muster_workbench::{Landing as Replay, MergeStyle, Target, Work};

use super::{Shift, checks};
use crate::halt::Halt;
use crate::site;

/// A landing commit that has passed its checks, and its pack if that is not yet stored.
pub(super) struct Checked {
    pub(super) landing: Landing,
    pack: Option<Pack>,
}

/// `None` if the task has been sent back or has ended instead.
pub(super) async fn prepare(
    shift: Shift<'_>,
    receipt: &Receipt,
    target: &Target,
    style: MergeStyle,
) -> Result<Option<Checked>, Halt> {
    let (lease, id, site) = (shift.lease, shift.task.id, shift.site()?);
    let parent = target.commit.to_string();
    let (commit, pack) = match &receipt.landing_commit {
        Some(earlier) if receipt.landing_parent.as_ref() == Some(&parent) => (earlier.clone(), None),
        _ => match replay(shift, receipt, target, style).await? {
            Replay::AsSubmitted => (receipt.commit.clone(), None),
            Replay::Replayed(saved) => (saved.commit.to_string(), Some(site::pack(&target.commit, saved))),
            Replay::AlreadyThere => {
                lease.write(async move |tx| pipeline::record_already_there(&tx, id).await).await?;
                return Ok(None);
            }
            Replay::Conflict(files) => return conflict(shift, target, files).await.map(|()| None),
        },
    };
    let (work, landing) = (site.restored(&parent, &commit).await?, Landing { commit, parent });
    if let Some(moved) = moved_files(shift, receipt, &work).await? {
        return send_back(shift, target, async move |tx| pipeline::record_moved_files(&tx, id, &moved).await)
            .await
            .map(|()| None);
    }
    let gates = shift.workspace.gates_for(&receipt.files);
    for gate in receipts::unpassed(lease.db(), receipt.id, gates, receipt.checked_as(&landing)).await? {
        let mut finding = checks::examine(shift, receipt, &work, gate).await?;
        if !finding.outcome.lets_through() {
            let moved = site.repository.diff(&receipt.base_commit.parse()?, &target.commit).await?;
            finding.changed_on_target = moved.files.into_iter().map(|file| file.path).collect();
            return send_back(shift, target, async move |tx| pipeline::record_check(&tx, id, &finding).await)
                .await
                .map(|()| None);
        }
        lease.write(async move |tx| pipeline::record_check(&tx, id, &finding).await).await?;
    }
    Ok(Some(Checked { landing, pack }))
}

impl Checked {
    /// Stores it with `record`. If that finds that the pipeline wants more first, the task goes there instead.
    pub(super) async fn store<F>(
        self,
        shift: Shift<'_>,
        record: impl FnOnce(Tx, Landing) -> F + Send + 'static,
    ) -> Result<bool, Halt>
    where
        F: Future<Output = muster_domain::Result<bool>> + Send + 'static,
    {
        let id = shift.task.id;
        let store = async move |tx: Tx| {
            if let Some(pack) = self.pack {
                pipeline::save_pack(&tx, id, pack).await?;
            }
            record(tx, self.landing).await
        };
        let ready = shift.lease.write(store).await?;
        if !ready {
            shift.go_on().await?;
        }
        Ok(ready)
    }
}

pub(super) async fn replay(
    shift: Shift<'_>,
    receipt: &Receipt,
    target: &Target,
    style: MergeStyle,
) -> Result<Replay, Halt> {
    let site = shift.site()?;
    let submitted = site.restored(&receipt.base_commit, &receipt.commit).await?;
    Ok(site.repository.landing(&submitted.tip, &submitted.base, &target.commit, style).await?)
}

pub(super) async fn conflict(shift: Shift<'_>, target: &Target, files: Vec<String>) -> Result<(), Halt> {
    let (id, wanted) = (shift.task.id, files.clone());
    if !shift.lease.write(async move |tx| pipeline::take_turn_to_resolve(&tx, id, &wanted).await).await? {
        return Ok(());
    }
    send_back(shift, target, async move |tx| pipeline::record_conflict(&tx, id, &files).await).await
}

/// The files that the landing commit changes and the receipt does not name, where their names decide anything.
async fn moved_files(shift: Shift<'_>, receipt: &Receipt, landing: &Work) -> Result<Option<Vec<String>>, Halt> {
    let pipeline = &shift.workspace.pipeline;
    let goes_by_paths =
        !pipeline.low_risk_paths.is_empty() || pipeline.stages.iter().any(|rule| !rule.paths.is_empty());
    if !goes_by_paths || landing.base.as_str() == receipt.base_commit {
        return Ok(None);
    }
    let named: HashSet<_> = receipt.files.iter().flat_map(ChangedFile::paths).collect();
    let changed = shift.site()?.repository.diff(&landing.base, &landing.tip).await?.files.into_iter();
    let paths = changed.flat_map(|file| file.old_path.into_iter().chain([file.path]));
    Ok(Some(paths.filter(|path| !named.contains(path.as_str())).collect::<Vec<_>>()).filter(|moved| !moved.is_empty()))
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
    let (id, (moved, _)) = (shift.task.id, shift.site()?.move_onto(target).await?);
    let record = async move |tx: Tx| {
        pipeline::save_work(&tx, id, moved).await?;
        why(tx).await
    };
    shift.lease.write(record).await?;
    Ok(())
}
