//! A receipt is the server's record of one submitted commit: what it changed, its checks, its reviews, and what landed.
//! New work gets a new receipt, so nothing that was said of one commit can count for another.

mod check;
mod diff;
mod record;
mod review;

use std::collections::HashMap;

pub use check::Model as Check;
use chrono::Utc;
pub use diff::{ChangedFile, Diff, FileChange};
pub(crate) use record::ActiveModel as Changes;
pub use record::Model as Receipt;
use record::{Column, Entity};
pub use review::{Model as Review, ReviewComment, Verdict};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::pipeline::{NewReview, Submission};
use crate::workspaces::CheckRun;
use crate::{AgentId, Db, Error, Json, ReceiptId, Result, TaskId, Tx};

/// Oldest first.
pub async fn of_tasks(db: &Db, tasks: &[TaskId]) -> Result<Vec<Receipt>> {
    Ok(Entity::find().filter(Column::TaskId.is_in(tasks.iter().copied())).order_by_asc(Column::Id).all(db).await?)
}

pub async fn latest(db: &Db, task: TaskId) -> Result<Option<Receipt>> {
    Ok(Entity::find().filter(Column::TaskId.eq(task)).order_by_desc(Column::Id).one(db).await?)
}

pub async fn latest_of_each(db: &Db, tasks: &[TaskId]) -> Result<HashMap<TaskId, Receipt>> {
    let of_tasks = Entity::find().filter(Column::TaskId.is_in(tasks.iter().copied()));
    let ids = of_tasks.select_only().expr(Column::Id.max()).group_by(Column::TaskId).into_query();
    let receipts = Entity::find().filter(Column::Id.in_subquery(ids)).all(db).await?;
    Ok(receipts.into_iter().map(|receipt| (receipt.task_id, receipt)).collect())
}

/// For a task that is past its first stage, and so has one.
pub async fn current(db: &Db, task: TaskId) -> Result<Receipt> {
    latest(db, task).await?.ok_or_else(|| Error::missing("a task's receipt"))
}

pub async fn by_ids(db: &Db, ids: &[ReceiptId]) -> Result<Vec<Receipt>> {
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?)
}

/// Oldest first.
pub async fn checks(db: &Db, receipts: &[ReceiptId]) -> Result<Vec<Check>> {
    let checks = check::Entity::find().filter(check::Column::ReceiptId.is_in(receipts.iter().copied()));
    Ok(checks.order_by_asc(check::Column::Id).all(db).await?)
}

pub async fn has_passed(db: &Db, receipt: ReceiptId, command: &str, commit: &str) -> Result<bool> {
    let checks = checks(db, &[receipt]).await?;
    Ok(checks.iter().any(|check| check.passed && check.command == command && check.commit == commit))
}

/// Oldest first.
pub async fn reviews(db: &Db, receipts: &[ReceiptId]) -> Result<Vec<Review>> {
    let reviews = review::Entity::find().filter(review::Column::ReceiptId.is_in(receipts.iter().copied()));
    Ok(reviews.order_by_asc(review::Column::Id).all(db).await?)
}

pub async fn diff(db: &Db, receipt: &Receipt) -> Result<Diff> {
    let stored =
        diff::Entity::find_by_id(receipt.id).one(db).await?.ok_or_else(|| Error::missing("a receipt's diff"))?;
    Ok(Diff { files: receipt.files.iter().cloned().zip(stored.patches.0).collect(), cut: stored.cut })
}

pub(crate) async fn open(tx: &Tx, task: TaskId, submission: Submission) -> Result<Receipt> {
    let (files, patches) = submission.diff.files.into_iter().unzip();
    let receipt = Changes {
        task_id: Set(task),
        branch: Set(submission.branch),
        base_commit: Set(submission.base),
        commit: Set(submission.commit),
        summary: Set(submission.summary),
        files: Set(Json(files)),
        unchecked: Set(false),
        publishing: Set(false),
        created_at: Set(Utc::now()),
        ..Default::default()
    };
    let receipt = receipt.insert(tx.db()).await?;
    let diff =
        diff::ActiveModel { receipt_id: Set(receipt.id), patches: Set(Json(patches)), cut: Set(submission.diff.cut) };
    diff::Entity::insert(diff).exec_without_returning(tx.db()).await?;
    Ok(receipt)
}

pub(crate) async fn change(tx: &Tx, id: ReceiptId, changes: Changes) -> Result<()> {
    Entity::update_many().set(changes).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    Ok(())
}

/// The receipt goes by its newest check, so one that fails on the way to the merge shows.
pub(crate) async fn add_check(tx: &Tx, id: ReceiptId, command: &str, commit: &str, run: &CheckRun) -> Result<()> {
    let check = check::ActiveModel {
        id: NotSet,
        receipt_id: Set(id),
        command: Set(command.into()),
        commit: Set(commit.into()),
        passed: Set(run.passed),
        output: Set(run.output.clone()),
        millis: Set(run.took.as_millis().try_into().unwrap_or(i64::MAX)),
    };
    check::Entity::insert(check).exec_without_returning(tx.db()).await?;
    change(tx, id, Changes { checks_passed: Set(Some(run.passed)), unchecked: Set(false), ..Default::default() }).await
}

pub(crate) async fn add_review(tx: &Tx, id: ReceiptId, reviewer: AgentId, review: NewReview) -> Result<Review> {
    let review = review::ActiveModel {
        id: NotSet,
        receipt_id: Set(id),
        agent_id: Set(reviewer),
        verdict: Set(review.verdict),
        summary: Set(review.summary),
        comments: Set(Json(review.comments)),
    };
    Ok(review.insert(tx.db()).await?)
}
