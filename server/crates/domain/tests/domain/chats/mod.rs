mod cards;
mod files;
mod groups;
mod preferences;
mod replies;
mod undelivered;

use muster_domain::chats::{self, ChatMessage, Incoming, Origin, Platform, accounts, outbox};
use muster_domain::tasks::{NewTask, Status};
use muster_domain::{ConversationId, PageRequest, Standing, TaskId, random_token};

use crate::fixture::{Fixture, for_coder, write_with};

const FIRST: ConversationId = ConversationId(1);

impl Fixture {
    async fn waiting(&self) -> Vec<String> {
        let mut texts = Vec::new();
        while let Some(text) = self.store.write(async |tx| chats::take_waiting(&tx, FIRST).await).await.unwrap() {
            texts.push(text.text);
        }
        texts
    }

    /// Pairs account 7 with the owner, and has it ask for a task.
    async fn task_from_chat(&self) -> TaskId {
        self.pair("7", &self.owner).await;
        self.create(NewTask { origin: Some(FIRST), ..for_coder("Fix *the* cart") }).await
    }

    /// Plays the outbox for a conversation. The platform's id for each message is Muster's own.
    async fn deliver(&self, to: i64) -> Vec<ChatMessage> {
        let (to, mut sent) = (chats::conversation(self.db(), ConversationId(to)).await.unwrap(), Vec::new());
        while let Some(message) = outbox::next(self.db(), to.id).await.unwrap() {
            let (message, id) = (&message, Some(message.id.to_string()));
            write_with!(self.store, [message], |tx| outbox::mark_sent(tx, to.platform, message, id)).unwrap();
            sent.push(message.clone());
        }
        sent
    }

    /// What would be read of all that is delivered now, without Markdown's escapes.
    async fn read(&self, to: i64) -> Vec<String> {
        self.deliver(to).await.iter().map(read).collect()
    }

    async fn receive(&self, incoming: Incoming) {
        self.store.write(async |tx| chats::receive(&tx, incoming).await).await.unwrap();
    }

    /// Account 7 replies to a message. Returns the last thing that it is told.
    async fn reply(&self, to: &ChatMessage, text: &str) -> String {
        self.receive(Incoming { reply_to: Some(to.id.to_string()), ..from(Platform::Telegram, "7", text) }).await;
        self.read(1).await.pop().unwrap_or_default()
    }
}

fn from(platform: Platform, account: &str, text: &str) -> Incoming {
    Incoming::new(Origin { platform, sender: account.into(), chat: account.into(), thread: None }, random_token(), text)
}

fn read(message: &ChatMessage) -> String {
    format!("{} {}", message.text.trim_end(), message.footer).trim().replace('\\', "")
}

#[tokio::test]
async fn a_stranger_starts_nothing_is_told_once_and_can_be_paired() {
    let fixture = Fixture::new().await;
    let approval = fixture.approval().await;
    assert!(fixture.hear("999", "list my files").await.contains("does not know you"));
    assert_eq!(fixture.hear("999", &format!("approve {}", approval.id)).await, "");
    assert_eq!(fixture.jobs().await, ["deliver"]);
    assert!(fixture.waiting().await.is_empty());

    let owner = &fixture.owner;
    let id = accounts::strangers(fixture.db(), owner, &PageRequest::default()).await.unwrap().items[0].id;
    write_with!(fixture.store, [owner], |tx| accounts::pair_stranger(tx, owner, id)).unwrap();
    assert!(fixture.said_to("999").await[1].starts_with("Paired"));
    fixture.hear("999", "hello").await;
    assert_eq!(fixture.waiting().await, ["hello"]);
}

