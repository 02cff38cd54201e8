//! The server makes one commit of a task's files, and hands it in with its diff.

use muster_domain::agents::{self, Agent};
use muster_domain::pipeline::{self, Pack, Submission};
use muster_domain::receipts::{self, ChangedFile, Diff, FileChange, Receipt, looks};
use muster_domain::{Tx, tasks};
use muster_workbench::{Author, Change, is_manifest};

use super::Shift;
use crate::halt::Halt;
use crate::site;

/// Returns false if there is nothing to submit.
pub(super) async fn work(shift: Shift<'_>, agent: &Agent, summary: &str) -> Result<bool, Halt> {
    let (lease, id) = (shift.lease, shift.task.id);
    let task = tasks::get(lease.db(), id).await?;
    // Someone else's branch that it has only looked at is not its own to submit.
    let only_looked = task.work_commit == task.start_commit && !task.unattended && task.feature_branch.is_none();
    if task.work_commit.is_none() || only_looked {
        return Ok(false);
    }
    let news = match leave_broken_base(shift).await? {
        Some(conflicts) => Some(conflicts),
        None => shift.site()?.follow_manifests().await?,
    };
    if let Some(news) = news {
        lease.write(async move |tx| pipeline::tell_agent(&tx, id, news).await).await?;
        return Ok(true);
    }
    let Some((pack, submission)) = commit(shift, agent, summary).await? else { return Ok(false) };
    let record = async move |tx: Tx| {
        pipeline::save_pack(&tx, id, pack).await?;
        pipeline::submit(&tx, id, submission).await
    };
    lease.write(record).await?;
    Ok(true)
}

/// For a tester that has passed the work with files of its own added.
pub(super) async fn tests(shift: Shift<'_>, tested: &Receipt) -> Result<(), Halt> {
    let (lease, id) = (shift.lease, shift.task.id);
    shift.site()?.follow_manifests().await?;
    let author = agents::of_task(lease.db(), shift.task).await?;
    let Some((pack, submission)) = commit(shift, &author, &tested.summary).await? else {
        return Err(Halt::Person("The tester has undone the whole change.".into()));
    };
    let unchanged = submission.since.iter().any(|(earlier, diff)| *earlier == tested.id && diff.files.is_empty());
    let record = async move |tx: Tx| {
        pipeline::save_pack(&tx, id, pack).await?;
        pipeline::submit_tests(&tx, id, Some(submission).filter(|_| !unchanged)).await
    };
    lease.write(record).await?;
    Ok(())
}

/// Work on a base that fails its own check could never pass, so it moves to the newest target, which may be mended.
/// Returns what its agent has to do about that, if anything.
async fn leave_broken_base(shift: Shift<'_>) -> Result<Option<String>, Halt> {
    let (lease, id, site) = (shift.lease, shift.task.id, shift.site()?);
    let Some(last) = receipts::latest(lease.db(), id).await? else { return Ok(None) };
    if !pipeline::failed_on_target(lease.db(), last.id).await? {
        return Ok(None);
    }
    let target = site.repository.fetch_branch(&last.branch).await?;
    if target.commit == site.checkout().await?.base().await {
        return Ok(None);
    }
    let (moved, conflicts) = site.move_onto(&target).await?;
    lease.write(async move |tx| pipeline::save_work(&tx, id, moved).await).await?;
    Ok((!conflicts.is_empty()).then(|| {
        format!("Your checkout now holds the newest {}, with which your change conflicts in {}. Resolve the conflict markers.", target.branch, conflicts.join(", "))
    }))
}

/// `None` if the files are those of the base.
async fn commit(shift: Shift<'_>, agent: &Agent, summary: &str) -> Result<Option<(Pack, Submission)>, Halt> {
    let (Shift { lease, task, workspace, .. }, site) = (shift, shift.site()?);
    let (checkout, (name, email)) = (site.checkout().await?, workspace.commit_style.author_for(agent));
    let message = workspace.commit_style.message_for(task, agent, summary);
    let Some(saved) = checkout.submit(&message, &Author { name, email }).await? else { return Ok(None) };
    let base = checkout.base().await;
    let diff = stored(site.repository.diff(&base, &saved.commit).await?);
    let mut since = Vec::new();
    for earlier in looks::to_compare(lease.db(), task.id).await? {
        let work = site.restored(&earlier.base_commit, &earlier.commit).await?;
        since.push((
            earlier.id,
            stored(site.repository.changes_since(&work.base, &work.tip, &base, &saved.commit).await?),
        ));
    }
    let submission = Submission {
        branch: tasks::get(lease.db(), task.id).await?.branch.unwrap_or_default(),
        base: base.to_string(),
        commit: saved.commit.to_string(),
        summary: summary.into(),
        flags: receipts::flags_of(&diff, workspace, is_manifest),
        diff,
        since,
    };
    Ok(Some((site::pack(&base, saved), submission)))
}

fn stored(diff: muster_workbench::Diff) -> Diff {
    let files = diff.files.into_iter().map(|file| {
        let change = match file.change {
            Change::Added => FileChange::Added,
            Change::Modified => FileChange::Modified,
            Change::Deleted => FileChange::Deleted,
            Change::Renamed => FileChange::Renamed,
        };
        let (added, removed, binary) = (file.added, file.removed, file.binary);
        (ChangedFile { path: file.path, old_path: file.old_path, change, added, removed, binary }, file.patch)
    });
    Diff { files: files.collect(), cut: diff.cut }
}
