//! A receipt is the server's record of one submitted commit: what it changed, its checks, its reviews, and what landed.
//! New work gets a new receipt, so nothing that was said of one commit can count for another.

mod check;
mod diff;
mod flags;
pub mod looks;
mod record;
mod review;
mod test_lines;
mod text;

use std::collections::HashMap;

pub use check::{CheckOutcome, Model as Check};
use chrono::Utc;
pub use diff::{ChangedFile, Diff, FileChange};
pub(crate) use flags::flags_of_tester;
pub use flags::{Concern, Flag, flags_of};
pub(crate) use record::ActiveModel as Changes;
pub use record::Model as Receipt;
use record::{Column, Entity};
pub use review::{Model as Review, Verdict};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
pub(crate) use text::findings;
pub use text::markdown;

use crate::pipeline::{Finding, Submission};
use crate::tasks::{self, Stage, Task};
use crate::workspaces::Gate;
use crate::{Actor, AgentId, Db, Error, Json, ReceiptId, Result, ReviewId, TaskId, Tx, comments};

pub async fn find(db: &Db, actor: &Actor, id: ReceiptId) -> Result<Option<Receipt>> {
    let Some(receipt) = Entity::find_by_id(id).one(db).await? else { return Ok(None) };
    Ok(tasks::find(db, actor, receipt.task_id).await?.map(|_| receipt))
}

/// For an id that the actor has named.
pub(crate) async fn seen_by(db: &Db, actor: &Actor, id: ReceiptId) -> Result<Receipt> {
    find(db, actor, id).await?.ok_or_else(|| Error::NotFound("There is no such receipt.".into()))
}

/// Oldest first.
pub async fn of_tasks(db: &Db, tasks: &[TaskId]) -> Result<Vec<Receipt>> {
    Ok(Entity::find().filter(Column::TaskId.is_in(tasks.iter().copied())).order_by_asc(Column::Id).all(db).await?)
}

/// Oldest first. There are several only if a pull request was merged before all of the work was in it.
pub async fn merged(db: &Db, task: TaskId) -> Result<Vec<Receipt>> {
    let merged = Entity::find().filter(Column::TaskId.eq(task)).filter(Column::MergedCommit.is_not_null());
    Ok(merged.order_by_asc(Column::Id).all(db).await?)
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

/// Those of the gates that have yet to pass on this commit of a receipt.
pub async fn unpassed(db: &Db, receipt: ReceiptId, mut gates: Vec<Gate>, commit: &str) -> Result<Vec<Gate>> {
    if !gates.is_empty() {
        let on_commit =
            check::Entity::find().filter(check::Column::ReceiptId.eq(receipt)).filter(check::Column::Commit.eq(commit));
        let passed = on_commit.filter(check::Column::Outcome.is_in([CheckOutcome::Passed, CheckOutcome::Flaky]));
        let passed: Vec<String> = passed.select_only().column(check::Column::Command).into_tuple().all(db).await?;
        gates.retain(|gate| !passed.contains(&gate.command));
    }
    Ok(gates)
}

/// Oldest first.
pub async fn reviews(db: &Db, receipts: &[ReceiptId]) -> Result<Vec<Review>> {
    let reviews = review::Entity::find().filter(review::Column::ReceiptId.is_in(receipts.iter().copied()));
    Ok(reviews.order_by_asc(review::Column::Id).all(db).await?)
}

pub async fn diff(db: &Db, receipt: &Receipt) -> Result<Diff> {
    diff_since(db, receipt, diff::SINCE_BASE).await?.ok_or_else(|| Error::missing("a receipt's diff"))
}

/// What its author changed after an earlier receipt. It is kept for the one before, and for each person's last look.
pub async fn diff_since(db: &Db, receipt: &Receipt, earlier: ReceiptId) -> Result<Option<Diff>> {
    let stored = diff::Entity::find_by_id((receipt.id, earlier)).one(db).await?;
    Ok(stored.map(|stored| Diff { files: stored.files.0, cut: stored.cut }))
}

pub(crate) async fn open(tx: &Tx, task: &Task, submission: Submission) -> Result<Receipt> {
    let receipt = Changes {
        task_id: Set(task.id),
        asked: Set(task.request()),
        branch: Set(submission.branch),
        base_commit: Set(submission.base),
        commit: Set(submission.commit),
        work_commit: Set(task.work_commit.clone().unwrap_or_default()),
        summary: Set(submission.summary),
        files: Set(Json(submission.diff.files.iter().map(|(file, _)| file.clone()).collect())),
        flags: Set(Json(submission.flags)),
        unchecked: Set(false),
        low_risk: Set(false),
        publishing: Set(false),
        merged_by_github: Set(false),
        created_at: Set(Utc::now()),
        ..Default::default()
    };
    let receipt = receipt.insert(tx.db()).await?;
    let diffs = submission.since.into_iter().chain([(diff::SINCE_BASE, submission.diff)]).map(|(since, diff)| {
        diff::ActiveModel {
            receipt_id: Set(receipt.id),
            since_id: Set(since),
            files: Set(Json(diff.files)),
            cut: Set(diff.cut),
        }
    });
    diff::Entity::insert_many(diffs).exec_without_returning(tx.db()).await?;
    Ok(receipt)
}

pub(crate) async fn change(tx: &Tx, id: ReceiptId, changes: Changes) -> Result<()> {
    Entity::update_many().set(changes).filter(Column::Id.eq(id)).exec(tx.db()).await?;
    Ok(())
}

/// A failure shows on the receipt, also one on the way to the merge.
pub(crate) async fn add_check(tx: &Tx, id: ReceiptId, finding: &Finding) -> Result<()> {
    let check = check::ActiveModel {
        id: NotSet,
        receipt_id: Set(id),
        name: Set(finding.gate.name.clone()),
        command: Set(finding.gate.command.clone()),
        commit: Set(finding.commit.clone()),
        outcome: Set(finding.outcome),
        output: Set(finding.output.clone()),
        millis: Set(finding.took.as_millis().try_into().unwrap_or(i64::MAX)),
        created_at: Set(Utc::now()),
    };
    check::Entity::insert(check).exec_without_returning(tx.db()).await?;
    if finding.outcome.lets_through() {
        return Ok(());
    }
    change(tx, id, Changes { checks_passed: Set(Some(false)), unchecked: Set(false), ..Default::default() }).await
}

pub(crate) async fn add_review(
    tx: &Tx,
    id: ReceiptId,
    (agent, stage): (AgentId, Stage),
    verdict: Verdict,
    summary: String,
) -> Result<Review> {
    let review = review::ActiveModel {
        id: NotSet,
        receipt_id: Set(id),
        agent_id: Set(agent),
        stage: Set(stage),
        verdict: Set(verdict),
        summary: Set(summary),
    };
    Ok(review.insert(tx.db()).await?)
}

/// For a tester's verdict, which is about the commit that has its tests.
pub(crate) async fn move_review(tx: &Tx, review: ReviewId, to: ReceiptId) -> Result<()> {
    review::ActiveModel { id: Set(review), receipt_id: Set(to), ..Default::default() }.update(tx.db()).await?;
    comments::move_with_review(tx, review, to).await
}

pub(crate) async fn remove_review(tx: &Tx, review: ReviewId) -> Result<()> {
    comments::remove_with_review(tx, review).await?;
    review::Entity::delete_by_id(review).exec(tx.db()).await?;
    Ok(())
}
