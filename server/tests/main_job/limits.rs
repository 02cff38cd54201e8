use muster_testkit::{Hold, Reply, Role, eventually};
use serde_json::json;

use crate::{GREETING, Shop, reason};

fn read() -> Reply {
    Reply::call("read_file", json!({ "path": GREETING }))
}

#[tokio::test]
async fn a_task_stops_inside_its_budget_and_goes_on_when_that_is_raised() {
    let shop = Shop::open().await;
    let world = &shop.world;
    world.model.play(Role::Coder, [read()]);
    let task = world
        .create_task(
            json!({ "workspaceId": shop.workspace.id, "title": "Read", "role": "coder", "budgetTokens": 20_000 }),
        )
        .await;
    let state = world.await_status(&task, "BLOCKED").await;
    assert!(
        reason(&state).contains("budget of 20000 tokens")
            && (10_000..=20_000).contains(&state["tokens"].as_i64().unwrap()),
        "{state}"
    );

    world.model.play(Role::Coder, crate::welcome());
    world.graphql("mutation { retryTask(id: 1, budgetTokens: 100000) { id } }", json!({})).await;
    world.finish(&task).await;
}

#[tokio::test]
async fn a_concierge_that_goes_in_circles_is_stopped_and_the_next_message_is_answered() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Concierge, |request| match request.prompt() {
        "circle" => Reply::call("get_workspaces", json!({})),
        _ => Reply::text("Fresh."),
    });
    let person = shop.world.pair(7001).await;
    person.say_all(&["circle", "and now?"]);
    person.hears("took 25 turns without finishing").await;
    person.hears("Fresh.").await;
    assert_eq!(shop.world.model.requests(Role::Concierge).len(), 26);
}

#[tokio::test]
async fn a_reviewer_that_only_talks_passes_nothing() {
    let shop = Shop::open().await;
    shop.world.model.play(Role::Reviewer, [Reply::text("Approved!")]);
    let task = shop.task().await;
    assert_eq!(reason(&shop.world.await_status(&task, "BLOCKED").await), "Reviewer gave no verdict.");

    shop.world.model.play(Role::Reviewer, [Reply::approve("Fine.")]);
    shop.retry(&task).await;
    shop.world.finish(&task).await;
    assert_eq!(shop.world.model.requests(Role::Coder).len(), 2, "a retry goes on from the review");
}

#[tokio::test]
async fn cancelling_ends_the_run_and_its_agent_shows_idle() {
    let shop = Shop::open().await;
    let (world, hold) = (&shop.world, Hold::new());
    world.model.play(Role::Coder, [Reply::write(GREETING, "Welcome!\n"), read().held(&hold)]);
    let task = shop.task().await;
    hold.reached().await;
    let working = || async { world.graphql("{ agents { working } }", json!({})).await.to_string().contains("true") };
    assert!(working().await);

    world.graphql("mutation { cancelTask(id: 1) { id } }", json!({})).await;
    hold.release();
    eventually("the checkout to be removed", || async { !world.data().join("workbench/checkouts/task-1").exists() })
        .await;
    assert!(!working().await);
    assert_eq!(
        (&world.state(&task).await["status"], world.model.requests(Role::Coder).len()),
        (&json!("CANCELLED"), 2)
    );
}
