use muster_domain::chats::{Button, Incoming, Platform, Remind};
use muster_domain::money::{Dollars, caps};
use muster_domain::tasks::{self, Status};
use muster_domain::{Standing, TaskId, pipeline};

use super::{from, read};
use crate::fixture::{Fixture, for_coder, write_with};

impl Fixture {
    async fn remind(&self, step: Remind) {
        self.store.write(async move |tx| step.run(&tx).await).await.unwrap();
    }

    async fn reminders(&self) -> Vec<String> {
        self.texts("SELECT payload FROM jobs WHERE kind = 'remind'").await
    }

    pub(super) async fn block(&self, id: TaskId) {
        self.store.write(async move |tx| pipeline::block(&tx, id, "It is stuck.".into()).await).await.unwrap();
    }
}

#[tokio::test]
async fn progress_is_one_message_that_is_edited() {
    let fixture = Fixture::new().await;
    let id = fixture.task_from_chat().await;
    let shown = fixture.deliver(1).await.remove(1);
    assert_eq!(read(&shown), "**#1 Fix *the* cart** Its agent is at work… [See the task](/tasks/1)");

    fixture.submit(id, "Done.").await.unwrap();
    let [edited] = &fixture.deliver(1).await[..] else { panic!() };
    assert_eq!((edited.id, edited.external_id.is_some()), (shown.id, true));
    assert!(edited.footer.starts_with("The checks are running"), "{edited:?}");
}

#[tokio::test]
async fn a_change_that_comes_while_a_message_is_being_sent_is_not_lost() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    fixture.deliver(1).await;
    let approval = fixture.approval().await;
    let on_its_way = &muster_domain::chats::outbox::next(fixture.db(), super::FIRST).await.unwrap().unwrap();
    fixture.decide(&fixture.owner, approval.id, true, "").await.unwrap();
    let sent = Some("sent".to_owned());
    write_with!(fixture.store, [on_its_way], |tx| muster_domain::chats::outbox::mark_sent(
        tx,
        Platform::Telegram,
        on_its_way,
        sent
    ))
    .unwrap();

    let edit = fixture.deliver(1).await.remove(0);
    assert_eq!((edit.external_id.as_deref(), edit.footer.starts_with("**Approved by owner**")), (Some("sent"), true));
}

#[tokio::test]
async fn each_card_says_who_decided_wherever_that_was() {
    let fixture = Fixture::new().await;
    let (member, approver) =
        (fixture.person("ben", Standing::Member).await, fixture.person("cleo", Standing::Approver).await);
    fixture.pair("7", &fixture.owner).await;
    fixture.pair("8", &approver).await;
    let id = fixture.create_as(&member, for_coder("Fix it")).await.unwrap().id;
    let approval = fixture.bring_to_approval(id).await;
    for conversation in [1, 2] {
        let card = fixture.deliver(conversation).await.remove(1);
        assert_eq!(*card.buttons, [Button::Approve(approval.id), Button::Reject(approval.id)]);
        assert!(card.footer.ends_with("[See the diff](/tasks/1)"));
    }

    fixture.decide(&approver, approval.id, false, "Not so.").await.unwrap();
    for conversation in [1, 2] {
        let card = fixture.deliver(conversation).await.remove(0);
        assert_eq!(
            (&*card.footer, card.buttons.len()),
            ("**Rejected by cleo** (2, for #1). [See the diff](/tasks/1)", 0)
        );
    }
    assert_eq!(fixture.reminders().await, [""; 0]);
}

#[tokio::test]
async fn the_card_of_a_cancelled_task_is_withdrawn() {
    let fixture = Fixture::new().await;
    fixture.bring_to_approval(fixture.task_from_chat().await).await;
    fixture.deliver(1).await;
    fixture.hear("7", "/stop 1").await;
    assert!(
        fixture.deliver(1).await.iter().any(|card| card.footer.starts_with("**Withdrawn**") && card.buttons.is_empty())
    );
}

