use muster_domain::approvals::{self, ApprovalStatus};
use muster_domain::comments::{self, Comment, Note, Side};
use muster_domain::receipts::{self, looks};
use muster_domain::tasks::{Stage, Task};
use muster_domain::{Actor, Error, ReceiptId, Result, Standing, TaskId};

use crate::fixture::{Fixture, write_with};

fn on_line(line: u32, side: Side, text: &str) -> Note {
    Note { path: Some("src/cart_total.rs".into()), line: Some(line), side, text: text.into() }
}

impl Fixture {
    async fn draft(&self, actor: &Actor, receipt: ReceiptId, note: Note) -> Result<Comment> {
        write_with!(self.store, [actor], |tx| comments::draft(tx, actor, receipt, note))
    }

    async fn send(&self, actor: &Actor, id: TaskId) -> Result<Task> {
        write_with!(self.store, [actor], |tx| comments::send(tx, actor, id, None))
    }
}

#[tokio::test]
async fn a_batch_is_private_until_it_is_sent_and_then_is_the_rejection() {
    let fixture = Fixture::new().await;
    let (approval, member, owner) =
        (fixture.approval().await, &fixture.person("member", Standing::Member).await, &fixture.owner);
    let (id, receipt) = (approval.task_id, approval.receipt_id.unwrap());
    assert!(matches!(fixture.send(owner, id).await, Err(Error::Invalid { field: "summary", .. })));
    fixture.draft(owner, receipt, on_line(2, Side::New, "Round it.\nAlways.")).await.unwrap();
    fixture.draft(owner, receipt, on_line(1, Side::Old, "Keep this.")).await.unwrap();
    let second_thought = fixture.draft(owner, receipt, on_line(1, Side::New, "Hm.")).await.unwrap().id;
    assert!(write_with!(fixture.store, [member], |tx| comments::discard(tx, member, second_thought)).is_err());
    write_with!(fixture.store, [owner], |tx| comments::discard(tx, owner, second_thought)).unwrap();
    assert!(comments::on_receipts(fixture.db(), member, &[receipt]).await.unwrap().is_empty());

    let feedback = fixture.send(owner, id).await.unwrap().feedback.unwrap();
    assert!(
        feedback.ends_with(
            "- src/cart_total.rs:2: Round it.\n  Always.\n- src/cart_total.rs, line 1 before your change: Keep this."
        ),
        "{feedback}"
    );
    assert_eq!(
        approvals::by_ids(fixture.db(), &fixture.owner, &[approval.id]).await.unwrap()[0].status,
        ApprovalStatus::Rejected
    );
    assert_eq!(comments::on_receipts(fixture.db(), member, &[receipt]).await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_member_sends_work_back_without_deciding_and_a_viewer_cannot_comment() {
    let fixture = Fixture::new().await;
    let (approval, member) = (fixture.approval().await, &fixture.person("member", Standing::Member).await);
    let (receipt, note) = (approval.receipt_id.unwrap(), on_line(2, Side::New, "Round it."));
    let viewer = fixture.person("viewer", Standing::Viewer).await;
    assert!(matches!(fixture.draft(&viewer, receipt, note.clone()).await, Err(Error::Forbidden(_))));
    let elsewhere = Note { path: Some("other.rs".into()), ..note.clone() };
    assert!(matches!(fixture.draft(member, receipt, elsewhere).await, Err(Error::Invalid { field: "path", .. })));

    fixture.draft(member, receipt, note).await.unwrap();
    assert_eq!(fixture.send(member, approval.task_id).await.unwrap().stage, Stage::Code);
    assert_eq!(
        approvals::by_ids(fixture.db(), &fixture.owner, &[approval.id]).await.unwrap()[0].status,
        ApprovalStatus::Expired
    );
}

#[tokio::test]
async fn a_persons_last_look_is_kept_through_rounds_that_they_never_saw() {
    let fixture = Fixture::new().await;
    let (approval, owner) = (fixture.approval().await, &fixture.owner);
    let id = approval.task_id;
    fixture.decide(owner, approval.id, false, "Again.").await.unwrap();
    for _ in 0..3 {
        fixture.read_feedback(id).await;
        fixture.submit(id, "Done.").await.unwrap();
        fixture.check(id, receipts::CheckOutcome::Failed, "").await.unwrap();
    }
    let newest = receipts::current(fixture.db(), id).await.unwrap();
    for _ in 0..2 {
        assert_eq!(looks::before(fixture.db(), owner, &newest).await.unwrap(), approval.receipt_id);
        let seen = newest.id;
        write_with!(fixture.store, [owner], |tx| looks::mark(tx, owner, seen)).unwrap();
    }
    assert!(receipts::diff_since(fixture.db(), &newest, approval.receipt_id.unwrap()).await.unwrap().is_some());
}
