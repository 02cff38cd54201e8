use muster_domain::agents::Role;
use muster_domain::approvals;
use muster_domain::chats::{Address, InGroup, Incoming, Platform};
use muster_domain::runs::{self, Subject};
use muster_domain::{ConversationId, Reach, Standing, TaskId};

use super::from;
use crate::fixture::{Fixture, for_coder};

impl Fixture {
    /// Returns what the account is told in the group.
    async fn in_group(&self, account: &str, addressed: bool, text: &str) -> String {
        let mut incoming = from(Platform::Telegram, account, text);
        incoming.origin.chat = "-1".into();
        let before = self.said_to(account).await.len();
        self.receive(Incoming {
            group: Some(InGroup { name: Some("Team".into()), address: Address::bot_if(addressed) }),
            ..incoming
        })
        .await;
        self.said_to(account).await.split_off(before).join("\n")
    }
}

#[tokio::test]
async fn a_group_sees_only_what_an_admin_has_linked() {
    let fixture = Fixture::new().await;
    let vault = fixture.other_workspace("Vault").await;
    fixture.create(for_coder("Fix the cart")).await;
    fixture.create_in(vault, for_coder("Payroll")).await;
    fixture.pair("7", &fixture.owner).await;
    fixture.pair("8", &fixture.person("cleo", Standing::Approver).await).await;

    assert_eq!(fixture.in_group("7", true, "/tasks").await, "There are no tasks yet.");
    assert!(fixture.in_group("8", true, "/link shop").await.contains("It takes an admin"));
    assert!(!fixture.in_group("7", true, "/link nothing").await.contains("vault"));
    assert!(fixture.in_group("7", true, "/link Shop").await.starts_with("Everyone here can now read"));
    for command in ["/tasks", "/status", "/budget", "/diff 2", "/stop 2", "/task vault: leak"] {
        let answer = fixture.in_group("7", true, command).await;
        assert!(!answer.contains("Payroll") && !answer.contains("Vault"), "{command}: {answer}");
    }
    assert!(fixture.in_group("7", true, "/tasks").await.contains("Fix the cart"));
}

#[tokio::test]
async fn the_concierge_sees_no_more_than_the_group_and_forgets_what_is_unlinked() {
    let fixture = Fixture::new().await;
    fixture.other_workspace("Vault").await;
    fixture.pair("7", &fixture.owner).await;
    fixture.in_group("7", true, "/link shop").await;
    let subject = Subject::Chat(ConversationId(2), fixture.owner.person());
    let started = fixture.start_run(Role::Concierge, subject).await;
    for run in [started, runs::resume(fixture.db(), subject).await.unwrap().unwrap()] {
        assert_eq!(*run.actor().reach(), Reach::Only([fixture.shop.id].into()));
    }

    fixture.deliver(2).await;
    fixture.in_group("7", true, "/unlink shop").await;
    assert!(runs::resume(fixture.db(), subject).await.unwrap().is_none());
}

#[tokio::test]
async fn news_of_an_unlinked_workspace_goes_to_its_owner_alone() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    for command in ["/link shop", "/task Count the till"] {
        fixture.in_group("7", true, command).await;
    }
    fixture.deliver(2).await;
    fixture.in_group("7", true, "/unlink shop").await;
    fixture.deliver(2).await;
    fixture.conclude(TaskId(1), "It holds 42.").await;

    assert_eq!(fixture.read(2).await, [""; 0]);
    assert!(fixture.read(1).await.pop().unwrap().contains("It holds 42."));
}

#[tokio::test]
async fn a_card_in_a_group_is_decided_by_whoever_may() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    fixture.pair("8", &fixture.person("ben", Standing::Member).await).await;
    fixture.in_group("7", true, "/link shop").await;
    fixture.in_group("8", true, "/task Fix the cart").await;
    let approval = fixture.bring_to_approval(TaskId(1)).await;
    assert_eq!(fixture.deliver(4).await.pop().unwrap().approval_id, Some(approval.id));

    assert_eq!(fixture.in_group("8", true, "approve 2").await, "You may not decide approvals.");
    assert!(fixture.in_group("999", true, "approve 2").await.contains("does not know you"));
    assert_eq!(approvals::pending_for(fixture.db(), &[TaskId(1)]).await.unwrap().len(), 1);
    assert!(fixture.in_group("7", false, "approve 2").await.ends_with("Approved. Merging #1."));
}

#[tokio::test]
async fn what_is_overheard_leaves_no_trace_unless_its_card_is_there() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    fixture.in_group("7", true, "/link shop").await;
    fixture.approval().await;
    let stored = async || fixture.texts("SELECT text FROM chat_messages").await;
    let before = stored().await;
    for chatter in ["lunch?", "reject 2 of them", "approve 2", "/weather"] {
        fixture.in_group("7", false, chatter).await;
    }
    assert_eq!(stored().await, before);
}
