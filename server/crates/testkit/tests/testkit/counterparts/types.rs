//! Events and answers, type-checked against each platform's published types.

use muster_testkit::{Chat, Discord, File, Mode, Slack, Telegram};
use reqwest::Method;
use serde_json::{Value, json};

use super::{do_everything, judge};
use crate::{discord, slack, telegram};

#[tokio::test]
#[ignore = "needs the npm packages of end2end"]
async fn all_that_telegram_slack_and_discord_emit_has_the_published_types() {
    let mut emitted = [from_telegram().await, from_slack().await, from_discord().await].concat();
    assert!(emitted.len() > 100, "{emitted:#?}");
    // These show that the check can fail.
    let planted = [
        json!(["telegram", "update", { "update_id": 1, "message": { "text": "Planted" } }]),
        json!(["slack", "events_api", { "event": { "type": "message", "text": "Planted" } }]),
        json!(["discord", "frame", { "op": 0, "s": 1, "t": "MESSAGE_CREATE", "d": { "content": "Planted" } }]),
    ];
    emitted.extend(planted.clone());

    let faults = judge("node", "types.js", &emitted.into()).await;

    let faulty = Vec::from_iter(faults.as_array().unwrap().iter().map(|fault| fault["payload"].clone()));
    assert!(faulty == planted, "{faults:#}");
}

async fn from_telegram() -> Vec<Value> {
    let telegram = Telegram::start().await;
    let person = telegram.user(7);
    let id = telegram::send(&telegram, "Merge?", "yes").await["result"]["message_id"].take();
    do_everything(telegram.mode, &person, &person.card("Approve").await);
    telegram.migrate(-2, -1002);
    let calls = [
        ("getMe", json!({})),
        ("getWebhookInfo", json!({})),
        ("getFile", person.send_file(&File::voice("Hello"), "")["message"]["voice"].take()),
        ("editMessageText", json!({ "chat_id": 7, "message_id": id, "text": "Merged" })),
    ];
    for (method, parameters) in calls {
        assert_eq!(telegram::call(&telegram, method, parameters).await["ok"], true);
    }
    emitted(&telegram)
}

async fn from_slack() -> Vec<Value> {
    let slack = Slack::start(Mode::SlackEvents).await;
    let person = slack.user(7);
    person.say("Hello");
    let mut card = slack::card(json!({ "type": "text", "text": "Merge?" }), "yes");
    card["ts"] = slack::call(&slack, "chat.postMessage", card.clone()).await["ts"].take();
    slack::call(&slack, "chat.update", card).await;
    slack::call(&slack, "auth.test", json!({})).await;
    slack::call(&slack, "users.info?user=U00000007", Value::Null).await;
    do_everything(slack.mode, &person, &person.card("Approve").await);
    slack::call(&slack, "conversations.info?channel=C00000001", Value::Null).await;
    emitted(&slack)
}

async fn from_discord() -> Vec<Value> {
    let discord = Discord::start(Mode::DiscordGateway).await;
    let person = discord.user(7);
    let _socket = discord::identify(&discord, Discord::TOKEN, discord::INTENTS).await;
    discord.await_connected().await;
    person.say("Hello");
    discord::call(&discord, Method::POST, discord::MESSAGES, discord::card(&["yes"])).await;
    do_everything(discord.mode, &person, &person.card("Approve").await);
    let channels = ["channels/200000000000000007", "channels/300000000000000001", "channels/400000000001000100"];
    for route in channels.into_iter().chain(["users/@me", "applications/@me"]) {
        discord::call(&discord, Method::GET, route, json!({})).await;
    }
    let commands = json!([{ "name": "muster", "description": "Asks Muster" }]);
    discord::call(&discord, Method::PUT, "applications/900000000000000001/commands", commands).await;
    emitted(&discord)
}

/// Without the events that are meant to be of no known type.
fn emitted(chat: &Chat) -> Vec<Value> {
    assert_eq!(chat.refusals(), [""; 0]);
    let known =
        chat.emitted().into_iter().filter(|(_, it)| !it.to_string().to_lowercase().contains("not_invented_yet"));
    known.map(|(kind, payload)| json!([chat.mode.platform(), kind, payload])).collect()
}
