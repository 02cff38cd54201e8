//! Delivering by pull request: push the checked commit, show its receipt, and then watch what becomes of it.

use std::time::Duration;

use chrono::Utc;
use muster_domain::github::{Proposal, PullRequest, PullState, Repo};
use muster_domain::jobs::{Change, Outcome, Setback};
use muster_domain::pulls::{self, Pull};
use muster_domain::receipts::{self, Receipt};
use muster_domain::{Tx, pipeline};
use muster_workbench::{CommitId, Error, Landing, MergeStyle, Published, Target};

use super::{Shift, landing};
use crate::halt::Halt;
use crate::site;

/// Without a webhook, GitHub is asked again after a fifth of the time since the last news, within these.
const SOONEST_LOOK: Duration = Duration::from_secs(3);
const LATEST_LOOK: Duration = Duration::from_secs(5 * 60);

pub(super) async fn deliver(shift: Shift<'_>) -> Result<Option<Outcome>, Halt> {
    let (lease, id, repo) = (shift.lease, shift.task.id, shift.github_repo()?);
    let (receipt, mut pull) = (receipts::current(lease.db(), id).await?, known(shift).await?);
    if let Some(known @ &Pull { number: Some(number), .. }) = pull.as_ref() {
        let theirs = shift.crew.github.pull_request(&repo, number).await?;
        match (&theirs.state, known.receipt_id == Some(receipt.id)) {
            (PullState::Closed, _) => {
                return Ok(lease.write(async move |tx| pulls::record_closed(&tx, id).await.map(|()| None)).await?);
            }
            (PullState::Merged { by }, _) if known.receipt_id.is_some() => {
                return complete(shift, &receipt, known, &theirs, by.clone()).await.map(|()| None);
            }
            // Someone else's was merged before any of the task's work was in it.
            (PullState::Merged { .. }, _) => pull = None,
            (PullState::Open, true) => return watch(shift, &repo, &receipt, known, &theirs).await,
            (PullState::Open, false) => {}
        }
    }
    let pull = match pull {
        Some(pull) => pull,
        None => lease.write(async move |tx| pulls::begin(&tx, id).await).await?,
    };
    push(shift, &repo, &receipt, &pull).await
}

/// Closes the pull request that Muster opened for a task that is now cancelled. Its branch stays.
pub(super) async fn withdraw(shift: Shift<'_>) -> Result<(), Halt> {
    let (lease, id, github) = (shift.lease, shift.task.id, &shift.crew.github);
    let Some(Pull { number: Some(number), adopted: false, .. }) = known(shift).await? else {
        return Ok(());
    };
    let repo = shift.github_repo()?;
    if github.pull_request(&repo, number).await?.state == PullState::Open {
        github.close(&repo, number).await?;
        lease.write(async move |tx| pulls::record_closed(&tx, id).await).await?;
    }
    Ok(())
}

/// The task's record, with the pull request if one was opened just before a crash or a lost answer.
async fn known(shift: Shift<'_>) -> Result<Option<Pull>, Halt> {
    let (lease, id) = (shift.lease, shift.task.id);
    let pull = pulls::of_task(lease.db(), id).await?;
    let Some(Pull { number: None, pushing_commit: Some(_), branch, .. }) = &pull else { return Ok(pull) };
    let base = shift.task.branch.as_deref().unwrap_or_default();
    // A closed one is from before a retry.
    match shift
        .crew
        .github
        .newest_from(&shift.github_repo()?, branch, base)
        .await?
        .filter(|found| found.state != PullState::Closed)
    {
        Some(found) => Ok(Some(lease.write(async move |tx| pulls::record_found(&tx, id, found).await).await?)),
        None => Ok(pull),
    }
}

/// Commits only ever go on top of the branch, so nobody's work there is lost.
async fn push(shift: Shift<'_>, repo: &Repo, receipt: &Receipt, pull: &Pull) -> Result<Option<Outcome>, Halt> {
    let (lease, id, repository) = (shift.lease, shift.task.id, &shift.site()?.repository);
    let target = repository.fetch_branch(&receipt.branch).await?;
    let Some(checked) = landing::prepare(shift, receipt, &target, MergeStyle::Squash).await? else { return Ok(None) };
    let landing: CommitId = checked.landing.commit.parse()?;
    if !checked.store(shift, async move |tx, landing| pipeline::record_landing(&tx, id, landing).await).await? {
        return Ok(None);
    }
    let head = match repository.fetch_branch(&pull.branch).await {
        Err(Error::NoSuchBranch { .. }) => None,
        found => Some(found?.commit),
    };
    let commit = match &head {
        None => landing,
        Some(head) if [&pull.head_commit, &pull.pushing_commit].contains(&&Some(head.to_string())) => {
            repository.stack(&landing, &target.commit, head).await?
        }
        Some(theirs) => return take_in(shift, pull, &landing, theirs, &target).await.map(Some),
    };
    let (on, pushing) = (head.as_ref().map(CommitId::to_string), commit.to_string());
    lease.write(async move |tx| pulls::begin_pushing(&tx, id, on, pushing).await).await?;
    let words = match repository.publish_branch(&pull.branch, head.as_ref(), &commit).await? {
        Published::Landed => return show(shift, repo, receipt, pull).await.map(|()| None),
        Published::TargetMoved => return Ok(None),
        Published::Refused(words) => words,
        Published::WouldTouch(files) => format!("it would touch uncommitted edits in {}", files.join(", ")),
    };
    let branch = pull.branch.clone();
    lease.write(async move |tx| pipeline::record_refusal(&tx, id, &branch, &words).await).await?;
    Ok(None)
}

