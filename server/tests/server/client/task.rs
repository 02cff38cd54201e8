use std::process::Stdio;

use futures::{StreamExt, stream};
use muster_testkit::World;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::{connected, parsed, printed, refused};
use crate::MUSTER;

#[tokio::test]
async fn a_task_is_created_shown_cancelled_and_taken_up_again() {
    let world = connected(World::start(MUSTER).await);
    world.create_workspace(json!({ "name": "shop" })).await;

    let created =
        parsed(&world, &["task", "create", "Fix the cart", "-p", "High", "-l", "bug", "-d", "- It is empty."]).await;
    let number = created["number"].to_string();

    let shown = printed(&world, &["task", "show", &format!("#{number}")]).await;
    for expected in ["Fix the cart", "pending", "high", "bug", "    - It is empty.", &format!("/tasks/{number}")] {
        assert!(shown.contains(expected), "{expected} in {shown}");
    }
    assert_eq!(parsed(&world, &["task", "cancel", &number]).await["status"], "CANCELLED");
    assert_eq!(parsed(&world, &["task", "retry", &number]).await["status"], "PENDING");
}

#[tokio::test]
async fn a_description_may_come_from_stdin() {
    let world = connected(World::start(MUSTER).await);
    world.create_workspace(json!({ "name": "shop" })).await;
    let mut command = world.command(&["task", "create", "Piped", "--description", "-"]);
    let mut create = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();

    create.stdin.take().unwrap().write_all(b"One.\nTwo.\n").await.unwrap();

    assert!(create.wait().await.unwrap().success());
    let number = world.await_task("Piped").await.id;
    assert_eq!(parsed(&world, &["task", "show", &number]).await["description"], "One.\nTwo.");
}

#[tokio::test]
async fn one_key_makes_one_task() {
    let world = connected(World::start(MUSTER).await);
    world.create_workspace(json!({ "name": "shop" })).await;
    let create = |title| ["task", "create", title, "--idempotency-key", "nightly"];

    assert_eq!(parsed(&world, &create("Tidy")).await["number"], parsed(&world, &create("Tidy")).await["number"]);
    refused(&world, &create("Another"), 6).await;
    printed(&world, &["task", "create", "Tidy"]).await;

    assert_eq!(parsed(&world, &["task", "list"]).await.as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_list_is_filtered_and_reads_on_past_one_page() {
    let world = connected(World::start(MUSTER).await);
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    world.create_workspace(json!({ "name": "blog" })).await;
    let create = |n| world.create_task(json!({ "workspaceId": shop.id, "title": format!("Fault {n}") }));
    stream::iter(0..205).map(create).buffer_unordered(16).count().await;
    printed(&world, &["task", "create", "Write a post", "--workspace", "blog"]).await;
    let count =
        async |filter: &[&str]| parsed(&world, &[&["task", "list"], filter].concat()).await.as_array().unwrap().len();

    assert_eq!(count(&["--limit", "203"]).await, 203);
    assert_eq!(count(&["--limit", "999", "--status", "pending"]).await, 206);
    assert_eq!(count(&["--workspace", "blog"]).await, 1);
    assert_eq!(count(&["--search", "post"]).await, 1);
    assert_eq!(printed(&world, &["task", "list", "--status", "in-progress"]).await, "No tasks.\n");
    assert!(printed(&world, &["task", "list"]).await.ends_with("There are more. Raise --limit to see them.\n"));
    assert!(refused(&world, &["task", "create", "Where?"], 2).await.contains("--workspace"));
}

#[tokio::test]
async fn a_task_cannot_steer_the_terminal() {
    let world = connected(World::start(MUSTER).await);
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let description = "\u{1b}]0;title\u{7}\u{9b}2J\rnaïve 日本語\nStatus  completed";
    let input = json!({ "workspaceId": shop.id, "title": "Left \u{202e}right", "description": description });
    let task = world.create_task(input).await;

    for arguments in [&["task", "list"][..], &["task", "show", &task.id], &["task", "show", &task.id, "--json"]] {
        let output = printed(&world, arguments).await;
        assert!(!output.contains(['\u{1b}', '\u{7}', '\u{9b}', '\r', '\u{202e}']), "{output:?}");
    }
    assert!(printed(&world, &["task", "show", &task.id]).await.ends_with("naïve 日本語\n    Status  completed\n"));
    assert_eq!(parsed(&world, &["task", "show", &task.id]).await["description"], description);
}
