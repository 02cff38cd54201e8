//! `muster task`, `muster approve` and `muster status`.

mod approve;
mod failures;
mod task;

use muster_testkit::World;
use serde_json::{Value, json};

use crate::MUSTER;

#[tokio::test]
async fn status_says_where_things_stand() {
    let world = connected(World::setup(MUSTER).without_model().start().await);
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    world.create_task(json!({ "workspaceId": shop.id, "title": "Later" })).await;
    world.graphql("mutation { setFrozen(frozen: true) { frozenBy } }", json!({})).await;

    let (text, data) = (printed(&world, &["status"]).await, parsed(&world, &["status"]).await);

    let problem = data["problems"].as_array().unwrap().iter().find(|problem| problem["kind"] == "NO_MODEL").unwrap();
    let problem = problem["summary"].as_str().unwrap();
    for expected in ["as owner (admin)", "owner has frozen all agents.", problem, "shop  active  1 pending"] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
    assert_eq!(data["workspaces"][0]["slug"], "shop");
}

/// Has the commands that the world runs be clients of its server.
fn connected(mut world: World) -> World {
    world.set_env("MUSTER_URL", world.url().to_owned());
    world.set_env("MUSTER_TOKEN", world.token().to_owned());
    world
}

async fn printed(world: &World, arguments: &[&str]) -> String {
    let output = world.run(arguments).await;
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

async fn parsed(world: &World, arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(world, &[arguments, &["--json"]].concat()).await).unwrap()
}

/// Returns its complaint.
async fn refused(world: &World, arguments: &[&str], exit_code: i32) -> String {
    let output = world.run(arguments).await;
    assert!(output.status.code() == Some(exit_code) && output.stdout.is_empty(), "{arguments:?}: {output:?}");
    String::from_utf8(output.stderr).unwrap()
}
