//! What a page costs is counted in bytes and queries, which no busy machine can change. `bin/bench` has the times.

use futures::StreamExt;
use muster_testkit::World;
use muster_testkit::world::Client;
use reqwest::Method;
use serde_json::json;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};
use sqlx::{AssertSqlSafe, ConnectOptions, Row};

use crate::MUSTER;

const PAGES: [&str; 5] = ["/", "/w/shop", "/tasks/1", "/activity", "/agents"];

struct Cost {
    bytes: usize,
    queries: Vec<String>,
}

async fn add_tasks(world: &World, hundreds: usize) {
    let ten: String =
        (0..10).map(|n| format!(r#"t{n}: createTask(input: {{ workspaceId: 1, title: "Work" }}) {{ id }} "#)).collect();
    let mutation = format!("mutation {{ {ten} }}");
    let add = async |_| assert!(world.response(&mutation, json!({})).await["errors"].is_null());
    futures::stream::iter(0..hundreds * 10).for_each_concurrent(32, add).await;
}

async fn costs(world: &mut World, readers: &[Client]) -> Vec<Cost> {
    world.set_env("MUSTER_LOG", "trace");
    world.restart().await;
    let mut costs = Vec::new();
    for (reader, path) in readers.iter().flat_map(|reader| PAGES.map(|path| (reader, path))) {
        let read = async || {
            reader.http(Method::GET, path).send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
        };
        // By the second time, the server has done what it does on starting.
        read().await;
        let (logged, bytes) = (world.log().len(), read().await.len());
        let queries =
            world.log()[logged..].lines().filter_map(|line| Some(line.split_once("sql: ")?.1.to_owned())).collect();
        costs.push(Cost { bytes, queries });
    }
    world.unset_env("MUSTER_LOG");
    world.restart().await;
    costs
}

async fn plan(database: &mut SqliteConnection, query: &str) -> String {
    let steps = sqlx::query(AssertSqlSafe(format!("EXPLAIN QUERY PLAN {query}"))).fetch_all(database).await.unwrap();
    steps.iter().map(|step| step.get::<&str, _>("detail")).collect::<Vec<_>>().join("; ")
}

#[tokio::test]
async fn pages_cost_at_ten_thousand_tasks_what_they_do_at_a_hundred() {
    let mut world = World::start(MUSTER).await;
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let readers = [world.owner().clone(), world.teammate("ben", "MEMBER", &[&shop]).await.client];
    add_tasks(&world, 1).await;
    let small = costs(&mut world, &readers).await;

    add_tasks(&world, 99).await;
    let mut database = SqliteConnectOptions::new().filename(world.data().join("muster.db")).connect().await.unwrap();
    let columns = "kind, topic, actor, summary, for_admins, workspace_id, task_id, created_at";
    for _ in 0..19 {
        let copy = format!(
            "INSERT INTO events ({columns}) SELECT {columns} FROM events WHERE task_id > 1 ORDER BY id LIMIT 10000"
        );
        sqlx::query(AssertSqlSafe(copy)).execute(&mut database).await.unwrap();
    }
    let large = costs(&mut world, &readers).await;

    for ((small, large), path) in small.iter().zip(&large).zip(PAGES.iter().cycle()) {
        assert!(large.bytes < small.bytes * 11 / 10, "{path}: {} bytes, from {}", large.bytes, small.bytes);
        assert!(
            !large.queries.is_empty() && large.queries.len() == small.queries.len(),
            "{path}: {:#?}",
            large.queries
        );
        // A search among no ids is written so, and reads nothing.
        for query in large.queries.iter().filter(|query| !query.contains("? = ?")) {
            let plan = plan(&mut database, query).await;
            let sorts_page = plan.contains("TEMP B-TREE FOR ORDER BY") && query.contains(" LIMIT ");
            let reads_all = plan.contains("SCAN tasks") || (plan.contains("SCAN events") && query.contains(" WHERE "));
            assert!(
                !(reads_all || sorts_page && (plan.contains(" tasks ") || plan.contains(" events "))),
                "{path}: {query}\n{plan}"
            );
        }
    }
    let board = world.graphql("{ workspace(id: 1) { board { tasks { totalCount } } } }", json!({})).await;
    assert_eq!(board["board"][0]["tasks"]["totalCount"], 10_000);
}
