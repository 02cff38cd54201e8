use muster_domain::jobs::Outcome;
use muster_domain::pipeline;
use muster_domain::tasks::claims::{self, ReleaseFiles};
use muster_domain::tasks::{self, NewTask, Priority, Status, Task, TaskChanges};
use muster_domain::{Result, TaskId};

use crate::fixture::{Fixture, for_coder, write_with};

impl Fixture {
    async fn owning(&self, path: &str) -> TaskId {
        self.create(NewTask { files: vec![path.into()], ..for_coder("Work") }).await
    }

    pub(crate) async fn update(&self, id: TaskId, changes: TaskChanges) -> Result<Task> {
        let owner = &self.owner;
        write_with!(self.store, [owner], |tx| tasks::update(tx, owner, id, changes))
    }

    pub(crate) async fn reason(&self, id: TaskId) -> String {
        self.task(id).await.status_reason.unwrap_or_default()
    }
}

#[tokio::test]
async fn a_task_waits_while_another_owns_its_files_and_says_for_whom() {
    let fixture = Fixture::new().await;
    let first = fixture.owning("src/cart").await;
    let (beside, inside) = (fixture.owning("src/cartoon.rs").await, fixture.owning(r".\src\cart\total.rs").await);
    let globbed = fixture.owning("**/*.rs").await;
    assert_eq!(fixture.task(beside).await.status, Status::Assigned);
    assert_eq!(fixture.reason(inside).await, "Waiting for #1, which has claimed src/cart.");
    fixture.cancel(first).await.unwrap();
    assert_eq!(fixture.task(inside).await.status, Status::Assigned);
    fixture.cancel(inside).await.unwrap();
    assert_eq!(fixture.reason(globbed).await, "Waiting for #2, which has claimed src/cartoon.rs.");
}

#[tokio::test]
async fn the_end_of_a_task_touches_only_the_next_in_line() {
    let fixture = Fixture::new().await;
    let mut line = Vec::new();
    for _ in 0..80 {
        line.push(fixture.owning("app.txt").await);
    }
    let before = tasks::by_ids(fixture.db(), &line[2..]).await.unwrap();
    fixture.conclude(line[0], "Done.").await;
    assert_eq!(fixture.task(line[1]).await.status, Status::Assigned);
    assert_eq!(tasks::by_ids(fixture.db(), &line[2..]).await.unwrap(), before);

    fixture.cancel(line[2]).await.unwrap();
    assert_eq!(fixture.reason(line[3]).await, "Waiting for #2, which has claimed app.txt.");
}

#[tokio::test]
async fn an_urgent_task_goes_to_the_front_of_the_line() {
    let fixture = Fixture::new().await;
    let (holder, patient, urgent) = (fixture.owning("a").await, fixture.owning("a").await, fixture.owning("a").await);
    fixture.update(urgent, TaskChanges { priority: Some(Priority::Urgent), ..Default::default() }).await.unwrap();
    fixture.conclude(holder, "Done.").await;
    assert_eq!(
        (fixture.task(urgent).await.status, fixture.reason(patient).await),
        (Status::Assigned, "Waiting for #3, which has claimed a.".into())
    );
}

#[tokio::test]
async fn an_overlapping_claim_fails_at_once_and_names_the_holder() {
    let fixture = Fixture::new().await;
    let (holder, other) = (fixture.owning("src/**").await, fixture.owning("docs").await);
    let wanted = vec!["notes.txt".to_owned(), "src/cart.rs".into()];
    let refusal =
        fixture.update(other, TaskChanges { files: Some(wanted.clone()), ..Default::default() }).await.unwrap_err();
    assert_eq!(refusal.to_string(), "src/cart.rs is held by #1, which claims src/**.");
    assert_eq!(claims::holders(fixture.db(), &[other]).await.unwrap(), [other], "it keeps what it had");

    let clashes = claims::clashes(fixture.db(), &fixture.owner, fixture.shop.id, &wanted, None).await.unwrap();
    assert_eq!(
        clashes.iter().map(|clash| (clash.wanted.as_str(), clash.holder)).collect::<Vec<_>>(),
        [("src/cart.rs", holder)]
    );
}

#[tokio::test]
async fn a_task_may_always_finish_a_file_that_it_has_submitted() {
    let fixture = Fixture::new().await;
    let writer = fixture.create(for_coder("Work")).await;
    fixture.submit(writer, "Done.").await.unwrap();
    fixture.owning("src").await;
    let written = ["src/cart_total.rs", "src/other.rs", "srcs.txt"].map(String::from);
    let refused = claims::trespasses(fixture.db(), &fixture.task(writer).await, &written).await.unwrap();
    assert_eq!(refused.iter().map(|clash| clash.wanted.as_str()).collect::<Vec<_>>(), ["src/other.rs"]);
}

#[tokio::test]
async fn a_task_that_stays_blocked_gives_up_its_files_and_waits_its_turn_when_it_is_retried() {
    let fixture = Fixture::new().await;
    let (blocked, next) = (fixture.owning("app.txt").await, fixture.owning("app.txt").await);
    fixture.execute("UPDATE tasks SET work_commit = 'kept' WHERE id = 1").await;
    fixture.store.write(async move |tx| pipeline::block(&tx, blocked, "No.".into()).await).await.unwrap();
    assert_eq!(fixture.jobs().await, ["release_files"]);
    let release = async || fixture.store.write(async move |tx| ReleaseFiles(blocked).run(&tx).await).await.unwrap();
    assert!(matches!(release().await, Outcome::Snooze(left) if left > claims::BLOCKED_GRACE / 2));
    assert_eq!(fixture.task(next).await.status, Status::Pending);

    fixture.execute("UPDATE tasks SET updated_at = '2020-01-01 00:00:00+00:00' WHERE id = 1").await;
    assert_eq!((release().await, fixture.task(next).await.status), (Outcome::Done, Status::Assigned));
    let retried = fixture.retry(blocked, "").await.unwrap();
    assert_eq!((retried.status, retried.work_commit.as_deref()), (Status::Pending, Some("kept")));
    fixture.conclude(next, "Done.").await;
    assert_eq!(fixture.task(blocked).await.status, Status::Assigned);
}

#[tokio::test]
async fn urgent_tasks_stand_behind_each_other_too() {
    let fixture = Fixture::new().await;
    let urgent = async || {
        fixture.create(NewTask { priority: Priority::Urgent, files: vec!["a".into()], ..for_coder("Now") }).await
    };
    let (_holder, _patient, first, second) =
        (fixture.owning("a").await, fixture.owning("a").await, urgent().await, urgent().await);
    assert!(
        fixture.reason(first).await.starts_with("Waiting for #1,")
            && fixture.reason(second).await.starts_with("Waiting for #3,")
    );
}
