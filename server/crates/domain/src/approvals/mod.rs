//! An approval is a single-use question to a person about one exact commit.

mod card;
mod record;

pub(crate) use card::card;
use chrono::Utc;
use record::{ActiveModel, Column, Entity};
pub use record::{ApprovalStatus, Model as Approval};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, PaginatorTrait, QueryFilter, QueryTrait, Select};

use crate::events::{self, About, SERVER};
use crate::input::Field;
use crate::receipts::Receipt;
use crate::tasks::{self, Task};
use crate::{Actor, ApprovalId, Db, Error, Page, PageRequest, ReceiptId, Result, Right, TaskId, Tx, chats, pipeline};

pub(crate) const COMMENT: Field = Field { name: "comment", label: "comment", max_chars: 50_000 };

#[derive(Clone, Debug)]
pub struct Decision {
    pub approve: bool,
    /// With a rejection, it goes to the agent.
    pub comment: Option<String>,
}

/// Approving merges. The first decision stands, and any later one is told who made it.
pub async fn decide(tx: &Tx, actor: &Actor, id: ApprovalId, decision: Decision) -> Result<Approval> {
    actor.require(Right::Approve)?;
    let comment = COMMENT.optional(decision.comment.as_deref())?;
    let asked = find(tx, actor, id).await?.ok_or_else(|| Error::NotFound(format!("There is no approval #{id}.")))?;
    if asked.status != ApprovalStatus::Pending {
        return Err(Error::Conflict(match asked.decided_by {
            Some(decider) => format!("Approval #{id} was already {} by {decider}.", asked.status),
            None => format!("Approval #{id} has expired, because its task was cancelled."),
        }));
    }
    let decided = ActiveModel {
        id: Set(id),
        status: Set(if decision.approve { ApprovalStatus::Approved } else { ApprovalStatus::Rejected }),
        decided_by: Set(Some(actor.name().into())),
        decided_at: Set(Some(Utc::now())),
        comment: Set(comment),
        ..Default::default()
    };
    let approval = decided.update(tx.db()).await?;
    let task = tasks::get(tx, approval.task_id).await?;
    let summary = format!("{} {}", approval.status, task.label());
    events::record(tx, About::Task(&task), "approval.decided", actor.name(), summary).await?;
    pipeline::follow_decision(tx, &task, &approval, actor).await?;
    Ok(approval)
}

/// Newest first.
pub async fn list(
    db: &Db,
    actor: &Actor,
    status: Option<ApprovalStatus>,
    page: &PageRequest,
) -> Result<Page<Approval>> {
    actor.require(Right::View)?;
    page.fetch(db, with(status), (Column::Id, Order::Desc), |approval| approval.id).await
}

pub async fn count(db: &Db, actor: &Actor, status: Option<ApprovalStatus>) -> Result<u64> {
    actor.require(Right::View)?;
    Ok(with(status).count(db).await?)
}

pub async fn find(db: &Db, actor: &Actor, id: ApprovalId) -> Result<Option<Approval>> {
    actor.require(Right::View)?;
    Ok(Entity::find_by_id(id).one(db).await?)
}

pub async fn by_ids(db: &Db, ids: &[ApprovalId]) -> Result<Vec<Approval>> {
    Ok(Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?)
}

/// A task has one at most.
pub async fn pending_for(db: &Db, tasks: &[TaskId]) -> Result<Vec<Approval>> {
    Ok(with(Some(ApprovalStatus::Pending)).filter(Column::TaskId.is_in(tasks.iter().copied())).all(db).await?)
}

/// A receipt has one at most.
pub async fn for_receipts(db: &Db, receipts: &[ReceiptId]) -> Result<Vec<Approval>> {
    Ok(Entity::find().filter(Column::ReceiptId.is_in(receipts.iter().copied())).all(db).await?)
}

/// Asks in the dashboard, and in the chat that the task came from.
pub(crate) async fn request(tx: &Tx, task: &Task, receipt: &Receipt) -> Result<Approval> {
    let asked = ActiveModel {
        id: Set(ApprovalId(tx.next_number().await?)),
        task_id: Set(task.id),
        receipt_id: Set(receipt.id),
        status: Set(ApprovalStatus::Pending),
        summary: Set(card::summary(task, receipt)),
        created_at: Set(Utc::now()),
        ..Default::default()
    };
    let approval = asked.insert(tx.db()).await?;
    events::record(tx, About::Task(task), "approval.requested", SERVER, format!("asks to merge {}", task.label()))
        .await?;
    chats::tell_origin(tx, task, card(tx, &approval).await?).await?;
    Ok(approval)
}

pub(crate) async fn withdraw(tx: &Tx, task: TaskId) -> Result<()> {
    let expired = ActiveModel { status: Set(ApprovalStatus::Expired), ..Default::default() };
    let pending = Column::TaskId.eq(task).and(Column::Status.eq(ApprovalStatus::Pending));
    Entity::update_many().set(expired).filter(pending).exec(tx.db()).await?;
    Ok(())
}

fn with(status: Option<ApprovalStatus>) -> Select<Entity> {
    Entity::find().apply_if(status, |approvals, status| approvals.filter(Column::Status.eq(status)))
}
