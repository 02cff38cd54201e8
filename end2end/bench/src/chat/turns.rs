//! One message at a time, each sent once the last has been answered.

use std::path::Path;
use std::time::{Duration, Instant};

use futures::future::join_all;
use muster_testkit::{Mode, Person, Reply, Role, World};
use serde_json::json;

use super::connected::Connected;
use crate::Table;
use crate::figure::Unit;

const TURNS: usize = 50;
const CONVERSATIONS: i64 = 8;
const GREETING: &str = "Hello! What shall we build?";
/// Discord's messages come over the Gateway also when its interactions come by webhook.
const MODES: [(Mode, &str); 7] = [
    (Mode::TelegramPolling, "Telegram by polling"),
    (Mode::TelegramWebhook, "Telegram by webhook"),
    (Mode::SlackEvents, "Slack by webhook"),
    (Mode::SlackSocket, "Slack by Socket Mode"),
    (Mode::WhatsApp, "WhatsApp"),
    (Mode::DiscordGateway, "Discord"),
    (Mode::SignalOneAccount, "Signal"),
];

pub(super) async fn measure(binary: &Path, table: &Table) {
    for (mode, name) in MODES {
        let mut muster = Connected::to([mode], World::setup(binary)).await;
        muster.serve().await;
        muster.world.model.play(Role::Concierge, [Reply::text(GREETING)]);
        let person = muster.world.owner().pair(&muster.chats[0], 1).await;
        table.times(&format!("Chat turn, {name}"), turns(&person, "hello", GREETING).await);
    }

    let world = World::start(binary).await;
    world.model.play(Role::Concierge, [Reply::text(GREETING)]);
    let people = join_all((1..=CONVERSATIONS).map(|user| world.pair(user))).await;
    let began = Instant::now();
    let count = join_all(people.iter().map(|person| turns(person, "hello", GREETING))).await.concat().len();
    let rate = count as f64 / began.elapsed().as_secs_f64();
    let first = world.model.take_requests().remove(0).json().to_string();

    table.times("Chat turn, dashboard by GraphQL", dashboard_turns(&world).await);
    table.times("Command turn, `/status` on Telegram", turns(&people[0], "/status", "Nothing is under way").await);
    table.value("Chat turns a second, 8 conversations", &Unit::Rate.show(rate));
    table.value("First model request for \"hello\"", &Unit::Bytes.show(first.len() as f64));
}

async fn turns(person: &Person, text: &str, expected: &str) -> Vec<Duration> {
    let mut turns = Vec::new();
    for _ in 0..TURNS {
        let began = Instant::now();
        let answer = person.ask(text).await;
        assert!(answer.text.starts_with(expected), "{text:?} was answered with {:?}", answer.text);
        turns.push(answer.arrived - began);
    }
    turns
}

async fn dashboard_turns(world: &World) -> Vec<Duration> {
    let mut progress = world.subscribe("subscription { progress { taskId } }", json!({})).await;
    let mut turns = Vec::new();
    for _ in 0..TURNS {
        let began = Instant::now();
        world.graphql("mutation { sendChatMessage(text: \"hello\") { id } }", json!({})).await;
        let newest = "{ chat { messages(first: 1) { nodes { mine html } } } }";
        while world.graphql(newest, json!({})).await["messages"]["nodes"][0]["mine"] == true {
            progress.next().await;
        }
        turns.push(began.elapsed());
    }
    turns
}