#[tokio::test]
async fn a_blocked_tasks_card_has_the_cause_the_spend_and_what_can_be_done() {
    let fixture = Fixture::new().await;
    let id = fixture.task_from_chat().await;
    fixture.block(id).await;
    let card = fixture.deliver(1).await.pop().unwrap();
    assert!(read(&card).starts_with("**#1 Fix *the* cart** is blocked. It is stuck. Spent so far: $0.00 (0 tokens)."));
    assert_eq!(card.buttons.iter().map(|button| button.label()).collect::<Vec<_>>(), ["Retry", "Raise cap", "Cancel"]);

    let cap = async || caps::of_tasks(fixture.db(), &[id]).await.unwrap()[0].dollars.unwrap();
    let before = cap().await;
    for _ in 0..2 {
        fixture.receive(Incoming { pressed: true, ..from(Platform::Telegram, "7", "/raise 1") }).await;
    }
    assert_eq!(cap().await, Dollars(before.0 * 2), "a second tap raises nothing");
    assert!(fixture.hear("7", "/raise 1 $1").await.contains("would not raise"));
    fixture.hear("7", "/raise 1 $123.50").await;
    assert_eq!(cap().await, Dollars(123_500_000));

    fixture.hear("7", &Button::Retry(id).command()).await;
    assert_eq!(fixture.task(id).await.status, Status::Assigned);
    assert!(fixture.deliver(1).await.iter().any(|edit| edit.id == card.id && edit.buttons.is_empty()));
}

#[tokio::test]
async fn what_stays_unanswered_gets_a_reminder_and_then_goes_to_one_approver_after_another() {
    let fixture = Fixture::new().await;
    let id = fixture.task_from_chat().await;
    fixture.person("dan", Standing::Approver).await;
    fixture.pair("8", &fixture.person("cleo", Standing::Approver).await).await;
    fixture.pair("9", &fixture.person("ben", Standing::Member).await).await;
    let approval = fixture.bring_to_approval(id).await;
    for conversation in 1..=3 {
        fixture.deliver(conversation).await;
    }
    assert_eq!(fixture.reminders().await, [r#"{"ThoseAsked":1}"#]);

    fixture.remind(Remind::ThoseAsked(id)).await;
    assert!(fixture.read(1).await[0].starts_with("Still waiting: **Merge #1"));
    assert_eq!((fixture.read(2).await.len(), fixture.reminders().await), (0, vec![r#"{"SomeoneElse":1}"#.into()]));

    fixture.remind(Remind::SomeoneElse(id)).await;
    assert!(fixture.read(2).await[0].starts_with("Nobody has answered this"), "cleo has a chat app, so she is first");
    for _ in 0..2 {
        fixture.remind(Remind::SomeoneElse(id)).await;
    }
    let in_dashboard = "SELECT m.state FROM chat_messages m JOIN conversations c ON c.id = m.conversation_id WHERE platform = 'dashboard'";
    assert_eq!((fixture.texts(in_dashboard).await.len(), fixture.read(3).await.len()), (1, 0));
    assert_eq!(fixture.reminders().await, [""; 0]);
    assert_eq!(
        fixture.hear("8", &format!("approve {}", approval.id)).await.lines().last(),
        Some("Approved. Merging #1.")
    );
}

#[tokio::test]
async fn a_blocked_task_is_brought_up_again_until_it_goes_on() {
    let fixture = Fixture::new().await;
    let (id, owner) = (fixture.task_from_chat().await, &fixture.owner);
    fixture.block(id).await;
    fixture.deliver(1).await;
    fixture.remind(Remind::ThoseAsked(id)).await;
    assert!(fixture.read(1).await[0].starts_with("Still waiting: **#1 Fix *the* cart** is blocked."));

    write_with!(fixture.store, [owner], |tx| tasks::retry(tx, owner, id, None)).unwrap();
    assert_eq!(fixture.reminders().await, [""; 0]);
}
