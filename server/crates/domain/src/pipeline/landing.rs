//! The last stage. The landing commit is stored before it is pushed, so after a crash git can say whether it arrived.

use sea_orm::ActiveValue::Set;

use super::{end, in_stage, send_back, short};
use crate::chats::{self, literal};
use crate::events::{self, About, SERVER};
use crate::receipts::{self, Changes};
use crate::tasks::{self, Stage, Status, Task};
use crate::{Error, Result, TaskId, Tx, workspaces};

/// The approved change as one commit on top of the target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Landing {
    pub commit: String,
    pub parent: String,
}

/// Refused unless the workspace's check, if it has one, has passed on this very commit.
pub async fn begin_publishing(tx: &Tx, id: TaskId, landing: Landing) -> Result<()> {
    let task = in_stage(tx, id, &[Stage::Merge]).await?;
    let receipt = receipts::current(tx, id).await?;
    if let Some(command) = workspaces::get(tx, task.workspace_id).await?.check_command
        && !receipts::has_passed(tx, receipt.id, &command, &landing.commit).await?
    {
        return Err(Error::Conflict(format!("The check has not passed on {}.", short(&landing.commit))));
    }
    let changes = Changes {
        landing_commit: Set(Some(landing.commit)),
        landing_parent: Set(Some(landing.parent)),
        publishing: Set(true),
        ..Default::default()
    };
    receipts::change(tx, receipt.id, changes).await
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
    let commit = receipt.landing_commit.ok_or_else(unpublished)?;
    let mut task = tasks::get(tx, id).await?;
    task.stage = Stage::Merge;
    let (label, hash, branch) = (task.label(), short(&commit), &receipt.branch);
    events::record(tx, About::Task(&task), "task.merged", SERVER, format!("merged {label} into {branch} as {hash}"))
        .await?;
    let notice = format!("Merged **{}** into {} as `{hash}`.", literal(&label), literal(branch));
    chats::tell_origin(tx, &task, notice.into()).await?;
    let merged = Changes { merged_commit: Set(Some(commit)), publishing: Set(false), ..Default::default() };
    receipts::change(tx, receipt.id, merged).await?;
    end(tx, &task, Status::Completed, None).await
}

/// For when someone else has made the same change in the meantime.
pub async fn record_already_there(tx: &Tx, id: TaskId) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Merge]).await?;
    let reason = format!("Nothing was merged: {} already has this change.", receipts::current(tx, id).await?.branch);
    events::record(tx, About::Task(&task), "task.completed", SERVER, format!("closed {}. {reason}", task.label()))
        .await?;
    chats::tell_origin(tx, &task, format!("**{}** is done. {}", literal(&task.label()), literal(&reason)).into())
        .await?;
    end(tx, &task, Status::Completed, Some(reason)).await
}

/// The task's saved work must already be on the new target, with conflict markers in those files.
pub async fn record_conflict(tx: &Tx, id: TaskId, files: &[String]) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Merge]).await?;
    let (branch, files) = (receipts::current(tx, id).await?.branch, files.join(", "));
    let summary = format!("could not merge {}: it conflicts with {branch} in {files}", task.label());
    events::record(tx, About::Task(&task), "task.conflicted", SERVER, summary).await?;
    let why = format!("It conflicts with {branch} in {files}.");
    let notice = format!("**{}** was not merged. {} It goes back to its agent.", literal(&task.label()), literal(&why));
    chats::tell_origin(tx, &task, notice.into()).await?;
    let feedback = format!(
        "{branch} has moved on, and your change conflicts with it in {files}. Your checkout now holds the newest \
         {branch} with your change on top. Resolve the conflict markers, keeping what both sides meant."
    );
    send_back(tx, &task, &why, feedback).await
}
