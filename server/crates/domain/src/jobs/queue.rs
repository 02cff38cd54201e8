//! Putting jobs in and taking them out, as part of an operation.

use chrono::Utc;
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, ExprTrait, Func, OnConflict};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter};

use super::Job;
use super::record::{ActiveModel, Column, Entity};
use crate::store::Signal;
use crate::{Db, Json, Result, Tx};

/// Has the job run after the commit. One that is waiting out a setback or a snooze goes on waiting.
pub async fn enqueue(tx: &Tx, job: &impl Job) -> Result<()> {
    enqueue_ranked(tx, job, 0).await
}

/// Like [`enqueue`]. Within a lane, lower ranks go first.
pub(crate) async fn enqueue_ranked<J: Job>(tx: &Tx, job: &J, rank: i32) -> Result<()> {
    let row = ActiveModel {
        kind: Set(J::KIND.into()),
        payload: Set(Json(job).text()),
        lane: Set(J::LANE),
        rank: Set(rank),
        due_at: Set(Some(Utc::now())),
        wakes: Set(0),
        failures: Set(0),
        ..Default::default()
    };
    let wake = OnConflict::columns([Column::Kind, Column::Payload]).values(woken()).to_owned();
    Entity::insert(row).on_conflict(wake).exec_without_returning(tx.db()).await?;
    tx.signal(Signal::JobDue);
    Ok(())
}

/// Wakes parked jobs, and running ones too, which may be about to park for a cause that is now gone.
pub(crate) async fn unpark_all(tx: &Tx) -> Result<()> {
    let mut update = Entity::update_many().filter(Column::DueAt.is_null().or(Column::Holder.is_not_null()));
    for (column, value) in woken() {
        update = update.col_expr(column, value);
    }
    update.exec(tx.db()).await?;
    tx.signal(Signal::JobDue);
    Ok(())
}

/// Removes the job and stops its handler.
pub(crate) async fn cancel(tx: &Tx, job: &impl Job) -> Result<()> {
    tx.signal(Signal::JobCancelled);
    forget(tx, job).await
}

/// Removes the job, for a handler's last write: a crash right after it then leaves nothing to repeat.
pub(crate) async fn forget(tx: &Tx, job: &impl Job) -> Result<()> {
    Entity::delete_many().filter(is(job)).exec(tx.db()).await?;
    Ok(())
}

/// Whether it is running or will run by itself.
pub(crate) async fn is_live(db: &Db, job: &impl Job) -> Result<bool> {
    Ok(Entity::find().filter(is(job)).one(db).await?.is_some_and(|job| job.due_at.is_some()))
}

/// Whether any of its kind is running or will run by itself.
pub(crate) async fn any_live<J: Job>(db: &Db) -> Result<bool> {
    Ok(Entity::find().filter(Column::Kind.eq(J::KIND)).filter(Column::DueAt.is_not_null()).one(db).await?.is_some())
}

fn is<J: Job>(job: &J) -> Condition {
    Condition::all().add(Column::Kind.eq(J::KIND)).add(Column::Payload.eq(Json(job).text()))
}

fn woken() -> [(Column, Expr); 2] {
    [
        (Column::Wakes, Expr::col((Entity, Column::Wakes)).add(1)),
        (Column::DueAt, Func::coalesce([Expr::col((Entity, Column::DueAt)), Utc::now().into()]).into()),
    ]
}
