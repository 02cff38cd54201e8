use muster_testkit::{Reply, Repo, Role, World};
use serde_json::json;

use super::{connected, parsed, printed, refused};
use crate::MUSTER;

#[tokio::test]
async fn a_merge_is_listed_rejected_and_then_approved() {
    let world = connected(World::start(MUSTER).await);
    let repo = Repo::remote(&[("greeting.txt", "Hello.\n")]);
    let shop = world.workspace("shop", &repo, Some("true")).await;
    world.model.script(Role::Coder, |request| {
        let greeting = if request.mentions("Warmer.") { "Welcome!\n" } else { "Hi.\n" };
        request.play([Reply::write("greeting.txt", greeting), Reply::text("Done.")])
    });
    let task = world.task(&shop, "Friendlier greeting").await;
    let first = world.await_approval(&task).await;

    assert!(printed(&world, &["approve"]).await.contains(&first.summary));
    assert!(printed(&world, &["status"]).await.contains("Waiting for your decision: 1."));
    assert!(refused(&world, &["approve", &task.id], 5).await.contains(&format!("waits for approval #{}", first.id)));
    assert!(refused(&world, &["approve", &first.id, "--answer", "Yes"], 2).await.contains("not a question"));
    assert_eq!(parsed(&world, &["approve", &first.id, "--reject", "Warmer."]).await["status"], "REJECTED");
    refused(&world, &["approve", &first.id], 6).await;

    let second = world.await_approval(&task).await;
    assert!(printed(&world, &["approve", &second.id]).await.starts_with(&format!("Approved #{}", second.id)));
    world.await_status(&task, "COMPLETED").await;
    assert_eq!(repo.file("greeting.txt").unwrap(), "Welcome!\n");
    assert!(printed(&world, &["task", "show", &task.id]).await.contains("merged into"));
    assert_eq!(parsed(&world, &["approve"]).await, json!([]));
}

#[tokio::test]
async fn a_question_takes_an_answer() {
    let world = connected(World::start(MUSTER).await);
    let shop = world.create_workspace(json!({ "name": "shop" })).await;
    let ask = Reply::call("ask_human", json!({ "question": "Which colour?" }));
    world.model.play(Role::Other, [ask, Reply::text("Done.")]);
    let task = world.task(&shop, "Paint the button").await;
    let question = world.await_approval(&task).await;

    assert!(printed(&world, &["approve"]).await.contains("Which colour?"));
    assert!(refused(&world, &["approve", &question.id], 2).await.contains("--answer"));
    printed(&world, &["approve", &question.id, "--answer", "Teal."]).await;

    world.await_status(&task, "COMPLETED").await;
    let decided =
        world.graphql("query($id: ID!) { approval(id: $id) { comment } }", json!({ "id": question.id })).await;
    assert_eq!(decided["comment"], "Teal.");
}
