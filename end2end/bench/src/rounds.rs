//! What a durable tool round costs: from one answer of the model to the next request, as the model sees it.

use std::path::Path;
use std::time::Duration;

use futures::future::join_all;
use muster_testkit::{Reply, Role, World};
use serde_json::json;

use crate::Table;
use crate::runs::repository;

pub(crate) async fn measure(binary: &Path, table: &Table) {
    for (runs, rounds) in [(1, 20), (1, 200), (32, 20)] {
        let Measured { gaps, span, stored_bytes } = run(binary, runs, rounds).await;
        if runs == 1 {
            table.times(&format!("Tool round that reads 2 KB, in a run of {rounds}"), gaps);
            table.value(
                &format!("Stored for each round of that run of {rounds}"),
                &format!("{:.1} KB", stored_bytes as f64 / rounds as f64 / 1e3),
            );
        } else {
            table.value(
                &format!("Tool rounds a second, {runs} runs of {rounds}"),
                &format!("{:.0}", gaps.len() as f64 / span.as_secs_f64()),
            );
            table.times(&format!("Tool round, with {runs} runs at once"), gaps);
        }
    }
}

struct Measured {
    gaps: Vec<Duration>,
    /// From the first request to the last, so it holds the laying out of the checkouts too.
    span: Duration,
    stored_bytes: u64,
}

async fn run(binary: &Path, runs: usize, rounds: usize) -> Measured {
    let (mut world, repo) = (World::setup(binary).without_telegram().start().await, repository(100));
    let shop = world.workspace("shop", &repo, Some("true")).await;
    // A long run without a prompt cache would reach the default cap. A price keeps every call reserved and settled.
    let price = r#"mutation { setPrice(input: { model: "scripted", input: 0.1, output: 0.1 }) { model } }"#;
    world.graphql(price, json!({})).await;
    let before = stored_bytes(&mut world).await;
    world.model.script(Role::Coder, move |request| match request.round() < rounds {
        true => Reply::call("read_file", json!({ "path": format!("0/{}.txt", request.round() % 100) })),
        false => Reply::text("Read them."),
    });
    let mut events = world.subscribe("subscription { events(after: \"0\") { kind } }", json!({})).await;
    join_all((0..runs).map(|_| world.task(&shop, "Read files"))).await;
    for _ in 0..runs {
        events.until("a run to end", |event| event["kind"] == "task.completed").await;
    }

    let mut requests = world.model.take_requests();
    let span = requests[requests.len() - 1].arrived - requests[0].arrived;
    // Each task's prompt has its number, and the sort keeps the order within a task.
    requests.sort_by(|one, other| one.prompt().cmp(other.prompt()));
    let same_run = requests.windows(2).filter(|pair| pair[0].prompt() == pair[1].prompt());
    let gaps = same_run.map(|pair| pair[1].arrived - pair[0].answered().expect("an answer")).collect();
    Measured { gaps, span, stored_bytes: stored_bytes(&mut world).await - before }
}

/// The size of the database once its log has been folded into it, which stopping the server does.
async fn stored_bytes(world: &mut World) -> u64 {
    world.stop().await;
    let files =
        ["muster.db", "muster.db-wal"].map(|name| world.data().join(name).metadata().map_or(0, |file| file.len()));
    world.serve().await;
    files.iter().sum()
}
