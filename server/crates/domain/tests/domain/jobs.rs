use std::time::Duration;

use muster_domain::jobs::{self, Change, Job, Lane, Lease, Outcome, Setback, Worker};
use muster_domain::pipeline::AdvanceTask;
use muster_domain::tasks::{self, NewTask, Priority, Status};
use muster_domain::{Error, Result, Store, Tx};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::fixture::{Fixture, for_coder, write_with};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Errand(u32);

impl Job for Errand {
    const KIND: &str = "errand";
    const MAX_FAILURES: i32 = 2;

    fn lane(&self) -> Lane {
        Lane::Errands
    }

    async fn give_up(&self, tx: &Tx, _: &str) -> Result<()> {
        jobs::enqueue(tx, &Errand(self.0 + 100)).await
    }
}

/// A handler that is running, and ends when the test says how.
pub(crate) struct Started<J> {
    pub(crate) job: J,
    pub(crate) lease: Lease,
    end: oneshot::Sender<Result<Outcome, Setback>>,
}

pub(crate) struct Watched<J> {
    started: mpsc::UnboundedReceiver<Started<J>>,
    _stop: DropGuard,
}

pub(crate) fn watch<J: Job>(store: &Store, task_workers: usize) -> Watched<J> {
    let (tell, started) = mpsc::unbounded_channel();
    let worker = Worker::new(store.clone(), task_workers).handle(move |job: J, lease| {
        let (end, ended) = oneshot::channel();
        drop(tell.send(Started { job, lease, end }));
        async { ended.await.expect("a test may drop this to make the handler panic") }
    });
    let stop = CancellationToken::new();
    tokio::spawn(worker.run(stop.clone()));
    Watched { started, _stop: stop.drop_guard() }
}

impl<J> Watched<J> {
    pub(crate) async fn next(&mut self) -> Started<J> {
        timeout(Duration::from_secs(30), self.started.recv()).await.expect("no job started").unwrap()
    }
}

impl<J> Started<J> {
    fn end(self, result: Result<Outcome, Setback>) {
        self.end.send(result).unwrap();
    }

    /// Also waits until the outcome is stored.
    async fn settle(self, result: Result<Outcome, Setback>) {
        let lease = self.lease.clone();
        self.end(result);
        while lease.is_held().await.unwrap() {
            tokio::task::yield_now().await;
        }
    }
}

async fn enqueue(fixture: &Fixture, number: u32) {
    fixture.store.write(async move |tx| jobs::enqueue(&tx, &Errand(number)).await).await.unwrap();
}

#[tokio::test]
async fn a_job_enqueued_while_it_runs_runs_once_more_afterwards() {
    let fixture = Fixture::new().await;
    let mut worker = watch::<Errand>(&fixture.store, 1);
    enqueue(&fixture, 1).await;
    let first = worker.next().await;
    enqueue(&fixture, 1).await;
    enqueue(&fixture, 1).await;
    enqueue(&fixture, 2).await;
    let other = worker.next().await;
    assert_eq!(other.job, Errand(2), "it must not run beside itself");
    other.settle(Ok(Outcome::Done)).await;

    first.end(Ok(Outcome::Done));
    let again = worker.next().await;
    assert_eq!(again.job, Errand(1));
    again.settle(Ok(Outcome::Done)).await;
    assert!(fixture.jobs().await.is_empty());
}

#[tokio::test]
async fn a_job_from_an_operation_that_failed_never_runs() {
    let fixture = Fixture::new().await;
    let failed = fixture.store.write(async |tx| {
        jobs::enqueue(&tx, &Errand(1)).await?;
        Err::<(), _>(Error::Conflict("No.".into()))
    });
    assert!(failed.await.is_err());
    assert!(fixture.jobs().await.is_empty());
}

#[tokio::test]
async fn a_job_that_keeps_failing_or_panicking_is_given_up() {
    let fixture = Fixture::new().await;
    let mut worker = watch::<Errand>(&fixture.store, 1);
    enqueue(&fixture, 1).await;
    worker.next().await.end(Err(Setback::new("Down.")));
    let second = worker.next().await;
    assert_eq!(second.job, Errand(1));
    drop(second);
    assert_eq!(worker.next().await.job, Errand(101));
}

#[tokio::test]
async fn a_job_that_gets_somewhere_between_failures_is_not_given_up() {
    let fixture = Fixture::new().await;
    let mut worker = watch::<Errand>(&fixture.store, 1);
    enqueue(&fixture, 1).await;
    worker.next().await.end(Err(Setback::new("Down.")));
    let second = worker.next().await;
    second.lease.advanced();
    second.end(Err(Setback::new("Down again.")));
    assert_eq!(worker.next().await.job, Errand(1));
}

#[tokio::test]
async fn waking_a_job_ends_its_parking_but_not_a_wait_that_a_service_asked_for() {
    let fixture = Fixture::new().await;
    let mut worker = watch::<Errand>(&fixture.store, 1);
    enqueue(&fixture, 1).await;
    worker
        .next()
        .await
        .settle(Err(Setback { cause: "Slow down.".into(), retry_after: Some(Duration::from_secs(600)) }))
        .await;
    enqueue(&fixture, 2).await;
    worker.next().await.settle(Ok(Outcome::Park(Change::Go, None))).await;

    enqueue(&fixture, 1).await;
    enqueue(&fixture, 2).await;
    let woken = worker.next().await;
    assert_eq!(woken.job, Errand(2));
    woken.end(Ok(Outcome::Snooze(Duration::from_millis(20))));
    assert_eq!(worker.next().await.job, Errand(2));
}

