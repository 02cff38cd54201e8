//! An approval is a single-use question to a person about one exact thing: a commit to merge, or a command to run.

mod card;
mod permits;
mod record;

pub(crate) use card::card;
use chrono::Utc;
pub(crate) use permits::forget_refused_setups;
pub use permits::{MAX_COMMAND_CHARS, Permit, ask, carry_over, decided};
use record::{ActiveModel, Column, Entity};
pub use record::{ApprovalKind, ApprovalStatus, Model as Approval};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, PaginatorTrait, QueryFilter, QueryTrait, Select};

use crate::events::{self, About, SERVER};
use crate::input::Field;
use crate::receipts::Receipt;
use crate::tasks::{self, Task};
use crate::workspaces::hosts;
use crate::{
    Actor, ApprovalId, Db, Error, Json, Page, PageRequest, ReceiptId, Result, Right, TaskId, Tx, chats, pipeline,
};

pub(crate) const COMMENT: Field = Field { name: "comment", label: "comment", max_chars: 50_000 };

#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub approve: bool,
    /// With a rejection, it goes to the agent.
    pub comment: Option<String>,
    /// Also lets the workspace's commands reach the hosts that this one names, from now on.
    pub always: bool,
}

/// The first decision stands, and any later one is told who made it.
pub async fn decide(tx: &Tx, actor: &Actor, id: ApprovalId, decision: Decision) -> Result<Approval> {
    actor.require(Right::Approve)?;
    let comment = COMMENT.optional(decision.comment.as_deref())?;
    let asked = find(tx, actor, id).await?.ok_or_else(|| Error::NotFound(format!("There is no approval #{id}.")))?;
    if asked.status != ApprovalStatus::Pending {
        return Err(Error::Conflict(match asked.decided_by {
            Some(decider) => format!("Approval #{id} was already {} by {decider}.", asked.status),
            None => format!("Approval #{id} has expired: its task was cancelled or went back to its agent."),
        }));
    }
    if decision.always && (!decision.approve || asked.hosts.is_empty()) {
        return Err(Error::invalid("always", "Only a command that names its hosts can be approved for always."));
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
    for host in approval.hosts.iter().filter(|_| decision.always) {
        hosts::grant(tx, actor, task.workspace_id, host.clone(), false).await?;
    }
    let what = if approval.kind == ApprovalKind::Merge { "" } else { "a command for " };
    let summary = format!("{} {what}{}", approval.status, task.label());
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

pub(crate) async fn ask_to_merge(tx: &Tx, task: &Task, receipt: &Receipt) -> Result<Approval> {
    let asked = ActiveModel {
        receipt_id: Set(Some(receipt.id)),
        kind: Set(ApprovalKind::Merge),
        key: Set(format!("merge:{}", receipt.id)),
        network: Set(false),
        unconfined: Set(false),
        hosts: Set(Json(Vec::new())),
        summary: Set(card::merge_summary(task, receipt)),
        ..Default::default()
    };
    open(tx, task, asked, format!("asks to merge {}", task.label())).await
}

pub(crate) async fn withdraw(tx: &Tx, task: TaskId) -> Result<()> {
    let expired = ActiveModel { status: Set(ApprovalStatus::Expired), ..Default::default() };
    let pending = Column::TaskId.eq(task).and(Column::Status.eq(ApprovalStatus::Pending));
    Entity::update_many().set(expired).filter(pending).exec(tx.db()).await?;
    Ok(())
}

/// Asks in the dashboard, and in the chat that the task came from.
async fn open(tx: &Tx, task: &Task, asked: ActiveModel, event: String) -> Result<Approval> {
    let asked = ActiveModel {
        id: Set(ApprovalId(tx.next_number().await?)),
        task_id: Set(task.id),
        status: Set(ApprovalStatus::Pending),
        carried_out: Set(false),
        created_at: Set(Utc::now()),
        ..asked
    };
    let approval = asked.insert(tx.db()).await?;
    events::record(tx, About::Task(task), "approval.requested", SERVER, event).await?;
    chats::tell_origin(tx, task, card(tx, &approval).await?).await?;
    Ok(approval)
}

fn with(status: Option<ApprovalStatus>) -> Select<Entity> {
    Entity::find().apply_if(status, |approvals, status| approvals.filter(Column::Status.eq(status)))
}
