use muster_domain::agents::Role;
use muster_domain::approvals::{self, ApprovalStatus};
use muster_domain::pipeline::{self, Landing, fenced};
use muster_domain::receipts::CheckOutcome::{Failed, Passed};
use muster_domain::receipts::{self, Verdict};
use muster_domain::tasks::{self, Stage, Status, Task};
use muster_domain::{Error, Result, TaskId};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::fixture::{COMMIT, Fixture, for_coder, write_with};

impl Fixture {
    pub(crate) async fn begin_publishing(&self, id: TaskId, commit: &str) -> Result<bool> {
        let landing =
            Landing { commit: commit.into(), parent: if commit == COMMIT { "base" } else { "a newer target" }.into() };
        self.store.write(async move |tx| pipeline::begin_publishing(&tx, id, landing).await).await
    }

    pub(crate) async fn record_merge(&self, id: TaskId) -> Result<Task> {
        self.store.write(async move |tx| pipeline::record_merge(&tx, id).await).await
    }

    pub(crate) async fn read_feedback(&self, id: TaskId) {
        self.store.write(async move |tx| pipeline::take_feedback(&tx, id).await).await.unwrap();
    }

    pub(crate) async fn retry(&self, id: TaskId, comment: &str) -> Result<Task> {
        let owner = &self.owner;
        write_with!(self.store, [owner, comment], |tx| tasks::retry(tx, owner, id, Some(comment)))
    }

    pub(crate) async fn cancel(&self, id: TaskId) -> Result<Task> {
        let owner = &self.owner;
        write_with!(self.store, [owner], |tx| tasks::cancel(tx, owner, id))
    }

    pub(crate) async fn conclude(&self, id: TaskId, answer: &str) -> Task {
        let answer = answer.to_owned();
        self.store.write(async move |tx| pipeline::conclude(&tx, id, answer).await).await.unwrap()
    }
}

#[tokio::test]
async fn an_approved_commit_is_complete_only_once_it_has_landed() {
    let fixture = Fixture::new().await;
    let approval = fixture.approval().await;
    let id = approval.task_id;
    assert_eq!(approval.id.0, id.0 + 1, "tasks and approvals share one sequence");
    assert_eq!(approval.summary, "Merge #1 Fix the cart into main. Checks passed. Changes src/cart_total.rs (+2 −1).");
    assert!(fixture.jobs().await.is_empty(), "waiting for a person holds no job");

    fixture.decide(&fixture.owner, approval.id, true, "").await.unwrap();
    assert_eq!((fixture.task(id).await.status, fixture.jobs().await), (Status::Review, vec!["advance_task".into()]));
    assert!(matches!(fixture.record_merge(id).await, Err(Error::Conflict(_))));
    assert!(!fixture.begin_publishing(id, "an unchecked commit").await.unwrap());

    fixture.begin_publishing(id, COMMIT).await.unwrap();
    // No worker has it, so it may be cancelled. What git then says still holds.
    fixture.cancel(id).await.unwrap();
    assert_eq!(fixture.record_merge(id).await.unwrap().status, Status::Completed);
    let receipt = receipts::current(fixture.db(), id).await.unwrap();
    assert_eq!((receipt.checks_passed, receipt.merged_commit.as_deref()), (Some(true), Some(COMMIT)));
}

#[tokio::test]
async fn without_a_check_the_approval_says_unchecked() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    fixture.execute("UPDATE workspaces SET check_command = NULL").await;
    fixture.submit(id, "Done.").await.unwrap();
    fixture.review_as(&fixture.agent(Role::Reviewer, id).await, id, Verdict::Approve).await.unwrap();
    assert!(approvals::pending_for(fixture.db(), &[id]).await.unwrap()[0].summary.contains("UNCHECKED"));
    let receipt = receipts::current(fixture.db(), id).await.unwrap();
    assert_eq!((receipt.unchecked, receipt.checks_passed), (true, None));
}

#[tokio::test]
async fn failed_checks_go_back_with_their_output_until_a_person_is_asked() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    for round in 0..6 {
        fixture.read_feedback(id).await;
        fixture.submit(id, "Done.").await.unwrap();
        let task = fixture.check(id, Failed, "expected 42\n").await.unwrap();
        assert_eq!(
            (task.stage, task.status),
            (Stage::Code, if round < 5 { Status::InProgress } else { Status::Blocked })
        );
        assert!(task.feedback.unwrap().contains("$ make test\nexpected 42"));
    }
    assert!(fixture.task(id).await.status_reason.unwrap().ends_with("The check failed: expected 42"));
    assert!(fixture.jobs().await.is_empty());

    let retried = fixture.retry(id, "Try 42.").await.unwrap();
    assert_eq!((retried.status, retried.reworks), (Status::Assigned, 0));
    assert!(retried.feedback.unwrap().ends_with("owner says:\n\nTry 42."));
}

#[tokio::test]
async fn only_another_agent_reviews() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    fixture.submit(id, "Done.").await.unwrap();
    fixture.check(id, Passed, "").await.unwrap();
    for actor in [fixture.agent(Role::Coder, id).await, fixture.owner.clone()] {
        assert!(matches!(fixture.review_as(&actor, id, Verdict::Approve).await, Err(Error::Forbidden(_))));
    }
    let task = fixture.review_as(&fixture.agent(Role::Reviewer, id).await, id, Verdict::RequestChanges).await.unwrap();
    assert_eq!((task.stage, task.feedback.unwrap().trim()), (Stage::Code, "Reviewer asks for changes:\n\nI read it."));
}

