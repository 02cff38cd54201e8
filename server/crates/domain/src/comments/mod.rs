//! Comments on a task, and on the lines of its commits. People's and agents' are the same thing.

mod record;

use chrono::Utc;
use record::{ActiveModel, Column, Entity};
pub use record::{Model as Comment, Side};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::ExprTrait;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, EntityTrait, Order, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, Select,
};

use crate::approvals::{self, ApprovalKind, Decision};
use crate::events::{self, About};
use crate::input::{Field, within_limit};
use crate::pipeline::short;
use crate::receipts::{self, Receipt};
use crate::search::{Index, Words};
use crate::tasks::{self, Task};
use crate::{Actor, CommentId, Db, Error, Page, PageRequest, ReceiptId, Result, ReviewId, Right, TaskId, Tx};

const TEXT: Field = Field { name: "text", label: "comment", max_chars: 50_000 };
const PATH: Field = Field { name: "path", label: "path", max_chars: 4096 };
/// In one review, or one person's batch.
const MAX_COMMENTS: usize = 200;

/// A comment on a commit: on all of it, a file or a line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    pub path: Option<String>,
    pub line: Option<u32>,
    pub side: Side,
    pub text: String,
}

/// For the record and for other people. It wakes no agent: [`tasks::steer`] does that.
pub async fn add(tx: &Tx, actor: &Actor, id: TaskId, text: &str) -> Result<Comment> {
    actor.require(Right::Work)?;
    let task = tasks::seen_by(tx, actor, id).await?;
    events::record(tx, About::Task(&task), "task.commented", actor, format!("commented on {}", task.label())).await?;
    note(tx, id, actor.name(), text).await
}

/// Adds to the actor's batch, which goes to the agent with [`send`] or with their rejection.
pub async fn draft(tx: &Tx, actor: &Actor, receipt: ReceiptId, note: Note) -> Result<Comment> {
    actor.require(Right::Work)?;
    let receipt = receipts::seen_by(tx, actor, receipt).await?;
    if tasks::get(tx, receipt.task_id).await?.status.has_ended() {
        return Err(Error::Conflict(format!("#{} has ended, so its agent would never read this.", receipt.task_id)));
    }
    if note.path.as_ref().is_some_and(|path| receipt.files.iter().all(|file| file.path != *path)) {
        return Err(Error::invalid(PATH.name, "This commit does not change that file."));
    }
    if note.line.is_some_and(|line| line == 0 || note.path.is_none()) {
        return Err(Error::invalid("line", "A line is counted from 1, in a file."));
    }
    within_limit("comments", drafts(actor, receipt.task_id).count(tx.db()).await? as usize + 1, MAX_COMMENTS)?;
    insert(tx, ActiveModel { drafted_by: Set(Some(actor.person())), ..note.row(&receipt, actor.name())? }).await
}

/// One of the actor's own that is not yet sent.
pub async fn discard(tx: &Tx, actor: &Actor, id: CommentId) -> Result<()> {
    actor.require(Right::Work)?;
    let own = Entity::delete_many().filter(Column::Id.eq(id)).filter(Column::DraftedBy.eq(actor.person()));
    match own.exec(tx.db()).await?.rows_affected {
        0 => Err(Error::NotFound("You have no such unsent comment.".into())),
        _ => Index::COMMENTS.remove(tx, id.0).await,
    }
}

/// Sends the actor's batch to the task's agent, and the work back with it. For someone who could have approved the
/// waiting merge, that is their rejection.
pub async fn send(tx: &Tx, actor: &Actor, id: TaskId, summary: Option<String>) -> Result<Task> {
    actor.require(Right::Work)?;
    let (task, summary) = (tasks::seen_by(tx, actor, id).await?, TEXT.optional(summary.as_deref())?);
    if summary.is_none() && drafts(actor, id).one(tx.db()).await?.is_none() {
        return Err(Error::invalid("summary", "There is nothing to send. Comment on a line, or write a summary."));
    }
    let waiting =
        approvals::pending_for(tx, &[id]).await?.pop().filter(|approval| approval.kind == ApprovalKind::Merge);
    if let Some(approval) = waiting.filter(|_| actor.may(Right::Approve)) {
        approvals::decide(tx, actor, approval.id, Decision { comment: summary, ..Decision::default() }).await?;
        return tasks::get(tx, id).await;
    }
    if let Some(summary) = &summary {
        note(tx, id, actor.name(), summary).await?;
    }
    let words = with_drafts(tx, actor, id, summary).await?.unwrap_or_default();
    tasks::send_to_agent(tx, actor, &task, &words).await
}

/// Those about the task itself, oldest first.
pub async fn of_task(db: &Db, task: TaskId, page: &PageRequest) -> Result<Page<Comment>> {
    let comments = Entity::find().filter(Column::TaskId.eq(task)).filter(Column::ReceiptId.is_null());
    page.fetch(db, comments, (Column::Id, Order::Asc), |comment| comment.id).await
}

/// All that have been sent, and the actor's own drafts. Oldest first.
pub async fn on_receipts(db: &Db, actor: &Actor, receipts: &[ReceiptId]) -> Result<Vec<Comment>> {
    let visible = Column::DraftedBy.is_null().or(Column::DraftedBy.eq(actor.person()));
    Ok(Entity::find()
        .filter(Column::ReceiptId.is_in(receipts.iter().copied()))
        .filter(visible)
        .order_by_asc(Column::Id)
        .all(db)
        .await?)
}

