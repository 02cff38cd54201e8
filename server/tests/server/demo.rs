use std::fs;
use std::path::Path;
use std::process::Stdio;

use muster_testkit::{Client, World, eventually, within};
use reqwest::header::COOKIE;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;

use crate::MUSTER;
use crate::visits::cookie;

#[tokio::test]
async fn the_demo_goes_from_a_chat_message_to_a_merge_and_leaves_nothing() {
    let mut world = World::setup(MUSTER).without_owner().stopped().await;
    world.set_env("TMPDIR", world.home().display());
    let mut demo = world.command(&["demo"]).stdout(Stdio::piped()).spawn().unwrap();
    let visitor = enter(&world, &mut demo).await;
    assert_eq!(visitor.graphql("{ installation { demo } }", json!({})).await["demo"], true);

    say(&visitor, "What is the weather?").await;
    say(&visitor, "In shop, make the greeting friendlier").await;
    let shop = visitor.graphql(r#"{ workspaceBySlug(slug: "shop") { id repoUrl } }"#, json!({})).await;
    let create =
        r#"mutation($id: ID!) { createTask(input: { workspaceId: $id, title: "Paint", role: "coder" }) { id } }"#;
    visitor.graphql(create, json!({ "id": shop["id"] })).await;

    await_task(&visitor, "opening hours", |task| task["status"] == "COMPLETED").await;
    await_task(&visitor, "holiday", |task| task["status"] == "PENDING").await;
    let tea = await_task(&visitor, "tea", |task| !task["pendingApproval"].is_null()).await;
    assert_eq!(tea["receipts"], json!([{ "checksPassed": false }, { "checksPassed": true }]));
    let paint = await_task(&visitor, "Paint", |task| task["status"] == "COMPLETED").await;
    assert!(paint["receipts"] == json!([]) && paint["answerHtml"].as_str().unwrap().contains("I am a script"));

    let greeting = await_task(&visitor, "greeting", |task| !task["pendingApproval"].is_null()).await;
    let approve = "mutation($id: ID!) { decideApproval(input: { id: $id, approve: true }) { id } }";
    visitor.graphql(approve, greeting["pendingApproval"].clone()).await;
    await_task(&visitor, "greeting", |task| task["status"] == "COMPLETED").await;
    let sign = fs::read_to_string(Path::new(shop["repoUrl"].as_str().unwrap()).join("greeting.txt")).unwrap();
    assert!(sign.starts_with("Welcome!"));
    let chat = visitor.graphql("{ chat { messages { nodes { text } } } }", json!({})).await;
    assert!(chat.to_string().contains("I know one request"));
    assert!(world.model.all_requests().is_empty(), "the demo used the model of its environment");
    let platforms = visitor.graphql("{ chatPlatforms { configured } }", json!({})).await;
    assert_eq!(platforms, json!(vec![json!({ "configured": false }); 5]));

    kill_process(Pid::from_raw(demo.id().unwrap().cast_signed()).unwrap(), Signal::INT).unwrap();
    assert!(within("the demo to stop", demo.wait()).await.unwrap().success());
    assert_eq!(fs::read_dir(world.home()).unwrap().count(), 0);
    assert!(!world.data().exists());
}

/// Follows the printed link, and makes a token with the login that it gives.
async fn enter(world: &World, demo: &mut Child) -> Client {
    let mut lines = BufReader::new(demo.stdout.as_mut().unwrap()).lines();
    let path = loop {
        let line = within("the demo's link", lines.next_line()).await.unwrap().unwrap();
        if let Some(path) = line.trim().strip_prefix(world.url()) {
            break path.to_owned();
        }
    };
    assert!(!world.get("/demo?token=guess").send().await.unwrap().headers().contains_key("set-cookie"));
    let login = cookie(&world.get(&path).send().await.unwrap());
    let create = json!({ "query": r#"mutation { createApiToken(name: "test") { token } }"# });
    let created = world.post("/graphql").header(COOKIE, login).json(&create).send().await.unwrap();
    world.as_token(created.json::<Value>().await.unwrap()["data"]["createApiToken"]["token"].as_str().unwrap())
}

async fn say(visitor: &Client, text: &str) {
    visitor.graphql("mutation($text: String!) { sendChatMessage(text: $text) { id } }", json!({ "text": text })).await;
}

async fn await_task(visitor: &Client, search: &str, ready: fn(&Value) -> bool) -> Value {
    let query = "query($search: String) {
        tasks(search: $search) { nodes { status answerHtml pendingApproval { id } receipts { checksPassed } } }
    }";
    let find =
        async || Some(visitor.graphql(query, json!({ "search": search })).await["nodes"][0].clone()).filter(ready);
    eventually(&format!("the task about {search}"), find).await
}