#[tokio::test]
async fn a_rejection_goes_back_with_its_comment_and_without_one_waits_for_a_person() {
    let fixture = Fixture::new().await;
    let first = fixture.approval().await;
    let id = first.task_id;
    fixture.decide(&fixture.owner, first.id, false, "Warmer, please.").await.unwrap();
    let task = fixture.task(id).await;
    assert_eq!((task.status, task.stage), (Status::Assigned, Stage::Code));
    assert!(task.feedback.unwrap().ends_with("Warmer, please."));

    fixture.read_feedback(id).await;
    let second = fixture.bring_to_approval(id).await;
    assert_ne!(second.receipt_id, first.receipt_id);
    fixture.decide(&fixture.owner, second.id, false, " ").await.unwrap();
    assert_eq!(fixture.task(id).await.status, Status::Blocked);
    assert!(fixture.jobs().await.is_empty());
}

#[tokio::test]
async fn of_many_decisions_at_once_one_stands_and_the_rest_are_told_whose() {
    let fixture = Fixture::new().await;
    let approval = fixture.approval().await;
    let decisions = (0..16).map(|_| fixture.decide(&fixture.owner, approval.id, true, ""));
    let refusals: Vec<_> = futures::future::join_all(decisions).await.into_iter().filter_map(Result::err).collect();
    assert_eq!(refusals.len(), 15);
    assert_eq!(refusals[0].to_string(), "Approval #2 was already approved by owner.");
}

#[tokio::test]
async fn cancelling_a_task_expires_its_approval() {
    let fixture = Fixture::new().await;
    let approval = fixture.approval().await;
    fixture.cancel(approval.task_id).await.unwrap();
    assert!(fixture.decide(&fixture.owner, approval.id, true, "").await.unwrap_err().to_string().contains("expired"));
}

#[tokio::test]
async fn a_task_without_changes_says_that_nothing_was_merged() {
    let fixture = Fixture::new().await;
    let answered = fixture.conclude(fixture.create(for_coder("Ask")).await, "It is 42.").await;
    assert_eq!((answered.status, answered.answer.as_deref()), (Status::Completed, Some("It is 42.")));
    assert!(answered.status_reason.unwrap().starts_with("Nothing was merged"));

    assert_eq!(fixture.conclude(fixture.create(for_coder("Mute")).await, " ").await.status, Status::Blocked);

    let undone = fixture.create(for_coder("Undone")).await;
    fixture.submit(undone, "Done.").await.unwrap();
    fixture.check(undone, Failed, "no").await.unwrap();
    fixture.read_feedback(undone).await;
    assert_eq!(fixture.conclude(undone, "All good now.").await.status, Status::Blocked);
}

/// Tries moves in random order, most of them out of turn.
#[tokio::test]
async fn no_order_of_moves_merges_what_was_not_checked_reviewed_and_approved() {
    let fixture = Fixture::new().await;
    let (mut random, mut merged) = (StdRng::seed_from_u64(2), 0);
    for _ in 0..12 {
        let id = fixture.create(for_coder("Work")).await;
        let reviewer = fixture.agent(Role::Reviewer, id).await;
        for _ in 0..80 {
            let well = random.random_bool(0.8);
            let moved = match random.random_range(0..7) {
                0 => {
                    fixture.read_feedback(id).await;
                    fixture.submit(id, "Done.").await.map(drop)
                }
                1 => fixture.check(id, if well { Passed } else { Failed }, "").await.map(drop),
                2 => fixture
                    .review_as(&reviewer, id, if well { Verdict::Approve } else { Verdict::RequestChanges })
                    .await
                    .map(drop),
                3 => match approvals::pending_for(fixture.db(), &[id]).await.unwrap().first() {
                    Some(approval) => fixture.decide(&fixture.owner, approval.id, well, "Hm.").await.map(drop),
                    None => Ok(()),
                },
                4 => fixture.begin_publishing(id, COMMIT).await.map(drop),
                5 => fixture.record_merge(id).await.map(drop),
                _ => fixture.retry(id, "").await.map(drop),
            };
            assert!(moved.as_ref().err().is_none_or(Error::is_refusal), "{moved:?}");
        }
        for receipt in
            receipts::of_tasks(fixture.db(), &[id]).await.unwrap().iter().filter(|one| one.merged_commit.is_some())
        {
            merged += 1;
            assert_eq!(receipt.checks_passed, Some(true));
            assert_eq!(receipts::reviews(fixture.db(), &[receipt.id]).await.unwrap()[0].verdict, Verdict::Approve);
            assert_eq!(
                approvals::for_receipts(fixture.db(), &[receipt.id]).await.unwrap()[0].status,
                ApprovalStatus::Approved
            );
        }
    }
    let counts = tasks::counts(fixture.db(), fixture.owner.reach()).await.unwrap().of(fixture.shop.id);
    assert!(merged > 0 && counts.contains(&(Status::Completed, merged)), "{merged} merged, but {counts:?}");
    assert_eq!(counts.iter().map(|(_, count)| count).sum::<i64>(), 12);
}

#[test]
fn output_cannot_close_the_block_that_quotes_it() {
    assert_eq!(fenced("a\n````\nb\n"), "`````\na\n````\nb\n`````");
}
