//! The server makes one commit of a task's files, and hands it in with its diff.

use muster_domain::Tx;
use muster_domain::agents::{self, Agent};
use muster_domain::people;
use muster_domain::pipeline::{self, HOW_TO_RESOLVE, Pack, Submission};
use muster_domain::receipts::{self, ChangedFile, Diff, FileChange, Receipt, looks};
use muster_domain::tasks::{self, Task};
use muster_workbench::{Author, Change, CommitId, is_manifest};

use super::Shift;
use crate::halt::Halt;
use crate::site::{self, Site};

/// Returns false if there is nothing to submit.
pub(super) async fn work(shift: Shift<'_>, agent: &Agent, summary: &str) -> Result<bool, Halt> {
    let (lease, id) = (shift.lease, shift.task.id);
    let task = tasks::get(lease.db(), id).await?;
    if task.work_commit.is_none() || has_only_looked(shift, &task).await? {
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
        lease.write(async move |tx| pipeline::discard_tests(&tx, id).await).await?;
        return Err(Halt::Stuck("The tester undid the whole change. Muster has put it back.".into()));
    };
    let unchanged = submission.since.iter().any(|(earlier, diff)| *earlier == tested.id && diff.files.is_empty());
    let record = async move |tx: Tx| {
        pipeline::save_pack(&tx, id, pack).await?;
        pipeline::submit_tests(&tx, id, Some(submission).filter(|_| !unchanged)).await
    };
    lease.write(record).await?;
    Ok(())
}

/// Someone else's branch that an agent has left as it was is not its own to submit.
async fn has_only_looked(shift: Shift<'_>, task: &Task) -> Result<bool, Halt> {
    let (Some(start), Some(work), false, None) =
        (&task.start_commit, &task.work_commit, task.unattended, &task.feature_branch)
    else {
        return Ok(false);
    };
    if start == work {
        return Ok(true);
    }
    let site = shift.site()?;
    let (start, work) = (site.stored_work(start).await?, site.stored_work(work).await?);
    tokio::try_join!(site.repository.restore(&start), site.repository.restore(&work))?;
    Ok(site.repository.changes_since(&start.base, &start.tip, &work.base, &work.tip).await?.files.is_empty())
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
        format!(
            "Your checkout now holds the newest {}, with which your change conflicts in {}. {HOW_TO_RESOLVE}",
            target.branch,
            conflicts.join(", ")
        )
    }))
}

/// `None` if the files are those of the base.
async fn commit(shift: Shift<'_>, agent: &Agent, summary: &str) -> Result<Option<(Pack, Submission)>, Halt> {
    let (Shift { lease, task, workspace, .. }, site) = (shift, shift.site()?);
    let (checkout, (name, email)) = (site.checkout().await?, workspace.commit_style.author_for(agent));
    // It may have been handed on while its agent worked.
    let owner = people::get(lease.db(), tasks::get(lease.db(), task.id).await?.owner_id).await?;
    let message = workspace.commit_style.message_for(task, agent, &owner, summary);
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
        unresolved: unresolved(site, &saved.commit, &diff).await?,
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

/// The changed files that still have conflict markers. Git is asked only if the diff leaves room for any.
async fn unresolved(site: &Site<'_>, commit: &CommitId, diff: &Diff) -> Result<Vec<String>, Halt> {
    if !diff.cut && !diff.files.iter().any(|(_, patch)| patch.contains("\n+<<<<<<< ") || patch.contains("\n+>>>>>>> "))
    {
        return Ok(Vec::new());
    }
    let mut marked = site.repository.files_with_markers(commit).await?;
    marked.retain(|path| diff.files.iter().any(|(file, _)| file.path == *path));
    Ok(marked)
}

fn stored(diff: muster_workbench::Diff) -> Diff {
    let files = diff.files.into_iter().map(|file| {
        let change = match file.change {
            Change::Added => FileChange::Added,
            Change::Modified => FileChange::Modified,
            Change::Deleted => FileChange::Deleted,
            Change::Renamed => FileChange::Renamed,
        };
        let (added, removed, binary, new_mode) = (file.added, file.removed, file.binary, file.new_mode.map(Into::into));
        (ChangedFile { path: file.path, old_path: file.old_path, change, added, removed, binary, new_mode }, file.patch)
    });
    Diff { files: files.collect(), cut: diff.cut }
}
