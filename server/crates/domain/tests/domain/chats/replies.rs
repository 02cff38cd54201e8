use muster_domain::approvals::{self, ApprovalStatus, Permit};
use muster_domain::chats::{Address, ChatMessage, InGroup, Incoming, Platform};
use muster_domain::tasks::{Status, graph};
use muster_domain::{ApprovalId, TaskId};

use super::from;
use crate::fixture::{Fixture, for_coder};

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
        ("yes please", Approved),
        ("Looks good, ship it 🚀", Approved),
        (":+1::skin-tone-3:", Approved),
        ("/diff", Pending),
        ("/approve the lot", Pending),
        ("looks good to me :tada:", Pending),
        ("merge?", Expired),
        ("/reject too loud", Rejected),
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

#[tokio::test]
async fn a_decision_in_reply_to_another_of_the_tasks_messages_only_shows_its_card() {
    let fixture = Fixture::new().await;
    let card = fixture.card().await;
    fixture.reply(&card, "diff").await;
    fixture.hear("7", "/diff 1").await;
    let diff = fixture.deliver(1).await.pop().unwrap();
    assert!(fixture.reply(&diff, "approve").await.starts_with("**Merge #1"));
    assert!(fixture.reply(&diff, "Use tabs.").await.ends_with("Wakes Coder, and withdraws #2, which is waiting."));
}

#[tokio::test]
async fn an_answer_that_starts_like_a_command_is_an_answer() {
    let fixture = Fixture::new().await;
    let other = fixture.card().await.approval_id.unwrap();
    let (id, question) = (fixture.create(for_coder("Codes")).await, Permit::question("key".into(), "Which?".into()));
    fixture.store.write(async move |tx| approvals::ask(&tx, id, question).await).await.unwrap();
    let card = fixture.deliver(1).await.pop().unwrap();

    assert_eq!(fixture.reply(&card, &format!("Reject {other} digit codes")).await, "Answered. #3 goes on.");
    assert_eq!(fixture.status_of(other.0).await, ApprovalStatus::Pending);
}

#[tokio::test]
async fn a_blocked_tasks_card_takes_its_buttons_words_and_a_closed_one_takes_no_press() {
    let fixture = Fixture::new().await;
    let id = fixture.task_from_chat().await;
    fixture.block(id).await;
    let card = fixture.deliver(1).await.pop().unwrap();
    assert!(fixture.reply(&card, "Retry").await.starts_with("Taking up"));
    fixture.receive(Incoming { pressed: true, ..from(Platform::Telegram, "7", "/stop 1") }).await;
    assert_eq!(fixture.task(id).await.status, Status::Assigned);
    assert!(fixture.reply(&card, "cancel").await.starts_with("Cancelled"));
}

#[tokio::test]
async fn in_a_slack_thread_the_person_who_was_asked_answers_without_a_mention_and_others_talk_freely() {
    let fixture = Fixture::new().await;
    let in_thread = async |account, address, text: &str| {
        let mut incoming = from(Platform::Slack, account, text);
        (incoming.origin.chat, incoming.origin.thread) = ("C1".into(), Some("1.0".into()));
        let (group, reply_to) = (Some(InGroup { name: None, address }), Some("C1:1.0".into()));
        fixture.receive(Incoming { group, reply_to, ..incoming }).await;
        fixture.read(1).await.pop()
    };
    let pair = format!("pair {}", fixture.pairing_code(&fixture.owner).await);
    for text in [&*pair, "/link shop", "/task Count the till"] {
        in_thread("U1", Address::Bot, text).await;
    }
    assert_eq!(in_thread("U1", Address::Thread, "lunch?").await, None);
    let question = Permit::question("key".into(), "Coins too?".into());
    fixture.store.write(async move |tx| approvals::ask(&tx, TaskId(1), question).await).await.unwrap();
    fixture.deliver(1).await;

    in_thread("U2", Address::Thread, "no idea").await;
    assert_eq!(fixture.texts("SELECT external_id FROM chat_accounts").await, ["U1"]);
    assert_eq!(in_thread("U1", Address::Others, "@ben do you know?").await, None);
    assert_eq!(in_thread("U1", Address::Thread, "Notes only.").await.unwrap(), "Answered. #1 goes on.");
}
