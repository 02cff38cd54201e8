//! An approval is a single-use question to a person about one exact thing: a commit, a plan or a command.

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
use sea_orm::{
    ActiveModelTrait, ColumnTrait, EntityTrait, Order, PaginatorTrait, QueryFilter, QueryOrder, QueryTrait, Select,
};

use crate::events::{self, About, SERVER};
use crate::input::Field;
use crate::pipeline::Plan;
use crate::receipts::{Receipt, looks};
use crate::tasks::{self, Stage, Task};
use crate::workspaces::hosts;
use crate::{
    Actor, ApprovalId, Db, Error, Json, Page, PageRequest, ReceiptId, Result, Right, TaskId, Tx, chats, comments,
    pipeline,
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
    settle(tx, actor, id, decision).await
}

/// [`decide`], for an actor whose right to it has been established.
pub(crate) async fn settle(tx: &Tx, actor: &Actor, id: ApprovalId, decision: Decision) -> Result<Approval> {
    let mut comment = COMMENT.optional(decision.comment.as_deref())?;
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
    if let Some(receipt) = asked.receipt_id {
        looks::mark(tx, actor, receipt).await?;
        if !decision.approve {
            comment = comments::with_drafts(tx, actor, asked.task_id, comment).await?;
        }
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
    let what = match approval.kind {
        ApprovalKind::Merge => "",
        ApprovalKind::Plan => "the plan for ",
        ApprovalKind::Command | ApprovalKind::Setup | ApprovalKind::Check => "a command for ",
    };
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

/// The newest of each. A receipt has a second only if the first was not for a merge, and the pipeline has changed.
pub async fn for_receipts(db: &Db, receipts: &[ReceiptId]) -> Result<Vec<Approval>> {
    let asked = Entity::find().filter(Column::ReceiptId.is_in(receipts.iter().copied()));
    let mut asked = asked.order_by_desc(Column::ReceiptId).order_by_desc(Column::Id).all(db).await?;
    asked.dedup_by_key(|approval| approval.receipt_id);
    Ok(asked)
}

impl Approval {
    /// Leave to put a change up as a pull request is no leave to merge it.
    pub(crate) fn allows(&self, delivery: Stage) -> bool {
        self.status == ApprovalStatus::Approved
            && (delivery == Stage::PullRequest || self.key == Stage::Merge.to_string())
    }
}

/// Whether a person has ever turned down one of the task's commits.
pub(crate) async fn was_rejected(db: &Db, task: TaskId) -> Result<bool> {
    let rejected = with(Some(ApprovalStatus::Rejected)).filter(Column::TaskId.eq(task));
    Ok(rejected.filter(Column::Kind.eq(ApprovalKind::Merge)).one(db).await?.is_some())
}

/// `delivery` is the stage that follows.
pub(crate) async fn ask_to_merge(tx: &Tx, task: &Task, receipt: &Receipt, delivery: Stage) -> Result<Approval> {
    let asked = ActiveModel {
        receipt_id: Set(Some(receipt.id)),
        summary: Set(card::merge_summary(tx, task, receipt, delivery).await?),
        ..about(ApprovalKind::Merge, delivery.to_string())
    };
    let approval = open(tx, task, asked, format!("asks to merge {}", task.label())).await?;
    send_card(tx, task, approval).await
}

/// It is put to nobody yet, since the lead may be the one to decide.
pub(crate) async fn open_for_plan(tx: &Tx, task: &Task, author: &str, plan: Plan) -> Result<Approval> {
    let asked = ActiveModel {
        summary: Set(card::plan_summary(task, author, &plan)),
        plan: Set(Json(Some(plan))),
        ..about(ApprovalKind::Plan, "plan".into())
    };
    open(tx, task, asked, format!("asks to accept a plan for {}", task.label())).await
}

/// Asks in the chat that the task came from. The dashboard shows every approval.
pub(crate) async fn send_card(tx: &Tx, task: &Task, approval: Approval) -> Result<Approval> {
    if task.origin_id.is_some() {
        chats::tell_origin(tx, task, card(tx, &approval).await?).await?;
    }
    Ok(approval)
}

pub(crate) async fn withdraw(tx: &Tx, task: TaskId) -> Result<()> {
    let expired = ActiveModel { status: Set(ApprovalStatus::Expired), ..Default::default() };
    let pending = Column::TaskId.eq(task).and(Column::Status.eq(ApprovalStatus::Pending));
    Entity::update_many().set(expired).filter(pending).exec(tx.db()).await?;
    Ok(())
}

fn about(kind: ApprovalKind, key: String) -> ActiveModel {
    ActiveModel {
        kind: Set(kind),
        key: Set(key),
        network: Set(false),
        unconfined: Set(false),
        hosts: Set(Json(Vec::new())),
        plan: Set(Json(None)),
        ..Default::default()
    }
}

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
    Ok(approval)
}

fn with(status: Option<ApprovalStatus>) -> Select<Entity> {
    Entity::find().apply_if(status, |approvals, status| approvals.filter(Column::Status.eq(status)))
}
