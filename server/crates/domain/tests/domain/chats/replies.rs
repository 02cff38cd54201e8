use muster_domain::approvals::{self, ApprovalStatus, Permit};
use muster_domain::chats::ChatMessage;
use muster_domain::tasks::{Status, graph};
use muster_domain::{ApprovalId, TaskId};

use crate::fixture::Fixture;

impl Fixture {
    async fn card(&self) -> ChatMessage {
        self.bring_to_approval(self.task_from_chat().await).await;
        self.deliver(1).await.pop().unwrap()
    }

    async fn status_of(&self, approval: i64) -> ApprovalStatus {
        approvals::find(self.db(), &self.owner, ApprovalId(approval)).await.unwrap().unwrap().status
    }
}

#[tokio::test]
async fn a_reply_decides_a_card_only_if_it_says_so_and_no_more() {
    use ApprovalStatus::{Approved, Expired, Pending, Rejected};
    for (reply, status) in [
        ("approve", Approved),
        ("/approve", Approved),
        ("Yes!", Approved),
        ("👍🏽", Approved),
        ("no", Rejected),
        ("Reject: too loud", Rejected),
        ("ok", Pending),
        ("thanks!", Pending),
        ("yes, but use tabs", Expired),
        ("do not approve", Expired),
    ] {
        let fixture = Fixture::new().await;
        fixture.reply(&fixture.card().await, reply).await;
        assert_eq!(fixture.status_of(2).await, status, "{reply}");
        assert_eq!(fixture.waiting().await, [""; 0], "no model is asked");
    }
}

#[tokio::test]
async fn a_reply_to_a_question_resumes_its_task() {
    let fixture = Fixture::new().await;
    let (id, question) = (fixture.task_from_chat().await, Permit::question("key".into(), "Tabs?".into()));
    fixture.store.write(async move |tx| approvals::ask(&tx, id, question).await).await.unwrap();
    let card = fixture.deliver(1).await.pop().unwrap();

    assert_eq!(fixture.reply(&card, "no").await, "Answered. #1 goes on.");
    assert_eq!(approvals::reply_to(fixture.db(), id, "key").await.unwrap().unwrap(), "owner answers:\n\nno");
    assert_eq!(fixture.task(id).await.status, Status::Assigned);
}

#[tokio::test]
async fn a_reply_steers_a_task_and_after_its_end_starts_one_that_follows() {
    let fixture = Fixture::new().await;
    let id = fixture.task_from_chat().await;
    let progress = fixture.deliver(1).await.remove(1);
    assert!(fixture.reply(&progress, "Use tabs.").await.starts_with("Passed on"));
    assert_eq!(fixture.task(id).await.instructions, "owner says:\n\nUse tabs.");

    fixture.store.write(async move |tx| muster_domain::pipeline::take_feedback(&tx, id).await).await.unwrap();
    fixture.conclude(id, "The cart was fine.").await;
    let result = fixture.deliver(1).await.pop().unwrap();
    assert_eq!(fixture.reply(&result, "Great, thank you! 🎉").await, "Noted. I have changed nothing.");
    assert_eq!(fixture.reply(&result, "Now the till").await, "Created **#2 Now the till**, which follows #1.");

    let next = fixture.task(TaskId(2)).await;
    assert_eq!((next.status, next.origin_id), (Status::Assigned, Some(super::FIRST)));
    assert!(
        ["Now the till", "Fix *the* cart", "Use tabs.", "The cart was fine."]
            .iter()
            .all(|part| next.description.contains(part))
    );
    assert_eq!(graph::dependencies(fixture.db(), &[next.id]).await.unwrap(), [(next.id, id)]);
}

#[tokio::test]
async fn a_reply_to_anything_else_is_for_the_concierge() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    fixture.reply(&fixture.deliver(1).await[0], "approve").await;
    assert_eq!(fixture.waiting().await, ["approve"]);
}
