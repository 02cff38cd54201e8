#![cfg(target_os = "linux")]

use futures::{StreamExt, stream};
use muster_testkit::World;
use serde_json::json;

use crate::MUSTER;

/// More than the server keeps for those who are only a little behind.
const TASKS: usize = 600;
/// Of a field's alias, which makes each message that large.
const ALIAS_BYTES: usize = 128 * 1024;

#[tokio::test]
async fn a_reader_that_stops_holds_no_memory_and_then_gets_every_event_in_order() {
    let world = World::start(MUSTER).await;
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let query =
        format!(r#"subscription {{ events(after: "0") {{ kind taskId {}: cursor }} }}"#, "a".repeat(ALIAS_BYTES));
    let mut events = world.subscribe(&query, json!({})).await;
    events.until("the workspace", |event| event["kind"] == "workspace.created").await;
    let before = world.resident_bytes();

    let create = |n| world.create_task(json!({ "workspaceId": shop.id, "title": format!("Task {n}") }));
    let tasks: Vec<_> = stream::iter(0..TASKS).then(create).collect().await;

    let held = world.resident_bytes().saturating_sub(before);
    assert!(held < TASKS * ALIAS_BYTES / 3, "the server has grown by {held} bytes");
    for task in tasks {
        assert_eq!(events.next().await["taskId"], task.id);
    }
    let live = create(TASKS).await;
    assert_eq!(events.next().await["taskId"], live.id);
}
