//! From a person's message to the reply. The model's own time, some microseconds, is left in.

use std::path::Path;
use std::time::Instant;

use futures::future::join_all;
use muster_testkit::{Reply, Role, World};
use serde_json::json;

use crate::Table;

const TURNS: usize = 50;
const CONVERSATIONS: i64 = 8;

pub(crate) async fn measure(binary: &Path, table: &Table) {
    let world = World::start(binary).await;
    world.model.play(Role::Concierge, [Reply::text("Hello! What shall we build?")]);
    table.times("Chat turn, Telegram by polling", telegram_turns(&world, 1).await);
    let first = world.model.take_requests().remove(0).json().to_string();
    table.value("First model request for \"hello\"", &format!("{:.1} KB", first.len() as f64 / 1e3));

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
    table.times("Chat turn, dashboard by GraphQL", turns);

    let began = Instant::now();
    let turns = join_all((0..CONVERSATIONS).map(|index| telegram_turns(&world, 10 + index))).await.concat();
    table.value(
        "Chat turns a second, 8 conversations",
        &format!("{:.0}", turns.len() as f64 / began.elapsed().as_secs_f64()),
    );

    let world = World::setup(binary).webhook().start().await;
    world.model.play(Role::Concierge, [Reply::text("Hello! What shall we build?")]);
    table.times("Chat turn, Telegram by webhook", telegram_turns(&world, 1).await);
}

async fn telegram_turns(world: &World, user: i64) -> Vec<std::time::Duration> {
    let person = world.pair(user).await;
    let mut turns = Vec::new();
    for _ in 0..TURNS {
        let began = Instant::now();
        turns.push(person.ask("hello").await.arrived - began);
    }
    turns
}
