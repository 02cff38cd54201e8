//! A worker's hold on a job, from the claim to the outcome.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::Duration;

use chrono::{DateTime, Utc};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, ExprTrait as _};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};
use tokio_util::sync::CancellationToken;

use super::record::{ActiveModel, Column, Entity, Model};
use super::{Change, Job, Lane, Outcome, Setback};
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
    claim: i32,
    wakes_at_claim: i32,
    failures: i32,
    draining: CancellationToken,
    news: Arc<News>,
}

struct News {
    wakes: AtomicI32,
    advanced: AtomicBool,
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
        let (job, claim, news) = (self.job, self.claim, self.news.clone());
        let fenced = async move |tx: Tx| {
            news.wakes.store(wakes_if_held(&tx, job, claim).await?.ok_or(Error::LeaseLost)?, Ordering::Relaxed);
            operation(tx).await
        };
        self.store.write(fenced).await
    }

    pub async fn is_held(&self) -> Result<bool> {
        Ok(wakes_if_held(self.db(), self.job, self.claim).await?.is_some())
    }

    /// Goes up when the job is enqueued again or a change is announced. As of the last write, or the one under way.
    pub fn wakes(&self) -> i32 {
        self.news.wakes.load(Ordering::Relaxed)
    }

    /// The server is stopping. Record the step under way, begin no other, and snooze.
    pub fn is_draining(&self) -> bool {
        self.draining.is_cancelled()
    }

    /// Ends once it [is draining](Self::is_draining).
    pub async fn draining(&self) {
        self.draining.cancelled().await;
    }

    /// Says that the job got somewhere, so earlier failures stop counting towards giving it up.
    pub fn advanced(&self) {
        self.news.advanced.store(true, Ordering::Relaxed);
    }

    /// The job's id, and which of its claims this is.
    pub(crate) fn claim(&self) -> (i64, i32) {
        (self.job, self.claim)
    }

    /// `job` is as it was before the claim.
    pub(super) fn new(store: Store, job: &Model, draining: CancellationToken) -> Self {
        let news = Arc::new(News { wakes: job.wakes.into(), advanced: false.into() });
        Self {
            store,
            job: job.id,
            claim: job.claims + 1,
            wakes_at_claim: job.wakes,
            failures: job.failures,
            draining,
            news,
        }
    }

    /// Lets go of the job, if it is still held.
    pub(super) async fn settle<J: Job>(self, tx: Tx, job: J, result: Result<Outcome, Setback>) -> Result<()> {
        let Some(wakes) = wakes_if_held(&tx, self.job, self.claim).await? else { return Ok(()) };
        let failures = if self.news.advanced.load(Ordering::Relaxed) { 1 } else { self.failures + 1 };
        let release = |wait, awaits, failures| release(&tx, self.job, wait, awaits, failures);
        match result {
            Ok(Outcome::Done | Outcome::Park(..)) if wakes != self.wakes_at_claim => {
                release(Some(Duration::ZERO), None, 0).await
            }
            Ok(Outcome::Done) => remove(&tx, self.job).await,
            Ok(Outcome::Park(change, at_most)) => release(at_most, Some(change), 0).await,
            Ok(Outcome::Snooze(wait)) => release(Some(wait), None, 0).await,
            Err(setback) if failures >= J::MAX_FAILURES => {
                remove(&tx, self.job).await?;
                job.give_up(&tx, &setback.cause).await
            }
            Err(setback) => {
                let asked = setback.retry_after.unwrap_or_default().min(LONGEST_RETRY_AFTER);
                release(Some(backoff(failures).max(asked)), None, failures).await?;
                job.note_setback(&tx, &setback.cause, failures).await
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
pub(super) async fn claim(tx: &Tx, holder: i64, rooms: Vec<(Lane, usize)>) -> Result<Claim> {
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
        Entity::update_many()
            .set(taken)
            .col_expr(Column::Claims, Expr::col(Column::Claims).add(1))
            .filter(Column::Id.is_in(ids))
            .exec(tx.db())
            .await?;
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

async fn wakes_if_held(db: &Db, job: i64, claim: i32) -> Result<Option<i32>> {
    let held = Entity::find_by_id(job).filter(Column::Claims.eq(claim)).filter(Column::Holder.is_not_null());
    Ok(held.select_only().column(Column::Wakes).into_tuple().one(db).await?)
}

async fn release(tx: &Tx, job: i64, wait: Option<Duration>, awaits: Option<Change>, failures: i32) -> Result<()> {
    let due_at = Set(wait.map(|wait| Utc::now() + wait));
    let freed =
        ActiveModel { holder: Set(None), due_at, awaits: Set(awaits), failures: Set(failures), ..Default::default() };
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
