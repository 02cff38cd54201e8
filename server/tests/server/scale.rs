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

async fn add_hundred_tasks(world: &World) {
    let ten: String =
        (0..10).map(|n| format!(r#"t{n}: createTask(input: {{ workspaceId: 1, title: "Work" }}) {{ id }} "#)).collect();
    let mutation = format!("mutation {{ {ten} }}");
    let add = async |_| assert!(world.response(&mutation, json!({})).await["errors"].is_null());
    futures::stream::iter(0..10).for_each(add).await;
}

async fn open(world: &World) -> SqliteConnection {
    SqliteConnectOptions::new().filename(world.data().join("muster.db")).connect().await.unwrap()
}

/// Makes ten thousand tasks of the hundred, with twenty events each. The API would take a minute over that.
async fn multiply(database: &mut SqliteConnection) {
    let columns = "kind, topic, actor, summary, for_admins, workspace_id, created_at";
    let hundred_more = "UPDATE copies SET id = id + 100; INSERT INTO tasks SELECT * FROM copies;";
    let script = format!(
        "BEGIN IMMEDIATE;
        CREATE TEMP TABLE copies AS SELECT * FROM tasks;
        {}
        UPDATE task_counts SET count = count * 100;
        UPDATE numbers SET last = 10000;
        INSERT INTO events ({columns}, task_id) SELECT model.*, tasks.id
            FROM (SELECT {columns} FROM events WHERE task_id > 1 LIMIT 20) AS model, tasks WHERE tasks.id > 1;
        COMMIT",
        hundred_more.repeat(99)
    );
    sqlx::raw_sql(AssertSqlSafe(script)).execute(database).await.unwrap();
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
        costs.push(Cost { bytes, queries: queries_in(&world.log()[logged..]) });
    }
    world.unset_env("MUSTER_LOG");
    world.restart().await;
    costs
}

fn queries_in(log: &str) -> Vec<String> {
    log.lines().filter_map(|line| Some(line.split_once("sql: ")?.1.to_owned())).collect()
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
    add_hundred_tasks(&world).await;
    let small = costs(&mut world, &readers).await;

    let mut database = open(&world).await;
    multiply(&mut database).await;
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

#[tokio::test]
async fn a_search_starts_from_its_matches_whatever_else_narrows_it() {
    let mut world = World::start(MUSTER).await;
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let site = world.create_workspace(json!({ "name": "site" })).await;
    let member = world.teammate("ben", "MEMBER", &[&shop, &site]).await.client;
    add_hundred_tasks(&world).await;
    world.set_env("MUSTER_LOG", "trace");
    world.restart().await;

    let searches = r#"{
        tasks(search: "work") { totalCount }
        pending: tasks(search: "work", status: PENDING) { totalCount }
        workspace(id: 1) {
            board(filter: { search: "work", agentId: 1 }) { status }
            labelled: board(filter: { label: "bug" }) { status }
        }
    }"#;
    assert_eq!(member.response(searches, json!({})).await["data"]["tasks"]["totalCount"], 100);

    let mut database = open(&world).await;
    let mut queries = queries_in(&world.log());
    queries.retain(|query| query.contains(" MATCH "));
    assert_eq!(queries.len(), 6);
    for query in queries {
        let plan = plan(&mut database, &query).await;
        let first = plan.split(';').next().unwrap();
        assert!(first.contains("(id=?") || first.contains(" id=?") || first.contains("rowid=?"), "{query}\n{plan}");
    }
}
