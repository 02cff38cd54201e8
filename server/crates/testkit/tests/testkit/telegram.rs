use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use muster_testkit::{File, Loopback, SendFailure, Telegram};
use reqwest::multipart::Form;
use serde_json::{Value, json};

use crate::support::{answer, bytes, http, part};

pub(crate) async fn call(telegram: &Telegram, method: &str, parameters: Value) -> Value {
    let url = format!("{}/bot{}/{method}", telegram.url(), Telegram::TOKEN);
    http().post(url).json(&parameters).send().await.expect("a response").json().await.expect("JSON")
}

pub(crate) async fn send(telegram: &Telegram, html: &str, data: &str) -> Value {
    let markup = json!({ "inline_keyboard": [[{ "text": "Approve", "callback_data": data }]] });
    call(telegram, "sendMessage", json!({ "chat_id": 7, "text": html, "parse_mode": "HTML", "reply_markup": markup }))
        .await
}

async fn updates(telegram: &Telegram, offset: i64) -> Value {
    call(telegram, "getUpdates", json!({ "offset": offset })).await["result"].take()
}

#[tokio::test]
async fn a_wrong_token_is_refused() {
    let telegram = Telegram::start().await;

    assert_eq!(http().get(format!("{}/bot1:wrong/getMe", telegram.url())).send().await.unwrap().status(), 401);
    assert_eq!(call(&telegram, "getMe", json!({})).await["result"]["username"], Telegram::BOT_NAME);
}

