//! The last stage. The landing commit is stored before it is pushed, so after a crash git can say whether it arrived.

use chrono::Utc;
use sea_orm::ActiveValue::Set;

use super::{AdvanceTask, block, complete, in_stage, is_ready, return_to_agent, short};
use crate::chats::{self, literal};
use crate::events::{self, About, SERVER};
use crate::input::abridge;
use crate::receipts::{self, Changes, Receipt};
use crate::tasks::{self, Stage, Status, Task, claims};
use crate::{Error, Result, TaskId, Tx, jobs, workspaces};

const DELIVERING: [Stage; 2] = [Stage::Merge, Stage::PullRequest];
/// For an agent whose checkout has conflicts.
pub const HOW_TO_RESOLVE: &str = "Resolve each, keeping what both sides meant. Between conflict markers your side comes \
    first. A file without markers is either binary and holds your version, or was deleted on one side and holds the \
    changed one: decide whether that is right, and say so in your summary.";
const NAMED_FILES_CHARS: usize = 1000;

/// The approved change as one commit on top of the target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landing {
    pub commit: String,
    pub parent: String,
}

/// Stores the landing commit, if the change has passed every stage and the checks have passed on these very files.
/// If it has not, the pipeline has changed meanwhile, and the answer is false.
pub async fn record_landing(tx: &Tx, id: TaskId, landing: Landing) -> Result<bool> {
    let task = in_stage(tx, id, &DELIVERING).await?;
    let (receipt, workspace) = (receipts::current(tx, id).await?, workspaces::get(tx, task.workspace_id).await?);
    let checked = receipt.checked_as(&landing);
    if !is_ready(tx, &task, &workspace, &receipt).await?
        || !receipts::unpassed(tx, receipt.id, workspace.gates_for(&receipt.files), checked).await?.is_empty()
    {
        return Ok(false);
    }
    let changes = Changes {
        landing_commit: Set(Some(landing.commit)),
        landing_parent: Set(Some(landing.parent)),
        ..Default::default()
    };
    receipts::change(tx, receipt.id, changes).await.map(|()| true)
}

/// [`record_landing`], for a commit that is about to be pushed to the target.
pub async fn begin_publishing(tx: &Tx, id: TaskId, landing: Landing) -> Result<bool> {
    in_stage(tx, id, &[Stage::Merge]).await?;
    let ready = record_landing(tx, id, landing).await?;
    receipts::change(tx, receipts::current(tx, id).await?.id, Changes { publishing: Set(ready), ..Default::default() })
        .await?;
    Ok(ready)
}

impl Receipt {
    /// The commit whose checks count for a landing. On a target that has not moved, it has the submitted one's files.
    pub fn checked_as<'a>(&'a self, landing: &'a Landing) -> &'a str {
        if landing.parent == self.base_commit { &self.commit } else { &landing.commit }
    }
}

/// For when git has said that the landing commit is not on the target.
pub async fn not_published(tx: &Tx, id: TaskId) -> Result<()> {
    let receipt = receipts::current(tx, id).await?;
    receipts::change(tx, receipt.id, Changes { publishing: Set(false), ..Default::default() }).await
}

/// For when git has said that the landing commit is on the target. That holds whatever has been done to the task since.
pub async fn record_merge(tx: &Tx, id: TaskId) -> Result<Task> {
    let unpublished = || Error::Conflict(format!("#{id} is not being published."));
    let receipt = receipts::latest(tx, id).await?.filter(|receipt| receipt.publishing).ok_or_else(unpublished)?;
    let commit = receipt.landing_commit.clone().ok_or_else(unpublished)?;
    let how = if receipt.low_risk { " It needed no approval, since it keeps to the low-risk paths." } else { "" };
    let task = tasks::get(tx, id).await?;
    landed(tx, &Task { stage: Stage::Merge, ..task }, &receipt, commit, how).await
}

/// Git has shown the commit on the target. `how` is plain text that follows a sentence.
pub(crate) async fn landed(tx: &Tx, task: &Task, receipt: &Receipt, commit: String, how: &str) -> Result<Task> {
    note_landing(tx, task, receipt, commit, how).await?;
    complete(tx, task, None).await
}

