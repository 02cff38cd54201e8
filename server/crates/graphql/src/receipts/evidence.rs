use async_graphql::{Context, Enum, Object, SimpleObject};
use muster_domain::{AgentId, Db, ReceiptId, Result, receipts};

use crate::agents::Agent;
use crate::batch::{Batched, Loader};
use crate::context::Call;
use crate::markdown;

#[derive(SimpleObject)]
pub(super) struct Check {
    command: String,
    commit: String,
    passed: bool,
    output: String,
    seconds: f64,
}

impl Check {
    pub(super) async fn of_receipts(db: &Db, ids: Vec<ReceiptId>) -> Result<Vec<(ReceiptId, Self)>> {
        let checks = receipts::checks(db, &ids).await?.into_iter().map(|check| {
            let receipts::Check { receipt_id, command, commit, passed, output, millis, .. } = check;
            (receipt_id, Self { command, commit, passed, output, seconds: millis as f64 / 1000.0 })
        });
        Ok(checks.collect())
    }
}

pub(super) struct Review(Batched<receipts::Review, Loaders>);

#[derive(Default)]
struct Loaders {
    agent: Loader<AgentId, Agent>,
}

#[Object]
impl Review {
    async fn agent(&self, ctx: &Context<'_>) -> Result<&Agent> {
        let load = || Agent::by_ids(ctx.db(), self.0.keys(|review| [review.agent_id]));
        self.0.loaders().agent.one(self.0.agent_id, load).await
    }

    async fn verdict(&self) -> Verdict {
        self.0.verdict.into()
    }

    async fn summary_html(&self) -> String {
        markdown::to_html(&self.0.summary)
    }

    async fn comments(&self) -> Vec<ReviewComment> {
        let comments = self.0.comments.iter().cloned();
        comments.map(|receipts::ReviewComment { path, line, text }| ReviewComment { path, line, text }).collect()
    }
}

impl Review {
    pub(super) async fn of_receipts(db: &Db, ids: Vec<ReceiptId>) -> Result<Vec<(ReceiptId, Self)>> {
        let reviews = Batched::all(receipts::reviews(db, &ids).await?).map(Self);
        Ok(reviews.map(|review| (review.0.receipt_id, review)).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "receipts::Verdict")]
enum Verdict {
    Approve,
    RequestChanges,
}

#[derive(SimpleObject)]
struct ReviewComment {
    path: Option<String>,
    line: Option<u32>,
    text: String,
}