#[tokio::test]
async fn a_code_pairs_once_however_it_is_typed_and_not_when_old() {
    let fixture = Fixture::new().await;
    let code = fixture.pairing_code(&fixture.owner).await;
    assert!(fixture.hear("7", &format!("Pair {}", code.to_lowercase().replace('-', " "))).await.starts_with("Paired"));
    assert!(fixture.hear("8", &format!("/start {code}")).await.contains("wrong, used or too old"));

    let old = fixture.pairing_code(&fixture.owner).await;
    fixture.execute("UPDATE pairing_codes SET expires_at = '2020-01-01T00:00:00+00:00'").await;
    assert!(fixture.hear("9", &format!("/pair {old}")).await.contains("wrong, used or too old"));
    assert_eq!(fixture.hear("9", "/pair guess").await, "", "a stranger who guesses is answered once");
    assert_eq!(accounts::paired(fixture.db(), &fixture.owner).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_message_offered_again_counts_once() {
    let fixture = Fixture::new().await;
    let pair = format!("/pair {}", fixture.pairing_code(&fixture.owner).await);
    for _ in 0..2 {
        for (key, text) in [("1", pair.as_str()), ("2", "one"), ("3", "/help"), ("4", "two"), ("5", "two"), ("6", "")] {
            fixture.hear_keyed("7", key, text).await;
        }
    }
    assert_eq!(fixture.waiting().await, ["one", "two", "two"]);
    assert_eq!(fixture.said_to("7").await.len(), 3);
}

#[tokio::test]
async fn the_card_goes_to_the_origin_with_the_servers_facts_before_the_agents_words() {
    let fixture = Fixture::new().await;
    let id = fixture.task_from_chat().await;
    fixture.pair("8", &fixture.owner).await;
    let approval = fixture.bring_to_approval(id).await;
    let card = "**Merge #1 Fix *the* cart?**\n\nShop, commit `c0ffee0` into main. Checks passed. Passed by Reviewer.\n\n\
        - src/cart_total.rs (+2 −1)\n\n> Done.\n";
    assert_eq!(fixture.said_to("7").await[2], card);
    assert_eq!(fixture.said_to("8").await.len(), 1);

    assert_eq!(fixture.hear("7", &format!("approve {id}")).await, card, "a task's number only shows its card");
    assert_eq!(fixture.hear("7", &format!("Approve #{}", approval.id)).await, "Approved. Merging #1.");
    assert_eq!(fixture.hear("8", "reject 2 no").await, "Approval #2 was already approved by owner.");
}

#[tokio::test]
async fn a_member_is_told_that_they_may_not_approve() {
    let fixture = Fixture::new().await;
    fixture.approval().await;
    fixture.pair("8", &fixture.person("member", Standing::Member).await).await;
    assert_eq!(fixture.hear("8", "approve 2").await, "You may not decide approvals.");
    assert!(fixture.hear("8", "/status").await.contains("Waiting for a person to decide approval #2."));
}

#[tokio::test]
async fn an_account_that_is_no_longer_the_owners_hears_nothing_of_their_task() {
    let fixture = Fixture::new().await;
    let (id, owner) = (fixture.task_from_chat().await, &fixture.owner);
    let account = accounts::paired(fixture.db(), owner).await.unwrap()[0].id;
    write_with!(fixture.store, [owner], |tx| accounts::remove(tx, owner, account)).unwrap();
    fixture.conclude(id, "The payroll is 42.").await;
    assert_eq!(fixture.said_to("7").await, [""; 0]);
}

#[tokio::test]
async fn a_task_is_started_and_its_diff_shown_without_a_model() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    assert!(
        fixture.hear("7", "/task note: the cart is slow").await.ends_with("Created **#1 note: the cart is slow**.")
    );
    assert_eq!(fixture.hear("7", "/diff 1").await, "#1 has not submitted a change.");
    let approval = fixture.bring_to_approval(TaskId(1)).await;
    for number in [1, approval.id.0] {
        assert!(
            fixture
                .hear("7", &format!("/diff {number}"))
                .await
                .contains("cart_total.rs (modified, +2 −1)\n@@ -1 +1 @@\n-a")
        );
    }

    let blog = fixture.other_workspace("Blog").await;
    assert!(fixture.hear("7", "/task write a post").await.starts_with("Name a workspace: blog, shop."));
    fixture.hear("7", "/task BLOG: write a post\nabout carts").await;
    let task = fixture.task(TaskId(3)).await;
    assert_eq!(
        (task.workspace_id, &*task.title, &*task.description),
        (blog, "write a post", "write a post\nabout carts")
    );
}

#[tokio::test]
async fn commands_are_spelled_as_each_platform_takes_them() {
    let fixture = Fixture::new().await;
    fixture.receive(from(Platform::Slack, "U1", "hello")).await;
    assert!(fixture.read(1).await[0].contains("`/muster pair CODE`"));
}

#[tokio::test]
async fn commands_work_in_the_dashboard_too_and_each_person_sees_only_their_own_chat() {
    let fixture = Fixture::new().await;
    let (id, owner) = (fixture.create(for_coder("Work")).await, &fixture.owner);
    write_with!(fixture.store, [owner], |tx| chats::send_from_dashboard(tx, owner, "/STOP 1")).unwrap();
    assert_eq!(fixture.task(id).await.status, Status::Cancelled);
    assert!(!chats::is_thinking(fixture.db(), owner).await.unwrap());
    write_with!(fixture.store, [owner], |tx| chats::send_from_dashboard(tx, owner, "thanks")).unwrap();
    assert!(chats::is_thinking(fixture.db(), owner).await.unwrap());

    let messages =
        async |actor| chats::dashboard_messages(fixture.db(), actor, &PageRequest::default()).await.unwrap().items;
    assert_eq!(messages(owner).await.iter().map(|one| one.is_from_person()).collect::<Vec<_>>(), [true, false, true]);
    let member = fixture.person("member", Standing::Member).await;
    assert!(messages(&member).await.is_empty());
}