/// [`landed`], for a task that has more to deliver.
pub(crate) async fn note_landing(tx: &Tx, task: &Task, receipt: &Receipt, commit: String, how: &str) -> Result<()> {
    let (label, hash, branch) = (task.label(), short(&commit), &receipt.branch);
    events::record(tx, About::Task(task), "task.merged", SERVER, format!("merged {label} into {branch} as {hash}"))
        .await?;
    let notice = format!("Merged **{}** into {} as `{hash}`. {}", literal(&label), literal(branch), literal(how));
    chats::report(tx, task, notice.trim_end().to_owned().into()).await?;
    let merged = Changes {
        merged_commit: Set(Some(commit)),
        merged_by_github: Set(task.stage == Stage::PullRequest),
        merged_at: Set(Some(Utc::now())),
        publishing: Set(false),
        ..Default::default()
    };
    receipts::change(tx, receipt.id, merged).await
}

/// For when the repository has said no to a push, in these words. The approval still holds.
pub async fn record_refusal(tx: &Tx, id: TaskId, branch: &str, words: &str) -> Result<Task> {
    const PROTECTED: [&str; 4] = ["protected branch", "repository rule", "gh006", "gh013"];
    let merging = in_stage(tx, id, &DELIVERING).await?.stage == Stage::Merge;
    let protected = merging && PROTECTED.iter().any(|sign| words.to_lowercase().contains(sign));
    let advice = if protected {
        "It is protected: have the workspace's pipeline end with a pull request, and retry. "
    } else {
        ""
    };
    block(tx, id, format!("The repository refused the push to {branch}. {advice}It said: {words}")).await
}

/// For when someone else has made the same change in the meantime.
pub async fn record_already_there(tx: &Tx, id: TaskId) -> Result<Task> {
    let task = in_stage(tx, id, &DELIVERING).await?;
    let nothing = if receipts::merged(tx, id).await?.is_empty() { "Nothing" } else { "Nothing more" };
    let reason = format!("{nothing} was merged: {} already has this change.", receipts::current(tx, id).await?.branch);
    events::record(tx, About::Task(&task), "task.completed", SERVER, format!("closed {}. {reason}", task.label()))
        .await?;
    chats::report(tx, &task, format!("**{}** is done. {}", literal(&task.label()), literal(&reason)).into()).await?;
    complete(tx, &task, Some(reason)).await
}

/// The task's saved work must already be on the new target, with conflict markers in those files.
pub async fn record_conflict(tx: &Tx, id: TaskId, files: &[String]) -> Result<Task> {
    let task = in_stage(tx, id, &DELIVERING).await?;
    let (branch, files) = (receipts::current(tx, id).await?.branch, abridge(&files.join(", "), NAMED_FILES_CHARS));
    let summary = format!("could not merge {}: it conflicts with {branch} in {files}", task.label());
    events::record(tx, About::Task(&task), "task.conflicted", SERVER, summary).await?;
    let why = format!("It conflicts with {branch} in {files}.");
    let notice = format!("**{}** was not merged. {} It goes back to its agent.", literal(&task.label()), literal(&why));
    chats::report(tx, &task, notice.into()).await?;
    let feedback = format!(
        "{branch} has moved on, and your change conflicts with it in {files}. Your checkout now holds the newest {branch} with your change on top. {HOW_TO_RESOLVE}"
    );
    return_to_agent(tx, &task, feedback).await
}

/// Tasks that conflict in the same files resolve them one after another, or each would have to again after every
/// merge. False if the task now waits for those files, with its approval.
pub async fn take_turn_to_resolve(tx: &Tx, id: TaskId, files: &[String]) -> Result<bool> {
    let task = in_stage(tx, id, &DELIVERING).await?;
    // A pull request may stay open for days.
    if task.stage == Stage::PullRequest {
        return Ok(true);
    }
    let Some(reason) = claims::extend(tx, &task, files).await? else { return Ok(true) };
    jobs::forget(tx, &AdvanceTask(id)).await?;
    let reason = format!("It has a conflict to resolve. {reason}");
    tasks::move_to(tx, &task, Status::Pending, Stage::Merge, Some(reason)).await.map(|_| false)
}

/// For when files of the change have been renamed on the target, where other stages and rules may hold for them. The
/// task's saved work must already be on the new target.
pub async fn record_moved_files(tx: &Tx, id: TaskId, files: &[String]) -> Result<Task> {
    let task = in_stage(tx, id, &DELIVERING).await?;
    let files = abridge(&files.join(", "), NAMED_FILES_CHARS);
    let summary = format!("sent {} back: after a rename on its target it would change {files}", task.label());
    events::record(tx, About::Task(&task), "task.conflicted", SERVER, summary).await?;
    let feedback = format!(
        "Files that you changed have been renamed on the target, so your change is now in {files}. Your checkout holds that. See that it still fits, and end your turn."
    );
    return_to_agent(tx, &task, feedback).await
}
