use muster_domain::tasks::{self, Priority, Status, Task, TaskChanges, TaskFilter};
use muster_domain::workspaces::{self, WorkspaceChanges};
use muster_domain::{Error, Result, TaskId, pipeline};
use strum::VariantArray;

use crate::fixture::{Fixture, Repositories, for_coder, titled, write_with};

impl Fixture {
    async fn drag(&self, id: TaskId, from: Option<Status>, to: Status) -> Result<Task> {
        let owner = &self.owner;
        write_with!(self.store, [owner], |tx| tasks::drag(tx, owner, id, (from, to), None))
    }

    async fn task_that_is(&self, status: Status) -> TaskId {
        if status == Status::Review {
            return self.approval().await.task_id;
        }
        let id = self.create(if status == Status::Pending { titled("Work") } else { for_coder("Work") }).await;
        match status {
            Status::InProgress => drop(write_with!(self.store, [], |tx| pipeline::take_up(tx, id)).unwrap()),
            Status::Blocked | Status::Cancelled => drop(self.drag(id, None, status).await.unwrap()),
            Status::Completed => drop(self.conclude(id, "Done.").await),
            _ => {}
        }
        id
    }
}

#[tokio::test]
async fn exactly_the_offered_moves_work_and_any_other_gives_a_reason_and_changes_nothing() {
    let fixture = Fixture::new().await;
    for &from in Status::VARIANTS.iter().filter(|&&from| from != Status::Failed) {
        for &to in Status::VARIANTS.iter().filter(|&&to| to != from) {
            let before = fixture.task(fixture.task_that_is(from).await).await;
            let offered = tasks::moves(&fixture.owner, &before).contains(&to);
            match fixture.drag(before.id, Some(from), to).await {
                // A task that is to be worked on is queued first.
                Ok(moved) => assert!(
                    offered && (moved.status == to || (moved.status, to) == (Status::Assigned, Status::InProgress)),
                    "{from} to {to}"
                ),
                Err(Error::Conflict(why)) => {
                    assert!(!offered && why.contains(&format!("#{}", before.id)), "{from} to {to}: {why}");
                    assert_eq!(fixture.task(before.id).await, before);
                }
                Err(other) => panic!("{from} to {to}: {other}"),
            }
            assert!(!(offered && to == Status::Completed));
        }
    }
}

#[tokio::test]
async fn a_card_that_has_moved_on_is_left_alone() {
    let fixture = Fixture::new().await;
    let id = fixture.task_that_is(Status::Review).await;
    assert!(matches!(fixture.drag(id, Some(Status::InProgress), Status::Cancelled).await, Err(Error::Conflict(_))));
}

#[tokio::test]
async fn counts_are_true_under_a_filter_and_by_day() {
    let fixture = Fixture::new().await;
    let (db, owner) = (fixture.db(), &fixture.owner);
    for status in [Status::Pending, Status::Assigned, Status::Assigned, Status::Cancelled, Status::Completed] {
        fixture.task_that_is(status).await;
    }
    for status in [Status::Assigned, Status::Cancelled] {
        fixture.drag(TaskId(4), None, status).await.unwrap();
    }
    fixture.edit(owner, TaskId(2), TaskChanges { priority: Some(Priority::High), ..Default::default() }).await.unwrap();

    let filter = TaskFilter { priority: Some(Priority::Medium), ..Default::default() };
    let counts: Vec<_> =
        tasks::count_by_status(db, owner, &filter).await.unwrap().into_iter().map(|(_, count)| count).collect();
    assert_eq!(counts, [1, 1, 0, 0, 0, 1, 0, 1]);
    let days = tasks::throughput(db, owner, None).await.unwrap();
    let sums = days.iter().fold([0; 3], |[a, b, c], day| [a + day.created, b + day.completed, c + day.dropped]);
    assert_eq!((days.len(), sums), (30, [5, 1, 1]));
    let coder = fixture.task(TaskId(2)).await.agent_id.unwrap();
    assert_eq!(tasks::workloads(db, owner, &[coder]).await.unwrap(), [(coder, Status::Assigned, 2)]);
}

#[tokio::test]
async fn the_second_of_two_edits_from_one_revision_is_a_conflict() {
    let fixture = Fixture::new().await;
    let task = fixture.task(fixture.create(for_coder("Work")).await).await;
    let retitle = async |title: &str| {
        let changes = TaskChanges {
            title: Some(title.into()),
            revision: Some(task.revision().to_string()),
            ..Default::default()
        };
        fixture.edit(&fixture.owner, task.id, changes).await
    };
    // The work moving on is no edit.
    write_with!(fixture.store, [], |tx| pipeline::take_up(tx, task.id)).unwrap();
    assert!(retitle("First").await.unwrap().feedback.unwrap().ends_with("The task's title is now: First"));
    assert!(matches!(retitle("Second").await, Err(Error::Conflict(_))));

    let rename = async |name: &str| {
        let changes = WorkspaceChanges {
            name: Some(name.into()),
            revision: Some(fixture.shop.revision().to_string()),
            ..Default::default()
        };
        workspaces::update(&fixture.store, &Repositories, &fixture.owner, fixture.shop.id, changes).await
    };
    let (first, second) = tokio::join!(rename("First"), rename("Second"));
    assert!(matches!([first, second], [Ok(_), Err(Error::Conflict(_))] | [Err(Error::Conflict(_)), Ok(_)]));
}
