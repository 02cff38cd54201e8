mod diff;
mod evidence;

use async_graphql::{Context, ID, Object};
use chrono::{DateTime, Utc};
use diff::{ChangedFile, Diff};
use evidence::{Check, Flag, Flagged, Review};
use muster_domain::receipts::looks;
use muster_domain::{Db, Error, ReceiptId, Result, TaskId, approvals, comments, receipts};

use crate::approvals::Approval;
use crate::batch::{Batched, Loader};
use crate::comments::Comment;
use crate::context::{Call, known, sought};
use crate::markdown;
use crate::tasks::Task;

/// A diff may have thousands of lines, so it counts as this many of whatever is asked of it.
const DIFF_WEIGHT: usize = 50;

#[derive(Default)]
pub(crate) struct ReceiptQuery;

#[Object]
impl ReceiptQuery {
    async fn receipt(&self, ctx: &Context<'_>, id: ID) -> Result<Option<Receipt>> {
        Ok(receipts::find(ctx.db(), ctx.actor()?, sought(&id, ReceiptId)).await?.map(Receipt::from))
    }
}

pub(crate) struct Receipt(Batched<receipts::Receipt, Loaders>);

#[derive(Default)]
struct Loaders {
    task: Loader<TaskId, Task>,
    checks: Loader<ReceiptId, Check>,
    reviews: Loader<ReceiptId, Review>,
    comments: Loader<Option<ReceiptId>, Comment>,
    approval: Loader<Option<ReceiptId>, Approval>,
}

#[Object]
impl Receipt {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn task(&self, ctx: &Context<'_>) -> Result<&Task> {
        let load = || Task::by_ids(ctx.db(), self.0.keys(|receipt| [receipt.task_id]));
        self.0.loaders().task.one(self.0.task_id, load).await
    }

    async fn commit(&self) -> &str {
        &self.0.commit
    }

    /// Its parent, which is a commit of the target branch.
    async fn base_commit(&self) -> &str {
        &self.0.base_commit
    }

    /// What the task asked for when this was submitted.
    async fn asked_html(&self) -> String {
        markdown::to_html(&self.0.asked)
    }

    async fn flags(&self) -> Vec<Flag> {
        self.0.flags.iter().map(Flag::from).collect()
    }

    /// The flags in short, one for each concern.
    async fn flagged(&self) -> Vec<Flagged> {
        Flagged::by_concern(&self.0.flags)
    }

    /// It needed no approval, since it keeps to the workspace's low-risk paths.
    async fn low_risk(&self) -> bool {
        self.0.low_risk
    }

    /// GitHub made the merged commit, so Muster's checks never ran on that very one.
    async fn merged_by_github(&self) -> bool {
        self.0.merged_by_github
    }

    async fn merged_at(&self) -> Option<DateTime<Utc>> {
        self.0.merged_at
    }

    /// Null until all checks have passed or one has failed, and when none applies.
    async fn checks_passed(&self) -> Option<bool> {
        self.0.checks_passed
    }

    /// No check applies to this commit.
    async fn unchecked(&self) -> bool {
        self.0.unchecked
    }

    async fn merged_commit(&self) -> Option<&str> {
        self.0.merged_commit.as_deref()
    }

    /// The branch that it is meant for.
    async fn branch(&self) -> &str {
        &self.0.branch
    }

    /// The agent's own account of the change.
    async fn summary_html(&self) -> String {
        markdown::to_html(&self.0.summary)
    }

    /// By default all of them.
    async fn files(&self, first: Option<u32>) -> Vec<ChangedFile> {
        let first = first.map_or(usize::MAX, |first| first as usize);
        self.0.files.iter().take(first).cloned().map(ChangedFile::from).collect()
    }

    /// The whole change or, with `since`, what its author changed after that earlier receipt. That is kept for the
    /// receipt just before, and for `lastLook`.
    #[graphql(complexity = "crate::limits::times(DIFF_WEIGHT, child_complexity)")]
    async fn diff(&self, ctx: &Context<'_>, since: Option<ID>) -> Result<Diff> {
        let Some(since) = since else { return receipts::diff(ctx.db(), &self.0).await.map(Diff::whole) };
        let diff = receipts::diff_since(ctx.db(), &self.0, known(&since, "receipt")?).await?;
        let diff = diff.ok_or_else(|| Error::NotFound("No comparison with that receipt was kept.".into()))?;
        Ok(Diff::since(diff, &self.0))
    }

    /// The id of the earlier receipt that the caller saw last.
    async fn last_look(&self, ctx: &Context<'_>) -> Result<Option<ID>> {
        Ok(looks::before(ctx.db(), ctx.actor()?, &self.0).await?.map(Into::into))
    }

    /// People's and agents', with the caller's own drafts. Oldest first.
    async fn comments(&self, ctx: &Context<'_>) -> Result<&[Comment]> {
        let load = || async {
            let comments = comments::on_receipts(ctx.db(), ctx.actor()?, &self.batch_ids()).await?;
            Ok(comments.into_iter().map(|comment| (comment.receipt_id, Comment(comment))).collect())
        };
        self.0.loaders().comments.many(Some(self.0.id), load).await
    }

    /// Oldest first. If the target moved before the merge, the landing commit has a check of its own.
    async fn checks(&self, ctx: &Context<'_>) -> Result<&[Check]> {
        self.0.loaders().checks.many(self.0.id, || Check::of_receipts(ctx.db(), self.batch_ids())).await
    }

    async fn reviews(&self, ctx: &Context<'_>) -> Result<&[Review]> {
        self.0.loaders().reviews.many(self.0.id, || Review::of_receipts(ctx.db(), self.batch_ids())).await
    }

    async fn approval(&self, ctx: &Context<'_>) -> Result<Option<&Approval>> {
        let load = || async {
            let approvals = approvals::for_receipts(ctx.db(), &self.batch_ids()).await?;
            Ok(Approval::keyed(approvals, |approval| approval.receipt_id))
        };
        self.0.loaders().approval.optional(Some(self.0.id), load).await
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }
}

impl Receipt {
    pub(crate) async fn by_ids(db: &Db, ids: Vec<ReceiptId>) -> Result<Vec<(ReceiptId, Self)>> {
        Ok(Self::keyed(receipts::by_ids(db, &ids).await?, |receipt| receipt.id))
    }

    pub(crate) fn keyed<K>(records: Vec<receipts::Receipt>, key: fn(&receipts::Receipt) -> K) -> Vec<(K, Self)> {
        Batched::all(records).map(|receipt| (key(&receipt), Self(receipt))).collect()
    }

    fn batch_ids(&self) -> Vec<ReceiptId> {
        self.0.keys(|receipt| [receipt.id])
    }
}

impl From<receipts::Receipt> for Receipt {
    fn from(record: receipts::Receipt) -> Self {
        Self(Batched::alone(record))
    }
}