#[tokio::test]
async fn a_message_is_recorded_as_it_reads() {
    let telegram = Telegram::start().await;

    send(&telegram, r#"<b>a &lt; b</b> <a href="https://example.com/?a=1&amp;b=2">&#233;&#x41;</a>"#, "ok").await;
    send(&telegram, &format!("<pre>{}</pre>", "&amp;".repeat(4096)), &"x".repeat(64)).await;

    let texts: Vec<_> = telegram.user(7).inbox().into_iter().map(|sent| sent.text).collect();
    assert_eq!(texts, ["a < b éA".into(), "&".repeat(4096)]);
}

#[tokio::test]
async fn messages_that_telegram_refuses_are_refused() {
    let telegram = Telegram::start().await;
    let markup = ["a < b", "a > b", "a & b", "&nbsp;", "<p>a</p>", "<b>a", "<b><i>a</b></i>", r#"<a href="a"b">a</a>"#];
    let (long, wide) = ("🦀".repeat(2049), "é".repeat(33));
    let others = [("<b> </b>", "ok", "is empty"), (&long, "ok", "too long"), ("a", &wide, "BUTTON_DATA_INVALID")];

    for (html, data, reason) in markup.map(|html| (html, "ok", "can't parse entities")).into_iter().chain(others) {
        let answer = send(&telegram, html, data).await;
        assert!(answer["error_code"] == 400 && answer.to_string().contains(reason), "{html}: {answer}");
    }
    assert_eq!(telegram.sent(), []);
}

#[tokio::test]
async fn a_staged_failure_happens_once() {
    let telegram = Telegram::start().await;
    telegram.fail_next_send(SendFailure::TooManyRequests { retry_after: 3 });

    assert_eq!(send(&telegram, "a", "ok").await["parameters"]["retry_after"], 3);
    assert_eq!(send(&telegram, "a", "ok").await["ok"], true);
}

#[tokio::test]
async fn an_update_is_offered_until_an_offset_confirms_it() {
    let telegram = Telegram::start().await;
    let said = telegram.user(7).in_group(-100).in_topic(5).say_all(&["/status", "Hello"]);

    assert_eq!(updates(&telegram, 0).await, json!(said));
    assert_eq!(updates(&telegram, 2).await, json!([said[1]]));
    assert_eq!(updates(&telegram, 3).await, json!([]));

    telegram.offer_again(&said[0]);
    assert_eq!(updates(&telegram, 3).await, json!([said[0]]));
    assert_eq!(updates(&telegram, 3).await, json!([]));
}

#[tokio::test]
async fn a_long_poll_ends_when_someone_speaks() {
    let telegram = Telegram::start().await;
    let speak = async {
        telegram.await_call("getUpdates").await;
        telegram.user(7).say("Hello")
    };

    let (polled, said) = tokio::join!(call(&telegram, "getUpdates", json!({ "timeout": 50 })), speak);

    assert_eq!(polled["result"], json!([said]));
}

#[tokio::test]
async fn a_press_is_answered_once_and_an_edit_must_change_something() {
    let telegram = Telegram::start().await;
    let person = telegram.user(7);
    let card = json!({ "chat_id": 7, "message_id": send(&telegram, "Merge?", "yes").await["result"]["message_id"] });

    let press = person.press("Approve").await;
    let answer = json!({ "callback_query_id": press["callback_query"]["id"], "text": "Done" });

    for accepted in [true, false] {
        assert_eq!(call(&telegram, "answerCallbackQuery", answer.clone()).await["ok"], accepted);
        assert_eq!(call(&telegram, "editMessageReplyMarkup", card.clone()).await["ok"], accepted);
    }
    assert_eq!(press["callback_query"]["data"], "yes");
    assert_eq!(person.toast(&press).await, "Done");
    assert_eq!(person.hears("Merge?").await.buttons, []);
}

#[tokio::test]
async fn a_webhook_gets_each_update_with_the_secret_until_it_accepts_it() {
    let telegram = Telegram::start().await;
    let secrets = Arc::new(Mutex::new(Vec::new()));
    let seen = secrets.clone();
    let receive = move |headers: HeaderMap| {
        let mut seen = seen.lock().unwrap();
        seen.push(headers["x-telegram-bot-api-secret-token"].to_str().unwrap().to_owned());
        std::future::ready(if seen.len() == 1 { StatusCode::BAD_GATEWAY } else { StatusCode::OK })
    };
    let bot = Loopback::serve(Router::new().fallback(receive)).await;
    call(&telegram, "setWebhook", json!({ "url": bot.url(), "secret_token": "hush" })).await;

    telegram.user(7).say("Hello");
    telegram.await_acknowledged().await;
    telegram.post("not JSON", Some("wrong")).await;

    assert_eq!(*secrets.lock().unwrap(), ["hush", "hush", "wrong"]);
    assert_eq!(call(&telegram, "getUpdates", json!({})).await["error_code"], 409);
    call(&telegram, "deleteWebhook", json!({})).await;
    assert_eq!(updates(&telegram, 0).await, json!([]));
}

#[tokio::test]
async fn files_go_both_ways_unless_they_are_too_big() {
    let telegram = Telegram::start().await;
    let (person, notes) = (telegram.user(7), File::text("notes.txt", "Content"));
    let get = async |file| call(&telegram, "getFile", person.send_file(file, "")["message"]["document"].take()).await;

    let path = get(&notes).await["result"]["file_path"].take();
    let download = format!("{}/file/bot{}/{}", telegram.url(), Telegram::TOKEN, path.as_str().unwrap());
    let form = Form::new().text("chat_id", "7").part("document", part(&notes));
    answer(http().post(format!("{}/bot{}/sendDocument", telegram.url(), Telegram::TOKEN)).multipart(form)).await;

    assert_eq!(bytes(http().get(download)).await, b"Content");
    assert_eq!(person.inbox()[0].files, std::slice::from_ref(&notes));
    assert_eq!(get(&File::oversized()).await["description"], "Bad Request: file is too big");
}

#[tokio::test]
async fn a_group_that_has_become_a_supergroup_tells_its_new_id() {
    let telegram = Telegram::start().await;
    telegram.migrate(-1, -1001);

    let refusal = call(&telegram, "sendMessage", json!({ "chat_id": -1, "text": "a" })).await;

    assert_eq!(refusal["parameters"]["migrate_to_chat_id"], -1001);
}
