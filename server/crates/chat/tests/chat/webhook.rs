use axum::http::StatusCode;
use muster_testkit::Telegram;
use serde_json::{Value, json};

use crate::fixture::{Fixture, SECRET, read_by};
use crate::log;
use crate::stand_in::{StandIn, failure, success};

#[tokio::test]
async fn the_webhook_is_registered_and_nothing_is_polled() {
    let muster = Fixture::with_webhook().await;
    let webhook = muster.telegram.await_webhook().await;
    assert_eq!((webhook.url, webhook.secret), (format!("{}/webhooks/telegram", muster.url), Some(SECRET.into())));

    assert!(muster.ana.ask("/tasks").await.text.contains("no tasks"));
    assert_eq!(muster.telegram.calls("getUpdates").len(), 0);
    assert_eq!(log::count(SECRET) + log::count(Telegram::TOKEN), 0);
}

#[tokio::test]
async fn registering_is_tried_until_it_works() {
    let api = StandIn::start("setWebhook", |call| match call {
        0 | 1 => failure(400, "Bad Request: bad webhook: Failed to resolve host"),
        _ => success(json!(true)),
    })
    .await;
    let muster = Fixture::stopped().await.with("TELEGRAM_WEBHOOK_SECRET", SECRET);
    let muster = muster.with("TELEGRAM_API_URL", api.server.url()).started().await;

    assert!(muster.problem().await.contains("Failed to resolve host"));
    muster.recovery().await;
}

#[tokio::test]
async fn without_a_public_url_health_says_what_to_do_until_a_message_arrives() {
    let mut muster = Fixture::stopped().await.with("TELEGRAM_WEBHOOK_SECRET", SECRET);
    muster.has_public_url = false;
    let muster = muster.started().await;
    assert!(muster.problem().await.contains("--public-url"));

    assert_eq!(post(&muster, update(&muster, "hello"), Some(SECRET)).await.0, StatusCode::OK);
    assert_eq!((muster.health().problem, muster.telegram.webhook()), (None, None));
}

#[tokio::test]
async fn a_wrong_secret_is_refused_before_parsing_and_logged_once() {
    let muster = Fixture::with_webhook().await;
    let refused = (StatusCode::UNAUTHORIZED, "The webhook secret or signature is missing or wrong.".to_owned());
    for secret in [None, Some(""), Some(&SECRET[1..]), Some(&format!("{SECRET}x")), Some(&SECRET.to_uppercase())] {
        assert_eq!(post(&muster, update(&muster, "hello"), secret).await, refused);
        assert_eq!(post(&muster, "not JSON", secret).await, refused);
    }
    assert_eq!(muster.waiting().await, [""; 0]);
    assert_eq!((log::count(&refused.1), muster.health().problem), (1, None));
}

#[tokio::test]
async fn with_no_secret_set_nothing_is_accepted() {
    let mut muster = Fixture::stopped().await;
    for token in [Telegram::TOKEN, ""] {
        muster = muster.with("TELEGRAM_BOT_TOKEN", token).with("TELEGRAM_WEBHOOK_SECRET", "").started().await;
        for secret in [None, Some(""), Some(SECRET)] {
            assert_eq!(post(&muster, update(&muster, "hello"), secret).await.0, StatusCode::UNAUTHORIZED);
        }
    }
    assert_eq!(muster.waiting().await, [""; 0]);
}

#[tokio::test]
async fn a_body_must_be_json_of_bounded_size_and_an_odd_update_is_acknowledged() {
    let muster = Fixture::with_webhook().await;
    for (body, status) in [
        (" ".repeat((1 << 20) + 1), StatusCode::PAYLOAD_TOO_LARGE),
        ("{\"update_id\":".into(), StatusCode::BAD_REQUEST),
        (json!({ "update_id": 1, "message": 5 }).to_string(), StatusCode::OK),
    ] {
        assert_eq!(post(&muster, body, Some(SECRET)).await.0, status);
    }
}

#[tokio::test]
async fn a_message_is_acknowledged_only_once_it_is_stored() {
    let muster = Fixture::with_webhook().await;
    let hello = update(&muster, "hello");
    muster.break_database_for("hello").await;
    assert_eq!(post(&muster, &hello, Some(SECRET)).await.0, StatusCode::SERVICE_UNAVAILABLE);

    muster.mend_database().await;
    assert_eq!(post(&muster, &hello, Some(SECRET)).await, (StatusCode::OK, String::new()));
    assert_eq!(muster.waiting().await, ["hello"]);
}

#[tokio::test]
async fn simultaneous_deliveries_are_all_acknowledged_and_count_once() {
    let muster = Fixture::with_webhook().await;
    let status = update(&muster, "/status");
    let deliver = async || post(&muster, &status, Some(SECRET)).await.0;
    assert_eq!(<[_; 3]>::from(tokio::join!(deliver(), deliver(), deliver())), [StatusCode::OK; 3]);

    muster.settle().await;
    assert_eq!(read_by(&muster.ana).len(), 1);
}

#[tokio::test]
async fn the_same_update_id_from_another_bot_is_another_message() {
    let mut muster = Fixture::stopped().await.with("TELEGRAM_WEBHOOK_SECRET", SECRET);
    for (token, text) in [("1:old", "first"), ("1:renewed", "the first again"), ("2:other", "second")] {
        muster = muster.with("TELEGRAM_BOT_TOKEN", token).started().await;
        post(&muster, update(&muster, text), Some(SECRET)).await;
    }
    assert_eq!(muster.waiting().await, ["first", "second"]);
}

fn update(muster: &Fixture, text: &str) -> Value {
    let mut update = muster.ana.draft(text);
    update["update_id"] = 501.into();
    update
}

async fn post(muster: &Fixture, body: impl ToString, secret: Option<&str>) -> (StatusCode, String) {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let mut request = client.post(format!("{}/webhooks/telegram", muster.url)).body(body.to_string());
    if let Some(secret) = secret {
        request = request.header("X-Telegram-Bot-Api-Secret-Token", secret);
    }
    let response = request.send().await.unwrap();
    (response.status(), response.text().await.unwrap())
}
