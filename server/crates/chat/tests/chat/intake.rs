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
async fn a_caption_is_read_and_a_sticker_gets_a_kind_answer() {
    let muster = Fixture::polling().await;
    muster.telegram.offer(altered(muster.ana.draft(""), json!({ "text": null, "photo": [], "caption": "a\0b" })));
    muster.telegram.offer(altered(muster.ana.draft(""), json!({ "text": null, "sticker": {} })));

    muster.ana.hears("only read text").await;
    assert_eq!(muster.waiting().await, ["a\u{fffd}b"]);
}

#[tokio::test]
async fn in_a_group_nothing_is_started_and_a_command_gets_one_hint() {
    let muster = Fixture::polling().await;
    let (chatty, commanding) = (muster.ana.in_group(-1), muster.ana.in_group(-2));
    chatty.say_all(&["make the greeting friendlier", "/weather", "/help@other_bot", "approve 2"]);
    commanding.say_all(&["/tasks", "/status"]);

    commanding.hears("write to me privately").await;
    muster.ana.ask("/help").await;
    assert_eq!((read_by(&chatty).len(), read_by(&commanding).len()), (0, 1));
    assert_eq!(muster.texts("SELECT chat FROM conversations").await, ["7"]);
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
