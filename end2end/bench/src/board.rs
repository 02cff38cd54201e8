//! Filling a board, and loading it through the API and as a page.

use std::path::Path;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use muster_testkit::World;
use reqwest::header::COOKIE;
use serde_json::json;

use crate::{Table, start};

const LOADS: usize = 100;
const CONNECTIONS: usize = 16;
const BOARD: &str = "query($id: ID!) { workspace(id: $id) { name board(first: 30) { status tasks {
    totalCount pageInfo { hasNextPage endCursor }
    nodes { id number title status stage priority statusReason activity tokens agent { name } pendingApproval { id } }
} } } }";

pub(crate) async fn measure(binary: &Path, table: &Table) {
    let world = World::setup(binary).without_telegram().start().await;
    let (shop, cookie) = (world.create_workspace(json!({ "name": "shop" })).await, world.login().await);
    // One in four is cancelled, so that more than one column is full.
    let create = async |n: usize| {
        let task =
            world.create_task(json!({ "workspaceId": shop.id, "title": format!("Mend fault {n} in the cart") })).await;
        n.is_multiple_of(4).then_some(task.id)
    };
    let mut created = 0;
    for (size, label) in [(100, "100"), (10_000, "10,000")] {
        let began = Instant::now();
        let unwanted: Vec<_> = stream::iter(created..size).map(create).buffer_unordered(CONNECTIONS).collect().await;
        if size > 100 {
            let rate = (size - created) as f64 / began.elapsed().as_secs_f64();
            table.value("Task creations a second, 16 connections", &format!("{rate:.0}"));
        }
        created = size;
        let cancel =
            async |id| world.graphql("mutation($id: ID!) { cancelTask(id: $id) { id } }", json!({ "id": id })).await;
        stream::iter(unwanted.into_iter().flatten()).map(cancel).buffer_unordered(CONNECTIONS).count().await;

        let query = async || drop(world.graphql(BOARD, json!({ "id": shop.id })).await);
        table.times(&format!("Board by GraphQL, {label} tasks"), repeat(query).await);
        let page = async || {
            let response = world.get("/w/shop").header(COOKIE, &cookie).send().await.expect("the board");
            assert!(response.text().await.expect("its body").contains("in the cart"));
        };
        table.times(&format!("Board as a rendered page, {label} tasks"), repeat(page).await);
    }
    table.value("Memory after all that", &start::resident(&world));
}

async fn repeat(job: impl AsyncFn()) -> Vec<Duration> {
    let mut samples = Vec::new();
    for _ in 0..LOADS {
        let began = Instant::now();
        job().await;
        samples.push(began.elapsed());
    }
    samples
}