#[tokio::test]
async fn a_holder_whose_lease_has_passed_on_cannot_write() {
    let fixture = Fixture::new().await;
    let mut worker = watch::<Errand>(&fixture.store, 1);
    enqueue(&fixture, 1).await;
    let stale = worker.next().await;
    assert!(stale.lease.write(async |_| Ok(())).await.is_ok());

    fixture.execute("UPDATE jobs SET due_at = '2020-01-01T00:00:00+00:00'").await;
    let mut other = watch::<Errand>(&fixture.store, 1);
    let fresh = other.next().await;
    assert!(matches!(stale.lease.write(async |_| Ok(())).await, Err(Error::LeaseLost)));
    assert!(fresh.lease.write(async |_| Ok(())).await.is_ok());
}

#[tokio::test]
async fn urgent_tasks_get_a_worker_first() {
    let fixture = Fixture::new().await;
    let mut created = Vec::new();
    for priority in [Priority::Low, Priority::Medium, Priority::Urgent, Priority::Medium] {
        created.push(fixture.create(NewTask { priority, ..for_coder("Work") }).await);
    }
    let mut worker = watch::<AdvanceTask>(&fixture.store, 1);
    for expected in [2, 1, 3, 0] {
        let started = worker.next().await;
        assert_eq!(started.job.0, created[expected]);
        started.end(Ok(Outcome::Done));
    }
}

#[tokio::test]
async fn cancelling_a_task_stops_its_handler_and_refuses_its_writes() {
    let fixture = Fixture::new().await;
    let (id, owner) = (fixture.create(for_coder("Work")).await, &fixture.owner);
    let mut worker = watch::<AdvanceTask>(&fixture.store, 1);
    let mut started = worker.next().await;
    write_with!(fixture.store, [owner], |tx| tasks::cancel(tx, owner, id)).unwrap();
    timeout(Duration::from_secs(30), started.end.closed()).await.expect("the handler was not dropped");
    assert!(matches!(started.lease.write(async |_| Ok(())).await, Err(Error::LeaseLost)));
    assert_eq!(fixture.task(id).await.status, Status::Cancelled);
}

#[tokio::test]
async fn a_failing_task_says_why_is_raised_to_its_owner_and_is_given_up_only_hours_later() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    let mut worker = watch::<AdvanceTask>(&fixture.store, 1);
    let wake = async || fixture.store.write(async move |tx| jobs::enqueue(&tx, &AdvanceTask(id)).await).await.unwrap();
    let mut fail_after = async |failures: u32| {
        worker.next().await.settle(Ok(Outcome::Park(Change::Go, None))).await;
        fixture.execute(&format!("UPDATE jobs SET failures = {failures}")).await;
        wake().await;
        worker
            .next()
            .await
            .settle(Err(Setback { cause: "It is down.".into(), retry_after: Some(Duration::from_secs(600)) }))
            .await;
        let (task, live) = (fixture.task(id).await, fixture.jobs().await.contains(&"advance_task".into()));
        // In one write, or the worker might claim it between the two.
        let due = async move |tx: muster_domain::Tx| {
            sea_orm::ConnectionTrait::execute_unprepared(
                &*tx,
                "UPDATE jobs SET due_at = '2020-01-01T00:00:00+00:00' WHERE kind = 'advance_task'",
            )
            .await?;
            jobs::enqueue(&tx, &AdvanceTask(id)).await
        };
        fixture.store.write(due).await.unwrap();
        (task.status, task.status_reason.unwrap(), live)
    };
    assert_eq!(fail_after(0).await, (Status::Assigned, "It is down. Muster will try again.".into(), true));
    let raised = |attempts| format!("It is down. That was {attempts} attempts. Spent so far: $0.00 (0 tokens).");
    assert_eq!(fail_after(5).await, (Status::Blocked, raised(6), true));
    assert_eq!(fail_after(119).await, (Status::Blocked, raised(120), false));
}

#[tokio::test]
async fn a_live_worker_keeps_its_claim_however_long_its_job_is_silent() {
    let fixture = Fixture::new().await;
    let mut worker = watch::<Errand>(&fixture.store, 1);
    enqueue(&fixture, 1).await;
    let silent = worker.next().await;
    fixture.execute("UPDATE jobs SET due_at = '2020-01-01T00:00:00+00:00'").await;

    let renewed = async {
        while fixture.texts("SELECT kind FROM jobs WHERE due_at > '2021-01-01T00:00:00+00:00'").await.is_empty() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    timeout(Duration::from_secs(60), renewed).await.expect("the lease was not renewed");
    assert!(silent.lease.write(async |_| Ok(())).await.is_ok());
}

/// Only an agent's job calls a model, and only a row in this table becomes one, so no passing of time can cause a call.
#[tokio::test]
async fn with_twenty_agents_and_nothing_to_do_no_job_but_a_reminder_is_due_at_any_time() {
    let fixture = Fixture::new().await;
    for number in 0..20 {
        fixture.add_coder(&format!("Coder {number}")).await;
    }
    fixture.approval().await;
    fixture.conclude(fixture.create(for_coder("Ask")).await, "It is 42.").await;
    fixture.create(NewTask { role: None, ..for_coder("Later") }).await;
    assert_eq!(fixture.texts("SELECT kind FROM jobs").await, ["remind"]);
}
