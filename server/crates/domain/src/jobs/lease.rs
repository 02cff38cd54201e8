//! A worker's hold on a job, from the claim to the outcome.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use chrono::{DateTime, Utc};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::ExprTrait as _;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::record::{ActiveModel, Column, Entity, Model};
use super::{Job, Lane, Outcome, Setback};
use crate::{Db, Error, Result, Store, Tx};

/// How long a job stays with a worker that has gone silent.
pub(super) const LEASE: Duration = Duration::from_secs(20);
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);
/// A service that asks for a longer wait is asked again after this one.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);

/// A handler's right to write. Once its job is cancelled or has passed on, every write is refused.
#[derive(Clone)]
pub struct Lease {
    store: Store,
    job: i64,
    holder: i64,
    wakes_seen: i32,
    advanced: Arc<AtomicBool>,
}

impl Lease {
    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn db(&self) -> &Db {
        self.store.db()
    }

    /// [`Store::write`], if the job is still held.
    pub async fn write<T, F>(&self, operation: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let (job, holder) = (self.job, self.holder);
        let fenced = async move |tx: Tx| {
            held(&tx, job, holder).await?.ok_or(Error::LeaseLost)?;
            operation(tx).await
        };
        self.store.write(fenced).await
    }

    pub async fn is_held(&self) -> Result<bool> {
        Ok(held(self.db(), self.job, self.holder).await?.is_some())
    }

    /// Says that the job got somewhere, so earlier failures stop counting towards giving it up.
    pub fn advanced(&self) {
        self.advanced.store(true, Ordering::Relaxed);
    }

    pub(super) fn new(store: Store, job: &Model, holder: i64) -> Self {
        Self { store, job: job.id, holder, wakes_seen: job.wakes, advanced: Arc::default() }
    }

    /// Lets go of the job, if it is still held.
    pub(super) async fn settle<J: Job>(self, tx: Tx, job: J, result: Result<Outcome, Setback>) -> Result<()> {
        let Some(row) = held(&tx, self.job, self.holder).await? else { return Ok(()) };
        let woken = row.wakes != self.wakes_seen;
        let failures = if self.advanced.load(Ordering::Relaxed) { 1 } else { row.failures + 1 };
        let now = Utc::now();
        match result {
            Ok(Outcome::Done | Outcome::Park) if woken => release(&tx, row.id, Some(now), 0).await,
            Ok(Outcome::Done) => remove(&tx, row.id).await,
            Ok(Outcome::Park) => release(&tx, row.id, None, 0).await,
            Ok(Outcome::Snooze(wait)) => release(&tx, row.id, Some(now + wait), 0).await,
            Err(setback) if failures >= J::MAX_FAILURES => {
                remove(&tx, row.id).await?;
                job.give_up(&tx, &setback.cause).await
            }
            Err(setback) => {
                let asked = setback.retry_after.unwrap_or_default().min(LONGEST_RETRY_AFTER);
                release(&tx, row.id, Some(now + backoff(failures).max(asked)), failures).await?;
                job.note_setback(&tx, &setback.cause).await
            }
        }
    }
}

pub(super) struct Claim {
    pub jobs: Vec<Model>,
    /// When to look again, if nothing is enqueued or ends before.
    pub next_due: Option<DateTime<Utc>>,
}

/// Takes as many due jobs from each lane as the worker has room for.
pub(super) async fn claim(tx: &Tx, holder: i64, rooms: [(Lane, usize); 3]) -> Result<Claim> {
    let now = Utc::now();
    let mut claim = Claim { jobs: Vec::new(), next_due: None };
    // Most often one lane at most has anything, and this one query tells which.
    let earliest: Vec<(Lane, Option<DateTime<Utc>>)> = not_held_by(holder)
        .select_only()
        .column(Column::Lane)
        .expr(Column::DueAt.min())
        .filter(Column::Lane.is_in(rooms.iter().filter(|(_, room)| *room > 0).map(|(lane, _)| *lane)))
        .group_by(Column::Lane)
        .into_tuple()
        .all(tx.db())
        .await?;
    for (lane, room) in rooms {
        let Some(mut due_at) = earliest.iter().find(|(its, _)| *its == lane).map(|(_, due_at)| *due_at) else {
            continue;
        };
        if due_at.is_some_and(|due_at| due_at <= now) {
            let in_lane = not_held_by(holder).filter(Column::Lane.eq(lane));
            let due =
                in_lane.clone().filter(Column::DueAt.lte(now)).order_by_asc(Column::Rank).order_by_asc(Column::Id);
            claim.jobs.extend(due.limit(room as u64).all(tx.db()).await?);
            let later = in_lane.filter(Column::DueAt.gt(now)).order_by_asc(Column::DueAt);
            due_at = later.one(tx.db()).await?.and_then(|job| job.due_at);
        }
        claim.next_due = claim.next_due.into_iter().chain(due_at).min();
    }
    if !claim.jobs.is_empty() {
        let taken = ActiveModel { holder: Set(Some(holder)), due_at: Set(Some(now + LEASE)), ..Default::default() };
        let ids = claim.jobs.iter().map(|job| job.id);
        Entity::update_many().set(taken).filter(Column::Id.is_in(ids)).exec(tx.db()).await?;
    }
    Ok(claim)
}

/// Extends all of a worker's leases, and says which jobs it still holds.
pub(super) async fn renew(tx: &Tx, holder: i64) -> Result<Vec<i64>> {
    let extend = Entity::update_many().col_expr(Column::DueAt, (Utc::now() + LEASE).into());
    let held = extend.filter(Column::Holder.eq(holder)).exec_with_returning(tx.db()).await?;
    Ok(held.into_iter().map(|job| job.id).collect())
}

/// Frees one worker's jobs, or everyone's.
pub(super) async fn release_all(tx: &Tx, holder: Option<i64>) -> Result<()> {
    let freed = ActiveModel { holder: Set(None), due_at: Set(Some(Utc::now())), ..Default::default() };
    let whose = holder.map_or_else(|| Column::Holder.is_not_null(), |holder| Column::Holder.eq(holder));
    Entity::update_many().set(freed).filter(whose).exec(tx.db()).await?;
    Ok(())
}

fn not_held_by(holder: i64) -> Select<Entity> {
    Entity::find().filter(Column::Holder.is_null().or(Column::Holder.ne(holder)))
}

async fn held(db: &Db, job: i64, holder: i64) -> Result<Option<Model>> {
    Ok(Entity::find_by_id(job).filter(Column::Holder.eq(holder)).one(db).await?)
}

async fn release(tx: &Tx, job: i64, due_at: Option<DateTime<Utc>>, failures: i32) -> Result<()> {
    let freed = ActiveModel { holder: Set(None), due_at: Set(due_at), failures: Set(failures), ..Default::default() };
    Entity::update_many().set(freed).filter(Column::Id.eq(job)).exec(tx.db()).await?;
    Ok(())
}

async fn remove(tx: &Tx, job: i64) -> Result<()> {
    Entity::delete_by_id(job).exec(tx.db()).await?;
    Ok(())
}

/// Up to a quarter is taken off, so that jobs which failed together do not return together.
fn backoff(failures: i32) -> Duration {
    let seconds = 2_f64.powi(failures - 1).min(LONGEST_BACKOFF.as_secs_f64());
    Duration::from_secs_f64(seconds * rand::random_range(0.75..=1.0))
}
