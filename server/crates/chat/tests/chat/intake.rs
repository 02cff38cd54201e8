use muster_domain::PageRequest;
use muster_domain::chats::accounts;
use serde_json::{Value, json};

use crate::fixture::{Fixture, read_by};

#[tokio::test]
async fn a_stranger_starts_nothing_is_told_once_and_can_pair() {
    let muster = Fixture::polling().await;
    let stranger = muster.telegram.user(999);
    stranger.say_all(&["list my files", "/tasks"]);
    muster.settle().await;

    assert!(matches!(&read_by(&stranger)[..], [only] if only.contains("does not know you")));
    assert_eq!(muster.texts("SELECT kind FROM jobs WHERE kind <> 'deliver'").await, [""; 0]);
    let strangers = accounts::strangers(muster.store.db(), &muster.owner, &PageRequest::first(5)).await.unwrap().items;
    assert_eq!((&*strangers[0].external_id, &*strangers[0].name), ("999", "User 999"));

    let welcome = stranger.ask(&format!("/start {}", muster.pairing_code().await)).await;
    assert!(welcome.text.starts_with("Paired: you are ana"), "{welcome:?}");
}

#[tokio::test]
async fn each_topic_is_answered_in_that_topic() {
    let muster = Fixture::polling().await;
    let (first, second) = (muster.ana.in_topic(100), muster.ana.in_topic(200));
    first.say("/tasks");
    second.say("/status");
    muster.settle().await;

    assert_eq!(read_by(&first), ["There are no tasks yet."]);
    assert_eq!(read_by(&second), ["Nothing is under way, and nothing needs you."]);
    assert_eq!(read_by(&muster.ana), [""; 0]);
}

#[tokio::test]
async fn edits_bots_notes_and_odd_updates_are_passed_over() {
    let muster = Fixture::stopped().await;
    let from_ana = |changes| altered(muster.ana.draft("ignored"), changes);
    for update in [
        json!({ "edited_message": muster.ana.draft("edited")["message"] }),
        json!({ "something_new": { "text": "?" } }),
        json!({ "message": "not an object" }),
        json!({ "callback_query": {} }),
        from_ana(json!({ "from": { "id": 7, "is_bot": true, "first_name": "Bot" } })),
        from_ana(json!({ "from": null })),
        from_ana(json!({ "chat": { "id": "seven" } })),
        from_ana(json!({ "text": null, "forum_topic_created": { "name": "Shop" } })),
        from_ana(json!({ "text": "kept", "a_new_field": [1, { "b": null }] })),
    ] {
        muster.telegram.offer(update);
    }
    let muster = muster.started().await;
    muster.settle().await;

    assert_eq!(muster.waiting().await, ["kept"]);
    assert_eq!(muster.telegram.sent(), []);
}

#[tokio::test]
async fn a_sticker_gets_a_kind_answer_and_a_nul_is_replaced() {
    let muster = Fixture::polling().await;
    muster.ana.say("a\0b");
    muster.telegram.offer(altered(muster.ana.draft(""), json!({ "text": null, "sticker": {} })));

    muster.ana.hears("found none of those").await;
    assert_eq!(muster.waiting().await, ["a\u{fffd}b"]);
}

#[tokio::test]
async fn in_a_group_only_what_is_meant_for_this_bot_is_kept() {
    let muster = Fixture::polling().await;
    let (chatty, meant) = (muster.ana.in_group(-1), muster.ana.in_group(-2));
    chatty.say_all(&["lunch?", "/weather", "/help@other_bot", "approve 2", "a@muster_bot.example", "@muster_bots hi"]);
    meant.say_all(&["/tasks", "/status@Muster_Bot", "@muster_bot: /new", "well, @MUSTER_BOT how goes it?"]);
    muster.settle().await;

    assert_eq!((read_by(&chatty).len(), read_by(&meant).len()), (0, 3));
    let kept = muster.texts("SELECT text FROM chat_messages WHERE key IS NOT NULL ORDER BY id").await;
    assert_eq!(kept, ["/tasks", "/status@Muster_Bot", "/new", "well, how goes it?"]);
}

#[tokio::test]
async fn a_group_that_becomes_a_supergroup_keeps_its_conversations() {
    let muster = Fixture::polling().await;
    let before = muster.ana.in_group(-1);
    before.ask("/tasks").await;
    muster.telegram.offer(altered(before.draft(""), json!({ "text": null, "migrate_to_chat_id": -100 })));
    muster.ana.in_group(-100).ask("/tasks").await;

    assert_eq!(muster.texts("SELECT external_id FROM chat_groups").await, ["-100"]);
    assert_eq!(muster.texts("SELECT chat FROM conversations ORDER BY id").await, ["7", "-100"]);
}

#[tokio::test]
async fn typing_is_shown_only_while_the_concierge_thinks() {
    let muster = Fixture::polling().await;
    muster.telegram.user(999).ask("hello").await;
    muster.ana.ask("/help").await;
    muster.ana.in_topic(5).say("take your time");

    let typing = muster.telegram.await_call("sendChatAction").await;
    assert_eq!(typing, json!({ "action": "typing", "chat_id": 7, "message_thread_id": 5 }));
}

fn altered(mut update: Value, changes: Value) -> Value {
    update["message"].as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    update
}
