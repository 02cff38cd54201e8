use sea_orm::{ColumnTrait, EntityTrait, Order, PaginatorTrait, QueryFilter, QueryOrder, QueryTrait, Select};

use super::record::{Column, Entity};
use super::{Approval, ApprovalKind, ApprovalStatus, deciders};
use crate::{Actor, ApprovalId, Db, Page, PageRequest, ReceiptId, Result, Right, TaskId, WorkspaceId};

#[derive(Clone, Copy, Debug, Default)]
pub struct ApprovalFilter {
    pub status: Option<ApprovalStatus>,
    pub workspace: Option<WorkspaceId>,
    /// Only those that wait, and that the actor may approve.
    pub mine: bool,
    /// Only those that no longer wait.
    pub decided: bool,
}

/// Newest first.
pub async fn list(db: &Db, actor: &Actor, filter: ApprovalFilter, page: &PageRequest) -> Result<Page<Approval>> {
    let selects = actor.reach().at(filter.workspace).split(filter.select(actor)?, Column::WorkspaceId);
    page.fetch_merged(db, selects, (Column::Id, Order::Desc), |approval| approval.id).await
}

pub async fn count(db: &Db, actor: &Actor, filter: ApprovalFilter) -> Result<u64> {
    Ok(actor.reach().at(filter.workspace).limit(filter.select(actor)?, Column::WorkspaceId).count(db).await?)
}

pub async fn find(db: &Db, actor: &Actor, id: ApprovalId) -> Result<Option<Approval>> {
    Ok(by_ids(db, actor, &[id]).await?.pop())
}

pub async fn by_ids(db: &Db, actor: &Actor, ids: &[ApprovalId]) -> Result<Vec<Approval>> {
    actor.require(Right::View)?;
    let mut found = Entity::find().filter(Column::Id.is_in(ids.iter().copied())).all(db).await?;
    found.retain(|approval| actor.sees(approval.workspace_id));
    Ok(found)
}

pub(crate) async fn task_of(db: &Db, id: ApprovalId) -> Result<Option<TaskId>> {
    Ok(Entity::find_by_id(id).one(db).await?.map(|approval| approval.task_id))
}

/// A task has one at most.
pub async fn pending_for(db: &Db, tasks: &[TaskId]) -> Result<Vec<Approval>> {
    Ok(with(ApprovalStatus::Pending).filter(Column::TaskId.is_in(tasks.iter().copied())).all(db).await?)
}

/// The newest of each. A receipt has a second only if the first was not for a merge, and the pipeline has changed.
pub async fn for_receipts(db: &Db, receipts: &[ReceiptId]) -> Result<Vec<Approval>> {
    let asked = Entity::find().filter(Column::ReceiptId.is_in(receipts.iter().copied()));
    let mut asked = asked.order_by_desc(Column::ReceiptId).order_by_desc(Column::Id).all(db).await?;
    asked.dedup_by_key(|approval| approval.receipt_id);
    Ok(asked)
}

/// Those that wait for a person whom their workspace does not have.
pub(crate) async fn undecidable(db: &Db, actor: &Actor) -> Result<Vec<Approval>> {
    let waiting = with(ApprovalStatus::Pending).filter(Column::Undecidable.eq(true)).order_by_desc(Column::Id);
    Ok(actor.reach().limit(waiting, Column::WorkspaceId).all(db).await?)
}

/// Whether a person has ever turned down one of the task's commits.
pub(crate) async fn was_rejected(db: &Db, task: TaskId) -> Result<bool> {
    let rejected = with(ApprovalStatus::Rejected).filter(Column::TaskId.eq(task));
    Ok(rejected.filter(Column::Kind.eq(ApprovalKind::Merge)).one(db).await?.is_some())
}

impl ApprovalFilter {
    /// In any workspace.
    fn select(self, actor: &Actor) -> Result<Select<Entity>> {
        actor.require(Right::View)?;
        let approvals =
            if self.mine { with(ApprovalStatus::Pending).filter(deciders::open_to(actor)) } else { Entity::find() };
        Ok(approvals
            .apply_if(self.status, |approvals, status| approvals.filter(Column::Status.eq(status)))
            .apply_if(self.decided.then(|| Column::Status.ne(ApprovalStatus::Pending)), QueryFilter::filter))
    }
}

fn with(status: ApprovalStatus) -> Select<Entity> {
    Entity::find().filter(Column::Status.eq(status))
}
