use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::extract::Json;
use axum::http::StatusCode;
use axum::routing::post;
use muster_testkit::{Loopback, World};
use serde_json::{Value, json};

use super::{connected, parsed, refused};
use crate::MUSTER;

#[tokio::test]
async fn each_kind_of_failure_has_its_exit_code() {
    let mut world = connected(World::start(MUSTER).await);
    assert!(refused(&world, &["task", "create", "Early"], 5).await.contains("no workspace yet"));
    world.create_workspace(json!({ "name": "shop" })).await;

    assert_eq!(refused(&world, &["task", "create", " "], 2).await, "The title is empty.\n");
    assert!(refused(&world, &["task", "show", "cart"], 2).await.contains("must be a number"));
    assert_eq!(refused(&world, &["task", "show", "99", "--json"], 5).await, "There is no task #99.\n");
    assert!(refused(&world, &["task", "list", "-w", "blog"], 5).await.contains("no workspace blog"));
    refused(&world, &["approve", "--reject", "No."], 2).await;

    world.set_env("MUSTER_TOKEN", "wrong");
    assert!(refused(&world, &["status"], 4).await.contains("MUSTER_TOKEN is wrong"));
    world.stop().await;
    assert!(refused(&world, &["status"], 3).await.contains("did not answer at http://127.0.0.1"));
    world.unset_env("MUSTER_TOKEN");
    assert!(refused(&world, &["status"], 4).await.contains("Set MUSTER_TOKEN"));
}

#[tokio::test]
async fn a_creation_whose_answer_is_lost_is_tried_again_and_happens_once() {
    let mut world = connected(World::start(MUSTER).await);
    world.create_workspace(json!({ "name": "shop" })).await;
    let (server, lost) = (world.owner().clone(), Arc::new(AtomicBool::new(false)));
    let has_lost = lost.clone();
    let relay = async move |Json(request): Json<Value>| {
        let query = request["query"].as_str().unwrap();
        let answer = server.response(query, request["variables"].clone()).await;
        let lose = query.starts_with("mutation") && !lost.swap(true, Ordering::SeqCst);
        if lose { Err(StatusCode::BAD_GATEWAY) } else { Ok(Json(answer)) }
    };
    let proxy = Loopback::serve(Router::new().route("/graphql", post(relay))).await;
    world.set_env("MUSTER_URL", proxy.url());

    let created = parsed(&world, &["task", "create", "Once"]).await;

    assert!(has_lost.load(Ordering::SeqCst));
    assert_eq!(parsed(&world, &["task", "list"]).await, json!([created]));
}
