use muster_testkit::{File, Mode, Ping, SendFailure, Slack, slack};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::support::{Hook, Socket, answer, bytes, http};

fn request(slack: &Slack, method: &str, token: &str) -> RequestBuilder {
    http().post(format!("{}/api/{method}", slack.url())).bearer_auth(token)
}

/// Without a body if the parameters are null.
pub(crate) async fn call(slack: &Slack, method: &str, parameters: Value) -> Value {
    let request = request(slack, method, Slack::BOT_TOKEN);
    answer(if parameters.is_null() { request } else { request.json(&parameters) }).await
}

pub(crate) fn card(element: Value, value: &str) -> Value {
    let text = json!({ "type": "rich_text", "elements": [{ "type": "rich_text_section", "elements": [element] }] });
    let label = json!({ "type": "plain_text", "text": "Approve" });
    let button = json!({ "type": "button", "text": label, "action_id": "first", "value": value });
    json!({ "channel": "D00000007", "text": "A card", "blocks": [text, { "type": "actions", "elements": [button] }] })
}

async fn with_a_conversation(mode: Mode) -> Slack {
    let slack = Slack::start(mode).await;
    slack.user(7).say("Hello");
    slack
}

#[test]
fn the_signature_is_that_of_slacks_published_example() {
    let body = "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&\
                channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&\
                response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F\
                96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c";
    assert_eq!(
        slack::sign("8f742231b10e8888abcd99yyyzzz85a5", 1_531_420_618, body),
        "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503"
    );
}

#[tokio::test]
async fn calls_that_slack_refuses_are_refused() {
    let slack = with_a_conversation(Mode::SlackEvents).await;
    slack.user(7).in_topic(100).say("Hello");
    let text = |text: &str| json!({ "type": "text", "text": text });
    let posts = [
        (json!({ "channel": "D00000008", "text": "a" }), "channel_not_found"),
        (json!({ "channel": "D00000007" }), "no_text"),
        (json!({ "channel": "D00000007", "text": "a", "thread_ts": "1800000000.0001" }), "invalid_thread_ts"),
        (card(text(""), "ok"), "invalid_blocks"),
        (card(text("a"), &"x".repeat(2001)), "invalid_blocks"),
        (card(json!({ "type": "text", "text": "a", "style": { "loud": true } }), "ok"), "invalid_blocks"),
        (card(text(&"a".repeat(13_001)), "ok"), "msg_blocks_too_long"),
    ];

    for (parameters, error) in posts {
        assert_eq!(call(&slack, "chat.postMessage", parameters).await["error"], error);
    }
    assert_eq!(answer(request(&slack, "auth.test", "xoxb-wrong")).await["error"], "invalid_auth");
    assert_eq!(call(&slack, "apps.connections.open", json!({})).await["error"], "not_allowed_token_type");
    assert_eq!(call(&slack, "users.info", json!({ "user": "U00000007" })).await["error"], "invalid_arguments");
    assert_eq!((slack.sent().len(), slack.refusals().len()), (0, 10));
}

#[tokio::test]
async fn what_is_not_escaped_pings() {
    let slack = with_a_conversation(Mode::SlackEvents).await;

    for text in ["&lt;!channel&gt; *a*", "<!channel>"] {
        call(&slack, "chat.postMessage", json!({ "channel": "D00000007", "text": text, "mrkdwn": false })).await;
    }

    let sent = slack.sent();
    assert_eq!((&*sent[0].text, &*sent[0].pings), ("<!channel> *a*", &[][..]));
    assert_eq!(sent[1].pings, [Ping::Crowd("channel".into())]);
}

#[tokio::test]
async fn a_rate_limit_tells_how_long_to_wait() {
    let slack = with_a_conversation(Mode::SlackEvents).await;
    slack.fail_next_send(SendFailure::TooManyRequests { retry_after: 3 });

    let post = request(&slack, "chat.postMessage", Slack::BOT_TOKEN).form(&[("channel", "D00000007"), ("text", "a")]);
    let response = post.send().await.unwrap();

    assert_eq!((response.status().as_u16(), response.headers()["retry-after"].to_str().unwrap()), (429, "3"));
}

#[tokio::test]
async fn a_mention_comes_twice_and_the_bots_own_message_comes_back() {
    let slack = Slack::start(Mode::SlackEvents).await;
    let hook = Hook::on(&slack, &[200]).await;

    slack.user(7).in_group(-1).mention("a < b");
    call(&slack, "chat.postMessage", json!({ "channel": "C00000001", "text": "Yes" })).await;
    slack.await_acknowledged().await;

    let events = Vec::from_iter(hook.events().iter().map(|it| json!([it["event"]["type"], it["event"]["text"]])));
    let said = "<@U0MUSTER> a &lt; b";
    assert_eq!(json!(events), json!([["app_mention", said], ["message", said], ["message", "Yes"]]));
}

#[tokio::test]
async fn a_download_without_the_token_gets_a_login_page() {
    let slack = Slack::start(Mode::SlackEvents).await;
    let shared = slack.user(7).send_file(&File::text("a.txt", "Content"), "");
    let download = || http().get(shared["event"]["files"][0]["url_private_download"].as_str().unwrap());

    assert_eq!(bytes(download().bearer_auth(Slack::BOT_TOKEN)).await, b"Content");
    assert!(bytes(download()).await.starts_with(b"<!DOCTYPE html>"));
}

#[tokio::test]
async fn an_envelope_comes_again_until_it_is_acknowledged() {
    let slack = with_a_conversation(Mode::SlackSocket).await;

    for attempt in 0..2 {
        let opened = answer(request(&slack, "apps.connections.open", Slack::APP_TOKEN)).await;
        let mut socket = Socket::open(opened["url"].as_str().unwrap()).await.unwrap();
        assert!(Socket::open(opened["url"].as_str().unwrap()).await.is_none(), "an address works once");
        assert_eq!(socket.next().await["type"], "hello");
        let envelope = socket.next().await;
        assert_eq!(envelope["payload"]["event"]["text"], "Hello");
        assert!(envelope["retry_attempt"].as_u64() >= Some(attempt));
        if attempt == 1 {
            socket.send(json!({ "envelope_id": envelope["envelope_id"] })).await;
            slack.await_acknowledged().await;
        }
        slack.drop_connection();
    }
}
