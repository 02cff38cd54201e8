use muster_testkit::World;
use reqwest::Method;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use serde_json::{Value, json};

use crate::MUSTER;
use crate::visits::{VIEWER, code, status};

/// A field of a task that fails, and may not be null.
const FAILING: &str = r#"comments(after: "no cursor") { nodes { id } }"#;

#[tokio::test]
async fn a_failed_field_makes_null_of_the_nearest_that_may_be() {
    let world = World::start(MUSTER).await;
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let parent = world.create_task(json!({ "workspaceId": shop.id, "title": "Parent" })).await;
    let child = world.create_task(json!({ "workspaceId": shop.id, "title": "Child", "parentId": parent.id })).await;
    let (task, child) = (format!("task(id: {})", parent.id), format!("task(id: {})", child.id));

    for (query, data) in [
        (format!("{{ {task} {{ {FAILING} }} }}"), json!({ "task": null })),
        (
            format!("{{ a: {task} {{ id {FAILING} }} b: {task} {{ title }} }}"),
            json!({ "a": null, "b": { "title": "Parent" } }),
        ),
        (format!("{{ {task} {{ id subtasks {{ id {FAILING} }} }} }}"), json!({ "task": null })),
        (
            format!("{{ {child} {{ title parent {{ id }} ...F }} }} fragment F on Task {{ parent {{ {FAILING} }} }}"),
            json!({ "task": { "title": "Child", "parent": null } }),
        ),
        (format!("{{ viewer {{ id }} tasks {{ nodes {{ id {FAILING} }} }} }}"), Value::Null),
    ] {
        let response = world.response(&query, json!({})).await;
        assert_eq!((response.get("data"), code(&response)), (Some(&data), "INVALID"), "{query}");

        let by_socket = world.subscribe(&query, json!({})).await.ended().await;
        assert_eq!(by_socket[0]["payload"]["data"], data, "{query}");
    }
}

#[tokio::test]
async fn only_a_request_that_was_not_run_has_a_status_of_400() {
    let world = World::start(MUSTER).await;
    let post = |query: &str| {
        let request = world.owner().http(Method::POST, "/graphql").json(&json!({ "query": query }));
        request.header(ACCEPT, "application/graphql-response+json, application/json;q=0.9")
    };

    assert_eq!(status(post("{ nothing }")).await, 400);
    assert_eq!(status(post(r#"mutation { cancelTask(id: 99) { id } }"#)).await, 200);
}

#[tokio::test]
async fn a_body_must_say_that_it_is_json() {
    let world = World::start(MUSTER).await;
    let post = || world.owner().http(Method::POST, "/graphql").body(json!({ "query": VIEWER }).to_string());

    assert_eq!(status(post()).await, 415);
    assert_eq!(status(post().header(CONTENT_TYPE, "text/plain")).await, 415);
    assert_eq!(status(post().header(CONTENT_TYPE, "Application/JSON; charset=utf-8")).await, 200);
}
