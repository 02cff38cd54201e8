use async_graphql::{Context, Enum, ID, InputObject, Object};
use chrono::{DateTime, Utc};
use muster_domain::Result;
use muster_domain::comments::{self, Note};
use muster_domain::receipts::looks;

use crate::context::{Call, known};
use crate::markdown;
use crate::receipts::Receipt;
use crate::tasks::Task;

#[derive(Default)]
pub(crate) struct CommentMutation;

#[Object]
impl CommentMutation {
    /// For the record and for other people. It wakes no agent: `steerTask` does that.
    async fn comment_on_task(
        &self,
        ctx: &Context<'_>,
        id: ID,
        text: String,
        idempotency_key: Option<String>,
    ) -> Result<Comment> {
        ctx.create(idempotency_key, async move |tx, actor| comments::add(&tx, &actor, known(&id, "task")?, &text).await)
            .await
            .map(Comment)
    }

    /// Adds a comment on a commit to the caller's batch. Nobody else sees it until `sendComments` or their rejection.
    async fn draft_comment(
        &self,
        ctx: &Context<'_>,
        input: DraftCommentInput,
        idempotency_key: Option<String>,
    ) -> Result<Comment> {
        let DraftCommentInput { receipt_id, path, line, side, text } = input;
        let note = Note { path, line, side: side.map(Into::into).unwrap_or_default(), text };
        ctx.create(idempotency_key, async move |tx, actor| {
            comments::draft(&tx, &actor, known(&receipt_id, "receipt")?, note).await
        })
        .await
        .map(Comment)
    }

    /// One of the caller's own that is not yet sent.
    async fn discard_comment(&self, ctx: &Context<'_>, id: ID) -> Result<bool> {
        ctx.write(async move |tx, actor| comments::discard(&tx, &actor, known(&id, "comment")?).await)
            .await
            .map(|()| true)
    }

    /// Sends the caller's batch to the task's agent, and the work back with it. A waiting merge is rejected by this.
    async fn send_comments(&self, ctx: &Context<'_>, task_id: ID, summary: Option<String>) -> Result<Task> {
        ctx.write(async move |tx, actor| comments::send(&tx, &actor, known(&task_id, "task")?, summary).await)
            .await
            .map(Task::from)
    }

    /// Records that the caller has seen a receipt's diff, for `Receipt.lastLook` of later ones.
    async fn mark_looked(&self, ctx: &Context<'_>, receipt_id: ID) -> Result<Receipt> {
        ctx.write(async move |tx, actor| looks::mark(&tx, &actor, known(&receipt_id, "receipt")?).await)
            .await
            .map(Receipt::from)
    }
}

#[derive(InputObject)]
struct DraftCommentInput {
    receipt_id: ID,
    /// As the receipt's `files` has it. Without one, the comment is on the whole commit.
    path: Option<String>,
    line: Option<u32>,
    /// By default NEW.
    side: Option<Side>,
    text: String,
}

pub(crate) struct Comment(pub(crate) comments::Comment);

#[Object]
impl Comment {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// A username, an agent's name, or a login on GitHub.
    async fn author(&self) -> &str {
        &self.0.author
    }

    /// The commit that it is about. Without one, it is about the task.
    async fn receipt_id(&self) -> Option<ID> {
        self.0.receipt_id.map(Into::into)
    }

    async fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    async fn line(&self) -> Option<i32> {
        self.0.line
    }

    async fn side(&self) -> Side {
        self.0.side.into()
    }

    async fn text(&self) -> &str {
        &self.0.text
    }

    async fn html(&self) -> String {
        markdown::to_html(&self.0.text)
    }

    /// It is the caller's own, and not yet sent.
    async fn draft(&self) -> bool {
        self.0.drafted_by.is_some()
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }
}

/// Which version of a file a line's number counts in.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "comments::Side")]
enum Side {
    /// Before the whole change.
    Old,
    New,
}
