use muster_domain::TaskId;
use muster_domain::tasks::{NewTask, Status, TaskChanges};

use crate::fixture::{Fixture, for_coder, titled};

fn after(ids: &[TaskId]) -> TaskChanges {
    TaskChanges { depends_on: Some(ids.into()), ..TaskChanges::default() }
}

fn under(parent: TaskId) -> NewTask {
    NewTask { parent: Some(parent), ..for_coder("Part") }
}

#[tokio::test]
async fn a_task_waits_for_those_it_depends_on() {
    let fixture = Fixture::new().await;
    let (first, second) = (fixture.create(for_coder("First")).await, fixture.create(for_coder("Second")).await);
    let after_first = fixture.create(NewTask { depends_on: vec![first], ..for_coder("Third") }).await;
    let after_both = fixture.create(NewTask { depends_on: vec![second, first], ..for_coder("Fourth") }).await;
    assert_eq!(fixture.reason(after_both).await, "Waiting for #1.");

    fixture.conclude(first, "Done.").await;
    assert_eq!(fixture.task(after_first).await.status, Status::Assigned);
    assert_eq!(fixture.reason(after_both).await, "Waiting for #2.");

    fixture.cancel(second).await.unwrap();
    assert_eq!(fixture.task(after_both).await.status, Status::Blocked);
}

#[tokio::test]
async fn a_retry_drops_only_the_dependency_that_was_cancelled() {
    let fixture = Fixture::new().await;
    let (lost, unfinished) = (fixture.create(titled("Lost")).await, fixture.create(titled("Later")).await);
    let id = fixture.create(NewTask { depends_on: vec![lost, unfinished], ..for_coder("Work") }).await;
    fixture.cancel(lost).await.unwrap();
    let retried = fixture.retry(id, "").await.unwrap();
    assert_eq!((retried.status, retried.status_reason.unwrap().as_str()), (Status::Pending, "Waiting for #2."));
    assert_eq!(fixture.update(id, after(&[])).await.unwrap().status, Status::Assigned);
}

#[tokio::test]
async fn a_cycle_is_refused_and_spelled_out() {
    let fixture = Fixture::new().await;
    let one = fixture.create(titled("One")).await;
    let two = fixture.create(NewTask { depends_on: vec![one], ..titled("Two") }).await;
    let three = fixture.create(NewTask { depends_on: vec![two], ..titled("Three") }).await;
    let refusal = fixture.update(one, after(&[three])).await.unwrap_err().to_string();
    assert!(refusal.ends_with("#1 waits for #3 waits for #2 waits for #1."), "{refusal}");
    assert!(fixture.update(one, after(&[one])).await.unwrap_err().to_string().ends_with("#1 waits for #1."));

    let waiting_for_its_parent = NewTask { depends_on: vec![three], ..under(two) };
    assert!(fixture.create_as(&fixture.owner, waiting_for_its_parent).await.unwrap_err().to_string().contains("cycle"));
}

#[tokio::test]
async fn a_parent_is_complete_when_its_subtasks_are() {
    let fixture = Fixture::new().await;
    let parent = fixture.create(titled("Whole")).await;
    let (one, two) = (fixture.create(under(parent)).await, fixture.create(under(parent)).await);
    fixture.conclude(one, "Done.").await;
    assert_eq!(fixture.reason(parent).await, "Waiting for its subtask #3.");
    fixture.conclude(two, "Done.").await;
    assert_eq!(fixture.task(parent).await.status, Status::Completed);
    assert_eq!(fixture.reason(parent).await, "Its 2 subtasks are complete. It had nothing of its own to merge.");
}