/// Oldest first.
pub async fn of_reviews(db: &Db, reviews: &[ReviewId]) -> Result<Vec<Comment>> {
    Ok(Entity::find().filter(Column::ReviewId.is_in(reviews.iter().copied())).order_by_asc(Column::Id).all(db).await?)
}

/// The actor's batch, oldest first.
pub async fn unsent(db: &Db, actor: &Actor, task: TaskId) -> Result<Vec<Comment>> {
    Ok(drafts(actor, task).order_by_asc(Column::Id).all(db).await?)
}

/// The newest that have been sent.
pub(crate) async fn search(db: &Db, actor: &Actor, words: &Words, limit: usize) -> Result<Vec<Comment>> {
    let found = Entity::find().filter(Index::COMMENTS.finds(db, Column::Id, words)).filter(Column::DraftedBy.is_null());
    let visible = found.filter(tasks::is_within(actor.reach(), Column::TaskId));
    Ok(visible.order_by_desc(Column::Id).limit(limit as u64).all(db).await?)
}

pub(crate) async fn note(tx: &Tx, task: TaskId, author: &str, text: &str) -> Result<Comment> {
    insert(tx, row(task, author, text)?).await
}

/// Stores comments that are sent as they come, and gives them as a list for the agent.
pub(crate) async fn record(
    tx: &Tx,
    receipt: &Receipt,
    author: &str,
    review: Option<ReviewId>,
    notes: Vec<Note>,
) -> Result<String> {
    within_limit("comments", notes.len(), MAX_COMMENTS)?;
    let mut list = String::new();
    for note in notes {
        list += &insert(tx, ActiveModel { review_id: Set(review), ..note.row(receipt, author)? }).await?.item("");
    }
    Ok(list)
}

/// Sends the actor's batch, and gives it as a list after their other words.
pub(crate) async fn with_drafts(tx: &Tx, actor: &Actor, task: TaskId, words: Option<String>) -> Result<Option<String>> {
    let batch = unsent(tx, actor, task).await?;
    if batch.is_empty() {
        return Ok(words);
    }
    let (receipts, mut list) = (receipts::of_tasks(tx, &[task]).await?, String::new());
    for comment in &batch {
        let earlier = receipts.iter().rev().skip(1).find(|receipt| Some(receipt.id) == comment.receipt_id);
        list += &comment
            .item(&earlier.map(|receipt| format!(" (in commit {})", short(&receipt.commit))).unwrap_or_default());
    }
    let sent = ActiveModel { drafted_by: Set(None), ..Default::default() };
    Entity::update_many()
        .set(sent)
        .filter(Column::Id.is_in(batch.iter().map(|comment| comment.id)))
        .exec(tx.db())
        .await?;
    Ok(Some(format!("{}\n{list}", words.unwrap_or_default()).trim().into()))
}

pub(crate) async fn move_with_review(tx: &Tx, review: ReviewId, to: ReceiptId) -> Result<()> {
    Entity::update_many()
        .col_expr(Column::ReceiptId, to.into())
        .filter(Column::ReviewId.eq(review))
        .exec(tx.db())
        .await?;
    Ok(())
}

pub(crate) async fn remove_with_review(tx: &Tx, review: ReviewId) -> Result<()> {
    for comment in Entity::delete_many().filter(Column::ReviewId.eq(review)).exec_with_returning(tx.db()).await? {
        Index::COMMENTS.remove(tx, comment.id.0).await?;
    }
    Ok(())
}

impl Note {
    fn row(self, receipt: &Receipt, author: &str) -> Result<ActiveModel> {
        let path = PATH.optional(self.path.as_deref())?.map(|path| path.trim_start_matches("./").to_owned());
        Ok(ActiveModel {
            receipt_id: Set(Some(receipt.id)),
            line: Set(self.line.filter(|_| path.is_some()).and_then(|line| line.try_into().ok())),
            path: Set(path),
            side: Set(self.side),
            ..row(receipt.task_id, author, &self.text)?
        })
    }
}

impl Comment {
    /// As an item of a Markdown list, after a line break.
    fn item(&self, when: &str) -> String {
        let place = match (&self.path, self.line, self.side) {
            (Some(path), Some(line), Side::New) => format!("{path}:{line}{when}: "),
            (Some(path), Some(line), Side::Old) => format!("{path}, line {line} before your change{when}: "),
            (Some(path), None, _) => format!("{path}{when}: "),
            (None, ..) => String::new(),
        };
        format!("\n- {place}{}", self.text.replace('\n', "\n  "))
    }
}

async fn insert(tx: &Tx, row: ActiveModel) -> Result<Comment> {
    let comment = row.insert(tx.db()).await?;
    Index::COMMENTS.add(tx, comment.id.0, [&comment.text]).await.map(|()| comment)
}

fn row(task: TaskId, author: &str, text: &str) -> Result<ActiveModel> {
    Ok(ActiveModel {
        task_id: Set(task),
        author: Set(author.into()),
        side: Set(Side::New),
        text: Set(TEXT.required(text)?),
        created_at: Set(Utc::now()),
        ..Default::default()
    })
}

fn drafts(actor: &Actor, task: TaskId) -> Select<Entity> {
    Entity::find().filter(Column::TaskId.eq(task)).filter(Column::DraftedBy.eq(actor.person()))
}
