//! Runs jobs as they become due. With none to run, it sleeps until one is enqueued.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures::FutureExt;
use futures::future::{BoxFuture, OptionFuture};
use sea_orm::{ConnectionTrait, DbBackend, Iterable};
use tokio::task::{self, AbortHandle, JoinSet};
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::lease::{self, LEASE};
use super::record::Model;
use super::{Job, Lane, Lease, Outcome, Setback};
use crate::{Error, Result, Store};

/// How long the steps under way get to finish when the server stops. One that takes longer is cut off, as in a crash.
pub const DRAIN: Duration = Duration::from_secs(25);
/// The pause before the worker's own writes are tried again.
const DATABASE_PAUSE: Duration = Duration::from_secs(1);
/// The other lanes than that of tasks mostly wait on other servers, so they can be wide.
const WIDE_LANE: usize = 64;

type Handler = Box<dyn Fn(&str, Lease) -> serde_json::Result<BoxFuture<'static, ()>> + Send + Sync>;

pub struct Worker {
    store: Store,
    id: i64,
    task_workers: usize,
    draining: CancellationToken,
    handlers: HashMap<&'static str, Handler>,
    tasks: JoinSet<()>,
    running: HashMap<task::Id, Running>,
}

struct Running {
    job: i64,
    lane: Lane,
    handle: AbortHandle,
}

impl Worker {
    /// `task_workers` is how many tasks are worked on at once.
    pub fn new(store: Store, task_workers: usize) -> Self {
        let (draining, handlers, tasks, running) = Default::default();
        Self { store, id: rand::random(), task_workers, draining, handlers, tasks, running }
    }

    /// The handler's future is dropped when its job is cancelled or the worker stops.
    pub fn handle<J: Job, F>(mut self, handler: impl Fn(J, Lease) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Outcome, Setback>> + Send + 'static,
    {
        let handler = Arc::new(handler);
        let start = move |payload: &str, lease: Lease| {
            let (job, handler): (J, _) = (serde_json::from_str(payload)?, handler.clone());
            Ok(async move {
                let run = AssertUnwindSafe(async { handler(job.clone(), lease.clone()).await }).catch_unwind().await;
                let result =
                    run.unwrap_or_else(|_| Err(Setback::new("Muster hit a fault of its own. Its log has more.")));
                settle(job, lease, result).await;
            }
            .boxed())
        };
        self.handlers.insert(J::KIND, Box::new(start));
        self
    }

    /// Works until `stop`. Then it lets the steps under way finish, and hands back the jobs that it holds.
    pub async fn run(mut self, stop: CancellationToken) -> Result<()> {
        let store = self.store.clone();
        // The data folder is locked, so on SQLite any holder is a process that has ended.
        if store.db().get_database_backend() == DbBackend::Sqlite {
            store.write(async |tx| lease::release_all(&tx, None).await).await?;
        }
        let mut heartbeat = interval(LEASE / 4);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let next_due = self.start_due_jobs().await.unwrap_or_else(|error| {
                tracing::error!(%error, "jobs could not be claimed");
                Some(Utc::now() + DATABASE_PAUSE)
            });
            let wait = next_due.map(|due| sleep((due - Utc::now()).to_std().unwrap_or_default()));
            if self.running.is_empty() {
                heartbeat.reset();
            }
            tokio::select! {
                () = stop.cancelled() => break,
                () = store.signals().job_due.notified() => {}
                Some(()) = OptionFuture::from(wait) => {}
                Some(ended) = self.tasks.join_next_with_id() => self.forget(ended),
                () = store.signals().job_cancelled.notified() => self.renew_leases().await,
                _ = heartbeat.tick(), if !self.running.is_empty() => self.renew_leases().await,
            }
            while let Some(ended) = self.tasks.try_join_next_with_id() {
                self.forget(ended);
            }
        }
        self.draining.cancel();
        let drain = async {
            while !self.running.is_empty() {
                tokio::select! {
                    Some(ended) = self.tasks.join_next_with_id() => self.forget(ended),
                    _ = heartbeat.tick() => self.renew_leases().await,
                }
            }
        };
        if timeout(DRAIN, drain).await.is_err() {
            tracing::warn!(count = self.running.len(), "steps are cut off, and go on at the next start");
        }
        self.tasks.shutdown().await;
        let id = self.id;
        store.write(async move |tx| lease::release_all(&tx, Some(id)).await).await
    }

    /// Returns when the next one will be due.
    async fn start_due_jobs(&mut self) -> Result<Option<DateTime<Utc>>> {
        let rooms = Lane::iter().map(|lane| {
            let width = if lane == Lane::Tasks { self.task_workers } else { WIDE_LANE };
            (lane, width.saturating_sub(self.running.values().filter(|running| running.lane == lane).count()))
        });
        let (id, rooms) = (self.id, rooms.collect());
        let claim = self.store.write(async move |tx| lease::claim(&tx, id, rooms).await).await?;
        for job in claim.jobs {
            self.start(&job);
        }
        Ok(claim.next_due)
    }

    fn start(&mut self, job: &Model) {
        // It may have been recalled, or its lease have lapsed, before its last handler here was stopped.
        self.running.values().filter(|run| run.job == job.id).for_each(|run| run.handle.abort());
        let lease = Lease::new(self.store.clone(), job, self.draining.clone());
        let run = match self.handlers.get(job.kind.as_str()).map(|handler| handler(&job.payload, lease)) {
            Some(Ok(run)) => run,
            // It stays held, and is there for a build that knows it.
            _ => return tracing::error!(job.kind, job.payload, "no handler can run this job"),
        };
        let handle = self.tasks.spawn(run);
        self.running.insert(handle.id(), Running { job: job.id, lane: job.lane, handle });
    }

    fn forget(&mut self, ended: Result<(task::Id, ()), task::JoinError>) {
        self.running.remove(&ended.map_or_else(|stopped| stopped.id(), |(id, ())| id));
    }

    /// Also stops the handlers of jobs that are no longer held.
    async fn renew_leases(&mut self) {
        let id = self.id;
        match self.store.write(async move |tx| lease::renew(&tx, id).await).await {
            Ok(held) => self.running.values().filter(|run| !held.contains(&run.job)).for_each(|run| run.handle.abort()),
            Err(error) => tracing::error!(%error, "leases could not be renewed"),
        }
    }
}

async fn settle<J: Job>(job: J, lease: Lease, result: Result<Outcome, Setback>) {
    if let Err(setback) = &result {
        tracing::warn!(job = J::KIND, cause = setback.cause, "a job failed");
    }
    loop {
        let (held, job, result) = (lease.clone(), job.clone(), result.clone());
        let settled: Result<(), Error> = lease.store().write(|tx| held.settle(tx, job, result)).await;
        let Err(error) = settled else { return };
        tracing::error!(job = J::KIND, %error, "a job's outcome could not be stored");
        sleep(DATABASE_PAUSE).await;
    }
}
