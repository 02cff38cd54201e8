use muster_testkit::{Discord, Mode, Ping};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Socket, answer, http};

/// Of the direct messages with user 7.
pub(crate) const MESSAGES: &str = "channels/200000000000000007/messages";
pub(crate) const INTENTS: u64 = 1 << 9 | 1 << 12;

pub(crate) async fn call(discord: &Discord, method: Method, route: &str, body: Value) -> Value {
    let request = http().request(method, format!("{}/api/v10/{route}", discord.url()));
    let request = request.header("authorization", format!("Bot {}", Discord::TOKEN));
    answer(request.header("user-agent", "DiscordBot (https://example.com, 1)").json(&body)).await
}

pub(crate) fn card(ids: &[&str]) -> Value {
    let buttons =
        Vec::from_iter(ids.iter().map(|id| json!({ "type": 2, "style": 1, "label": "Approve", "custom_id": id })));
    json!({ "content": "Merge?", "components": [{ "type": 1, "components": buttons }] })
}

pub(crate) async fn identify(discord: &Discord, token: &str, intents: u64) -> Socket {
    let gateway = call(discord, Method::GET, "gateway/bot", json!({})).await;
    greet(&gateway["url"], json!({ "op": 2, "d": { "token": token, "intents": intents, "properties": {} } })).await
}

async fn greet(url: &Value, frame: Value) -> Socket {
    let mut socket = Socket::open(&format!("{}?v=10&encoding=json", url.as_str().unwrap())).await.unwrap();
    assert_eq!(socket.next().await["op"], 10);
    socket.send(frame).await;
    socket
}

async fn with_a_conversation() -> Discord {
    let discord = Discord::start(Mode::DiscordGateway).await;
    discord.user(7).say("Hello");
    discord
}

#[tokio::test]
async fn messages_that_discord_refuses_are_refused() {
    let discord = with_a_conversation().await;
    let messages = [
        (json!({ "content": " " }), 50_006),
        (json!({ "content": "a".repeat(2001) }), 50_035),
        (json!({ "content": "a", "nonce": "n".repeat(26) }), 50_035),
        (card(&["same", "same"]), 50_035),
        (card(&["1", "2", "3", "4", "5", "6"]), 50_035),
        (card(&[&"x".repeat(101)]), 50_035),
    ];

    for (message, code) in messages {
        assert_eq!(call(&discord, Method::POST, MESSAGES, message).await["code"], code);
    }
    let to_the_user = "channels/100000000000000007/messages";
    assert_eq!(call(&discord, Method::POST, to_the_user, card(&["a"])).await["code"], 10_003);
    assert_eq!(http().get(format!("{}/api/v10/users/@me", discord.url())).send().await.unwrap().status(), 401);
    assert_eq!(discord.sent(), []);
}

#[tokio::test]
async fn a_mention_pings_unless_it_is_disallowed_and_a_nonce_counts_once() {
    let discord = with_a_conversation().await;
    let quiet =
        json!({ "content": "@everyone", "allowed_mentions": { "parse": [] }, "nonce": "a", "enforce_nonce": true });

    for message in [quiet.clone(), quiet, json!({ "content": "@everyone" })] {
        call(&discord, Method::POST, MESSAGES, message).await;
    }

    let pings = Vec::from_iter(discord.sent().into_iter().map(|sent| sent.pings));
    assert_eq!(pings, [vec![], vec![Ping::Crowd("@everyone".into())]]);
}

#[tokio::test]
async fn an_interaction_takes_one_response_and_an_edit_keeps_what_it_leaves_out() {
    let discord = with_a_conversation().await;
    call(&discord, Method::POST, MESSAGES, card(&["yes"])).await;
    let press = &discord.user(7).press("Approve").await["d"];
    let callback =
        format!("interactions/{}/{}/callback", press["id"].as_str().unwrap(), press["token"].as_str().unwrap());

    for code in [Value::Null, json!(40_060)] {
        let update = json!({ "type": 7, "data": { "content": "Approved" } });
        assert_eq!(call(&discord, Method::POST, &callback, update).await["code"], code);
    }
    assert_eq!(discord.user(7).hears("Approved").await.buttons.len(), 1);
}

#[tokio::test]
async fn a_bad_identify_closes_the_gateway() {
    let discord = Discord::start(Mode::DiscordGateway).await;

    assert_eq!(identify(&discord, "wrong", INTENTS).await.next().await, 4004);
    assert_eq!(identify(&discord, Discord::TOKEN, INTENTS | 1 << 15).await.next().await, 4014);
}

#[tokio::test]
async fn a_resume_replays_what_was_missed_and_chatter_comes_without_its_content() {
    let discord = Discord::start(Mode::DiscordGateway).await;
    let mut first = identify(&discord, Discord::TOKEN, INTENTS).await;
    let ready = first.next().await["d"].take();
    let resume = |session: &Value| {
        greet(
            &ready["resume_gateway_url"],
            json!({ "op": 6, "d": { "token": Discord::TOKEN, "session_id": session, "seq": 1 } }),
        )
    };

    discord.drop_connection();
    discord.user(7).say("Private");
    discord.user(7).in_group(-1).say("Chatter");

    assert_eq!(first.next().await, Value::Null);
    assert_eq!(resume(&json!("unknown")).await.next().await["op"], 9);
    let mut second = resume(&ready["session_id"]).await;
    assert_eq!(second.next().await["d"]["content"], "Private");
    assert_eq!(second.next().await["d"]["content"], "");
    assert_eq!(second.next().await["t"], "RESUMED");
}