async fn show(shift: Shift<'_>, repo: &Repo, receipt: &Receipt, pull: &Pull) -> Result<(), Halt> {
    let (Shift { lease, task, .. }, github) = (shift, &shift.crew.github);
    let text = receipts::markdown(lease.db(), receipt).await?;
    let proposal =
        Proposal { head: pull.branch.clone(), base: receipt.branch.clone(), title: task.title.clone(), receipt: text };
    let shown = match pull.number {
        Some(number) => github.pull_request(repo, number).await?,
        None => github.open(repo, &proposal).await?,
    };
    // Also after opening, which may have found one from before a crash.
    github.show_receipt(repo, shown.number, &proposal.receipt).await?;
    let id = task.id;
    Ok(lease.write(async move |tx| pulls::record_shown(&tx, id, shown).await).await?)
}

/// Makes someone else's commits on the branch part of the work, which then passes the pipeline again.
async fn take_in(
    shift: Shift<'_>,
    pull: &Pull,
    landing: &CommitId,
    theirs: &CommitId,
    target: &Target,
) -> Result<Outcome, Halt> {
    let (id, repository) = (shift.task.id, &shift.site()?.repository);
    let Some(last) = pull.head_commit.as_ref().or(pull.pushing_commit.as_ref()) else {
        return Err(Halt::Person(format!(
            "The branch {} exists, and is not this task's. Delete or rename it, and retry.",
            pull.branch
        )));
    };
    let last = last.parse()?;
    let ours = if repository.has(&last).await? {
        repository.stack(landing, &target.commit, &last).await?
    } else {
        landing.clone()
    };
    let ((base, merged), head) = (repository.catch_up(&ours, theirs, &target.commit).await?, theirs.to_string());
    let record = async move |tx: Tx| {
        pipeline::save_work(&tx, id, site::pack(&base, merged.saved)).await?;
        pulls::record_their_commits(&tx, id, head, &merged.conflicts).await
    };
    shift.lease.write(record).await?;
    // The next shift lays the checkout out anew.
    Ok(Outcome::Snooze(Duration::ZERO))
}

async fn watch(
    shift: Shift<'_>,
    repo: &Repo,
    receipt: &Receipt,
    pull: &Pull,
    theirs: &PullRequest,
) -> Result<Option<Outcome>, Halt> {
    let (lease, id, number) = (shift.lease, shift.task.id, theirs.number);
    if theirs.conflicts {
        let target = shift.site()?.repository.fetch_branch(&receipt.branch).await?;
        if let Landing::Conflict(files) = landing::replay(shift, receipt, &target, MergeStyle::Squash).await? {
            return landing::conflict(shift, &target, files).await.map(|()| None);
        }
    }
    let remarks =
        pull.unseen(shift.crew.github.remarks(repo, number, pull.head_commit.as_deref().unwrap_or_default()).await?);
    if !remarks.is_empty() {
        lease.write(async move |tx| pulls::record_remarks(&tx, id, remarks).await).await?;
        return Ok(None);
    }
    let reason = format!("Waiting for pull request {number} to be merged on GitHub.");
    if shift.task.status_reason.as_ref() != Some(&reason) {
        lease.write(async move |tx| pulls::wait(&tx, id, reason).await).await?;
    }
    let quiet = (Utc::now() - pull.updated_at).to_std().unwrap_or_default();
    Ok(Some(Outcome::Park(Change::Settings, Some((quiet / 5).clamp(SOONEST_LOOK, LATEST_LOOK)))))
}

/// GitHub's word is not enough: git has to show the change on the target.
async fn complete(
    shift: Shift<'_>,
    receipt: &Receipt,
    pull: &Pull,
    theirs: &PullRequest,
    by: Option<String>,
) -> Result<(), Halt> {
    let (id, repository, number) = (shift.task.id, &shift.site()?.repository, theirs.number);
    let target = repository.fetch_branch(&receipt.branch).await?.commit;
    let pushed: CommitId = pull.head_commit.as_deref().unwrap_or_default().parse()?;
    let mut merged =
        if repository.has(&pushed).await? { repository.find_merged(&pushed, &target).await? } else { None };
    // People may have changed it further before they merged it.
    if merged.is_none()
        && let Ok(head) = repository.fetch_pull_request(number).await
    {
        merged = repository.find_merged(&head, &target).await?;
    }
    let Some(merged) = merged else {
        let cause = format!(
            "GitHub says that pull request {number} is merged into {}, but git does not show it on {}.",
            theirs.base, receipt.branch
        );
        return Err(Halt::Setback(Setback::new(cause)));
    };
    shift.lease.write(async move |tx| pulls::record_merge(&tx, id, merged.to_string(), by).await).await?;
    Ok(())
}