#[tokio::test]
async fn cancelling_a_parent_cancels_all_beneath_it_and_starts_none_of_them() {
    let fixture = Fixture::new().await;
    let parent = fixture.create(titled("Whole")).await;
    let holder = fixture.create(NewTask { files: vec!["a".into()], ..under(parent) }).await;
    let next = fixture.create(NewTask { files: vec!["a".into()], ..under(parent) }).await;
    let nested = fixture.create(NewTask { depends_on: vec![holder], ..under(next) }).await;
    fixture.cancel(parent).await.unwrap();
    for id in [parent, holder, next, nested] {
        assert_eq!(fixture.task(id).await.status, Status::Cancelled);
    }
    assert!(fixture.jobs().await.is_empty());
    assert!(fixture.texts("SELECT kind FROM events WHERE kind IN ('task.blocked', 'task.ready')").await.is_empty());

    fixture.retry(parent, "").await.unwrap();
    assert_eq!(fixture.task(holder).await.status, Status::Assigned);
    assert_eq!(
        (fixture.reason(parent).await, fixture.reason(nested).await),
        ("Waiting for its subtask #2.".into(), "Waiting for #2.".into())
    );
}

#[tokio::test]
async fn a_task_that_gets_a_subtask_leaves_the_line_for_its_files() {
    let fixture = Fixture::new().await;
    let owning = || NewTask { files: vec!["a".into()], ..for_coder("Work") };
    let (holder, parent) = (fixture.create(owning()).await, fixture.create(owning()).await);
    let part = fixture.create(NewTask { parent: Some(parent), ..owning() }).await;
    fixture.conclude(holder, "Done.").await;
    assert_eq!(fixture.task(part).await.status, Status::Assigned);
}

#[tokio::test]
async fn subtasks_nest_only_so_deep() {
    let fixture = Fixture::new().await;
    let mut parent = fixture.create(titled("Whole")).await;
    for _ in 0..3 {
        parent = fixture.create(under(parent)).await;
    }
    assert_eq!(
        fixture.create_as(&fixture.owner, under(parent)).await.unwrap_err().to_string(),
        "Subtasks nest at most 3 deep."
    );
}

#[tokio::test]
async fn a_long_chain_of_parents_completes_at_once() {
    let fixture = Fixture::new().await;
    let first = fixture.create(for_coder("First")).await;
    let mut last = first;
    for _ in 0..60 {
        last = fixture.create(NewTask { depends_on: vec![last], ..titled("Whole") }).await;
        fixture.conclude(fixture.create(under(last)).await, "Done.").await;
    }
    fixture.conclude(first, "Done.").await;
    assert_eq!(fixture.task(last).await.status, Status::Completed);
}

#[tokio::test]
async fn a_task_is_no_longer_blocked_once_its_dependency_is_brought_back() {
    let fixture = Fixture::new().await;
    let first = fixture.create(for_coder("First")).await;
    let second = fixture.create(NewTask { depends_on: vec![first], ..for_coder("Second") }).await;
    fixture.cancel(first).await.unwrap();
    fixture.retry(first, "").await.unwrap();
    assert_eq!(fixture.reason(second).await, "Waiting for #1.");
}

#[tokio::test]
async fn the_owner_of_a_feature_branch_waits_for_all_that_lands_there_or_that_is_refused() {
    let fixture = Fixture::new().await;
    let owner = fixture.create(NewTask { share_branch: true, ..for_coder("Whole") }).await;
    assert!(fixture.reason(owner).await.starts_with("Waiting for subtasks"));
    let (lost, part) = (fixture.create(under(owner)).await, fixture.create(under(owner)).await);
    let beneath_a_running_part = fixture.create(under(part)).await;
    fixture.cancel(lost).await.unwrap();
    let replacement = fixture.create(under(owner)).await;
    fixture.retry(owner, "").await.unwrap();
    for id in [part, beneath_a_running_part, replacement] {
        assert!(fixture.reason(owner).await.ends_with(&format!("#{id}.")));
        fixture.conclude(id, "Done.").await;
    }
    assert_eq!(fixture.task(owner).await.status, Status::Assigned);

    let too_late = [fixture.create_as(&fixture.owner, under(owner)).await, fixture.retry(lost, "").await];
    assert!(
        too_late.iter().all(|late| late.as_ref().unwrap_err().to_string().contains("would never reach the target"))
    );
}
