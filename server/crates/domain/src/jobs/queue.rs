//! Putting jobs in and taking them out, as part of an operation.

use std::collections::HashSet;

use chrono::{TimeDelta, Utc};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter};

use super::record::{ActiveModel, Column, Entity};
use super::{Change, Job, Lane};
use crate::store::Signal;
use crate::{Db, Error, Json, Result, Tx};

/// Has the job run after the commit. One that is waiting out a setback or a snooze goes on waiting.
pub async fn enqueue(tx: &Tx, job: &impl Job) -> Result<()> {
    enqueue_ranked(tx, job, 0).await
}

/// Like [`enqueue`]. Within a lane, lower ranks go first.
pub(crate) async fn enqueue_ranked(tx: &Tx, job: &impl Job, rank: i32) -> Result<()> {
    insert(tx, job, rank, TimeDelta::zero()).await
}

/// Like [`enqueue`], for later. One that is already there keeps its time.
pub(crate) async fn enqueue_after(tx: &Tx, job: &impl Job, wait: TimeDelta) -> Result<()> {
    insert(tx, job, 0, wait).await
}

async fn insert<J: Job>(tx: &Tx, job: &J, rank: i32, wait: TimeDelta) -> Result<()> {
    let row = ActiveModel {
        kind: Set(J::KIND.into()),
        payload: Set(Json(job).text()),
        lane: Set(job.lane()),
        rank: Set(rank),
        due_at: Set(Some(Utc::now() + wait)),
        claims: Set(0),
        wakes: Set(0),
        failures: Set(0),
        ..Default::default()
    };
    let wake = OnConflict::columns([Column::Kind, Column::Payload]).values(woken()).to_owned();
    Entity::insert(row).on_conflict(wake).exec_without_returning(tx.db()).await?;
    tx.signal(Signal::JobDue);
    Ok(())
}

pub(crate) async fn rerank(tx: &Tx, job: &impl Job, rank: i32) -> Result<()> {
    Entity::update_many().col_expr(Column::Rank, rank.into()).filter(is(job)).exec(tx.db()).await?;
    Ok(())
}

/// Like [`enqueue`], but only if the job exists.
pub(crate) async fn wake(tx: &Tx, job: &impl Job) -> Result<()> {
    let wake =
        woken().into_iter().fold(Entity::update_many(), |update, (column, value)| update.col_expr(column, value));
    wake.filter(is(job)).exec(tx.db()).await?;
    tx.signal(Signal::JobDue);
    Ok(())
}

/// Wakes the jobs that are parked for it. Running ones hear of it too, since they may have read how things were before.
pub(crate) async fn announce(tx: &Tx, change: Change) -> Result<()> {
    let mut parked = Condition::any().add(Column::Awaits.eq(change));
    if change == Change::Settings {
        // Another model may work where the last one was down.
        parked =
            parked.add(Column::Failures.gt(0).and(Column::Holder.is_null()).and(Column::Lane.is_in(Lane::OF_AGENTS)));
    }
    let due = ActiveModel { awaits: Set(None), due_at: Set(Some(Utc::now())), ..Default::default() };
    Entity::update_many().set(due).filter(parked).exec(tx.db()).await?;
    let running = Entity::update_many().filter(Column::Holder.is_not_null());
    running.col_expr(Column::Wakes, Expr::col(Column::Wakes).add(1)).exec(tx.db()).await?;
    tx.signal(Signal::JobDue);
    Ok(())
}

/// Stops the handlers of those that are running, and has them start again.
pub(crate) async fn recall<J: Job>(tx: &Tx, jobs: &[J]) -> Result<()> {
    let payloads = jobs.iter().map(|job| Json(job).text());
    recall_where(tx, Column::Kind.eq(J::KIND).and(Column::Payload.is_in(payloads))).await
}

/// [`recall`], for every job in which an agent works.
pub(crate) async fn recall_agents(tx: &Tx) -> Result<()> {
    recall_where(tx, Column::Lane.is_in(Lane::OF_AGENTS)).await
}

/// The id and claim of each job that is being run.
pub(crate) async fn live_claims(db: &Db) -> Result<HashSet<(i64, i32)>> {
    let held = Entity::find().filter(Column::Holder.is_not_null()).all(db).await?;
    Ok(held.into_iter().map(|job| (job.id, job.claims)).collect())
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
    Ok(Entity::find().filter(is(job)).one(db).await?.is_some_and(|job| job.awaits.is_none()))
}

/// Those of its kind that a worker is on.
pub(crate) async fn running<J: Job>(db: &Db) -> Result<Vec<J>> {
    let held = Entity::find().filter(Column::Holder.is_not_null()).filter(Column::Kind.eq(J::KIND)).all(db).await?;
    held.iter().map(|job| serde_json::from_str(&job.payload).map_err(Error::internal)).collect()
}

fn is<J: Job>(job: &J) -> Condition {
    Condition::all().add(Column::Kind.eq(J::KIND)).add(Column::Payload.eq(Json(job).text()))
}

fn woken() -> [(Column, Expr); 3] {
    let stored = |column| Expr::col((Entity, column));
    [
        (Column::Wakes, stored(Column::Wakes).add(1)),
        (Column::DueAt, Expr::case(stored(Column::Awaits).is_null(), stored(Column::DueAt)).finally(Utc::now()).into()),
        (Column::Awaits, Expr::null()),
    ]
}

async fn recall_where(tx: &Tx, which: Expr) -> Result<()> {
    let freed = ActiveModel { holder: Set(None), due_at: Set(Some(Utc::now())), ..Default::default() };
    Entity::update_many().set(freed).filter(Column::Holder.is_not_null()).filter(which).exec(tx.db()).await?;
    tx.signal(Signal::JobCancelled);
    Ok(())
}
