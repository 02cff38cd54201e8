mod diff;
mod evidence;

use async_graphql::{Context, ID, Object};
use chrono::{DateTime, Utc};
use diff::{ChangedFile, Diff};
use evidence::{Check, Review};
use muster_domain::{Db, ReceiptId, Result, approvals, receipts};

use crate::approvals::Approval;
use crate::batch::{Batched, Loader};
use crate::context::Call;
use crate::markdown;

/// A diff may have thousands of lines, so it counts as this many of whatever is asked of it.
const DIFF_WEIGHT: usize = 50;

pub(crate) struct Receipt(Batched<receipts::Receipt, Loaders>);

#[derive(Default)]
struct Loaders {
    checks: Loader<ReceiptId, Check>,
    reviews: Loader<ReceiptId, Review>,
    approval: Loader<Option<ReceiptId>, Approval>,
}

#[Object]
impl Receipt {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn commit(&self) -> &str {
        &self.0.commit
    }

    /// Null while the check runs, and when the workspace has none.
    async fn checks_passed(&self) -> Option<bool> {
        self.0.checks_passed
    }

    /// The workspace had no check command for this commit.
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

    async fn files(&self) -> Vec<ChangedFile> {
        self.0.files.iter().cloned().map(ChangedFile::from).collect()
    }

    #[graphql(complexity = "crate::limits::times(DIFF_WEIGHT, child_complexity)")]
    async fn diff(&self, ctx: &Context<'_>) -> Result<Diff> {
        receipts::diff(ctx.db(), &self.0).await.map(Diff::from)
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
