use std::time::Duration;

use serde_json::json;

use crate::fixture::{Fixture, read_by};
use crate::log;
use crate::stand_in::{StandIn, failure, success};

#[tokio::test]
async fn an_update_that_is_offered_again_after_a_restart_counts_once() {
    let mut muster = Fixture::polling().await;
    let updates = muster.ana.say_all(&["add a login page", "/status"]);
    muster.settle().await;
    muster.stop().await;

    updates.iter().for_each(|update| muster.telegram.offer_again(update));
    let muster = muster.started().await;
    muster.settle().await;

    assert_eq!(muster.waiting().await, ["add a login page"]);
    assert_eq!(read_by(&muster.ana).len(), 1);
}

#[tokio::test]
async fn a_batch_that_is_cut_short_is_not_confirmed_and_goes_on_in_order() {
    let mut muster = Fixture::polling().await;
    muster.break_database_for("eight").await;
    muster.ana.say_all(&["seven", "eight", "nine"]);
    assert!(muster.problem().await.contains("the disk is full"));
    muster.stop().await;
    assert_eq!(muster.texts("SELECT text FROM chat_messages").await, ["seven"]);

    muster.mend_database().await;
    assert_eq!(muster.started().await.waiting().await, ["seven", "eight", "nine"]);
}

#[tokio::test]
async fn an_update_with_a_lower_id_than_earlier_ones_is_new() {
    let mut muster = Fixture::stopped().await;
    for (id, text) in [(900, "before the quiet week"), (12, "after it")] {
        muster.stop().await;
        let mut update = muster.ana.draft(text);
        update["update_id"] = id.into();
        muster.telegram.offer(update);
        muster = muster.started().await;
        assert_eq!(muster.waiting().await, [text]);
    }
}

#[tokio::test]
async fn updates_that_json_parsers_refuse_hold_up_no_other() {
    let api = StandIn::start("getUpdates", |_| {
        let from = r#""chat":{"id":7,"type":"private"},"from":{"id":7}"#;
        let update = |id, text| format!(r#"{{"update_id":{id},"message":{{{from},"text":{text}}}}}"#);
        let deep = "[".repeat(500) + &"]".repeat(500);
        let batch = [update(1, r#""\ud83d""#), "null".into(), update(2, r#""fine""#), update(3, &deep)];
        format!(r#"{{"ok":true,"result":[{}]}}"#, batch.join(","))
    })
    .await;
    let muster = Fixture::stopped().await.with("TELEGRAM_API_URL", api.server.url()).started().await;

    assert_eq!(api.calls(2).await[1].1["offset"], 4);
    assert_eq!(muster.waiting().await, ["fine"]);
}

#[tokio::test]
async fn polling_never_spins() {
    let answers: [fn(usize) -> String; 3] =
        [|_| success(json!([])), |_| success(json!([{ "update_id": 1 }])), |_| failure(500, "Internal Server Error")];
    let mut muster = Fixture::stopped().await;
    for answer in answers {
        let api = StandIn::start("getUpdates", answer).await;
        muster = muster.with("TELEGRAM_API_URL", api.server.url()).started().await;
        let polls = api.calls(4).await;
        assert!(polls[3].0 - polls[0].0 >= Duration::from_millis(500));
    }
}

#[tokio::test]
async fn another_poller_shows_in_health_and_once_in_the_log_until_it_stops() {
    let api = StandIn::start("getUpdates", |call| match call {
        0 | 2 => failure(409, "Conflict: terminated by other getUpdates request"),
        _ => success(json!([])),
    })
    .await;
    let muster = Fixture::stopped().await.with("TELEGRAM_API_URL", api.server.url()).started().await;
    assert!(muster.problem().await.starts_with("Another program"));

    api.calls(4).await;
    muster.recovery().await;
    assert_eq!(log::count("Another program"), 1);
}

#[tokio::test]
async fn a_leftover_webhook_is_deleted_and_its_updates_are_kept() {
    let mut muster = Fixture::with_webhook().await;
    muster.telegram.await_webhook().await;
    muster.variables.remove("TELEGRAM_WEBHOOK_SECRET");
    let muster = muster.started().await;
    muster.telegram.await_call("deleteWebhook").await;
    muster.ana.say("still there?");

    assert_eq!(muster.waiting().await, ["still there?"]);
    assert_eq!(muster.telegram.calls("deleteWebhook"), [json!({})]);
    assert_eq!((muster.telegram.webhook(), muster.health().problem), (None, None));
}
