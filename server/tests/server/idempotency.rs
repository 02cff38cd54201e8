use muster_testkit::World;
use serde_json::json;

use crate::MUSTER;
use crate::visits::code;

#[tokio::test]
async fn a_repeat_gives_the_first_result_also_after_a_kill() {
    let mut world = World::start(MUSTER).await;
    let creations = [
        (r#"createWorkspace(input: { name: "Shop" }"#, "id"),
        (r#"createTask(input: { workspaceId: 1, title: "Work" }"#, "id"),
        (r#"commentOnTask(id: 1, text: "Soon""#, "id"),
        (r#"saveArtifact(input: { workspaceId: 1, path: "a", text: "", after: 0 }"#, "id"),
        (r#"createAgent(name: "Second", role: "coder""#, "id"),
        (r#"createRole(input: { name: "writer", basedOn: "coder", prompt: "Write." }"#, "name"),
        (r#"sendChatMessage(text: "/help""#, "id"),
    ];
    let mutations = creations
        .iter()
        .enumerate()
        .map(|(key, (call, field))| format!(r#"{call}, idempotencyKey: "{key}") {{ {field} }}"#));
    let mutation = format!("mutation {{ {} }}", mutations.collect::<String>());
    let first = world.response(&mutation, json!({})).await;
    assert!(first["errors"].is_null(), "{first}");
    world.restart().await;
    assert_eq!(world.response(&mutation, json!({})).await, first);

    let respelled = r#"mutation($input: CreateTaskInput!) { createTask(idempotencyKey: "1", input: $input) { id } }"#;
    assert_eq!(world.graphql(respelled, json!({ "input": { "title": "Work", "workspaceId": 1 } })).await["id"], "1");
    assert_eq!(
        code(&world.response(respelled, json!({ "input": { "title": "Play", "workspaceId": 1 } })).await),
        "CONFLICT"
    );
}

#[tokio::test]
async fn a_secret_is_neither_made_nor_shown_twice() {
    let world = World::start(MUSTER).await;
    let mutation = r#"mutation { createApiToken(name: "script", idempotencyKey: "once") { token } }"#;
    world.graphql(mutation, json!({})).await;
    assert_eq!(code(&world.response(mutation, json!({})).await), "CONFLICT");
    assert_eq!(
        world.graphql("{ viewer { apiTokens { name } } }", json!({})).await["apiTokens"].as_array().unwrap().len(),
        2
    );
}
