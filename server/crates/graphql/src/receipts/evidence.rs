use async_graphql::{Context, Enum, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::{AgentId, Db, ReceiptId, Result, ReviewId, comments, receipts};

use crate::agents::Agent;
use crate::batch::{Batched, Loader};
use crate::comments::Comment;
use crate::context::Call;
use crate::markdown;
use crate::tasks::Stage;

const FLAGGED_PATHS: usize = 10;

#[derive(SimpleObject)]
pub(super) struct Check {
    name: String,
    command: String,
    commit: String,
    /// True for PASSED and for FLAKY.
    passed: bool,
    outcome: CheckOutcome,
    output: String,
    seconds: f64,
    created_at: DateTime<Utc>,
}

impl Check {
    pub(super) async fn of_receipts(db: &Db, ids: Vec<ReceiptId>) -> Result<Vec<(ReceiptId, Self)>> {
        let checks = receipts::checks(db, &ids).await?.into_iter().map(|check| {
            let receipts::Check { receipt_id, name, command, commit, outcome, output, millis, created_at, .. } = check;
            let (passed, seconds) = (outcome.lets_through(), millis as f64 / 1000.0);
            (receipt_id, Self { name, command, commit, passed, outcome: outcome.into(), output, seconds, created_at })
        });
        Ok(checks.collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "receipts::CheckOutcome")]
enum CheckOutcome {
    Passed,
    /// It failed, and then passed on the same commit. The output is that of the failure.
    Flaky,
    Failed,
    /// It fails without the change too.
    FailedOnTarget,
}

/// Something in a diff that a person should know of. It rules out a merge without approval.
#[derive(SimpleObject)]
pub(super) struct Flag {
    concern: Concern,
    /// Goes on from "It", such as `removes tests`.
    description: String,
    path: String,
}

impl From<&receipts::Flag> for Flag {
    fn from(flag: &receipts::Flag) -> Self {
        Self { concern: flag.concern.into(), description: flag.concern.to_string(), path: flag.path.clone() }
    }
}

/// The flags of one concern.
#[derive(SimpleObject)]
pub(super) struct Flagged {
    /// Goes on from "It", such as `removes tests`.
    description: String,
    /// The first few.
    paths: Vec<String>,
    /// How many are left out.
    more: usize,
}

impl Flagged {
    /// A receipt's flags are stored in the order of their concerns.
    pub(super) fn by_concern(flags: &[receipts::Flag]) -> Vec<Self> {
        let flagged = flags.chunk_by(|one, next| one.concern == next.concern).map(|flags| Self {
            description: flags[0].concern.to_string(),
            paths: flags.iter().take(FLAGGED_PATHS).map(|flag| flag.path.clone()).collect(),
            more: flags.len().saturating_sub(FLAGGED_PATHS),
        });
        flagged.collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "receipts::Concern")]
enum Concern {
    TestsRemoved,
    TestsSkipped,
    Ci,
    Configuration,
    Submodule,
    /// The file's diff was too large to be read whole.
    Unread,
    /// The tester changed a file that is not a test, and then passed the result.
    TesterEdit,
}

pub(super) struct Review(Batched<receipts::Review, Loaders>);

#[derive(Default)]
struct Loaders {
    agent: Loader<AgentId, Agent>,
    comments: Loader<Option<ReviewId>, Comment>,
}

#[Object]
impl Review {
    async fn agent(&self, ctx: &Context<'_>) -> Result<&Agent> {
        let load = || Agent::by_ids(ctx.db(), self.0.keys(|review| [review.agent_id]));
        self.0.loaders().agent.one(self.0.agent_id, load).await
    }

    /// REVIEW, TEST or SECURITY.
    async fn stage(&self) -> Stage {
        self.0.stage.into()
    }

    async fn verdict(&self) -> Verdict {
        self.0.verdict.into()
    }

    async fn summary_html(&self) -> String {
        markdown::to_html(&self.0.summary)
    }

    async fn comments(&self, ctx: &Context<'_>) -> Result<&[Comment]> {
        let load = || async {
            let comments = comments::of_reviews(ctx.db(), &self.0.keys(|review| [review.id])).await?;
            Ok(comments.into_iter().map(|comment| (comment.review_id, Comment(comment))).collect())
        };
        self.0.loaders().comments.many(Some(self.0.id), load).await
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
