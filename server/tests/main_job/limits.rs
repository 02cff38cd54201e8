use muster_testkit::{Hold, Reply, Role, eventually};
use serde_json::json;

use crate::{GREETING, Shop, read_greeting, reason, welcome};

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
    assert!(reason(&shop.world.await_status(&task, "BLOCKED").await).starts_with("Reviewer gave no verdict."));

    shop.world.model.play(Role::Reviewer, [Reply::approve("Fine.")]);
    shop.retry(&task).await;
    shop.world.finish(&task).await;
    assert_eq!(shop.world.model.requests(Role::Coder).len(), 2, "a retry goes on from the review");
}

#[tokio::test]
async fn cancelling_ends_the_run_and_its_agent_shows_idle() {
    let shop = Shop::open().await;
    let (world, hold) = (&shop.world, Hold::new());
    world.model.play(Role::Coder, [Reply::write(GREETING, "Welcome!\n"), read_greeting().held(&hold)]);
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

    world.model.play(Role::Coder, [Reply::text("It was kept.")]);
    shop.retry(&task).await;
    world.finish(&task).await;
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\n");
}

#[tokio::test]
async fn a_run_that_repeats_a_failing_call_is_handed_to_another_agent_with_its_files() {
    let shop = Shop::open().await;
    shop.change(r#"createAgent(name: "Second", role: "coder") { id }"#).await;
    shop.world.model.script(Role::Coder, |request| match request.prompt().contains("earlier work") {
        true => Reply::text("It only needed submitting."),
        false => request.play([welcome()[0].clone(), Reply::call("read_file", json!({ "path": "missing" }))]),
    });
    shop.world.finish(&shop.task().await).await;
    assert_eq!(shop.world.model.requests(Role::Coder).len(), 1 + 5 + 1);
    assert_eq!(shop.repo.git(&["log", "-1", "--format=%an"]), "Second (Muster)");
}

#[tokio::test]
async fn with_no_other_agent_the_owner_gets_the_cause_the_attempts_and_the_spend() {
    let shop = Shop::open().await;
    let person = shop.world.pair(7001).await;
    shop.world.model.play(Role::Coder, [Reply::shell("exit 1")]);
    shop.task().await;
    let told = person.hears("is blocked").await.text;
    assert!(
        told.contains("same failing call to execute_command 5 times. That was 1 attempt. Spent so far: "),
        "{told}"
    );
}

#[tokio::test]
async fn a_failing_test_between_edits_is_no_circle() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Coder, |request| match request.round() {
        14 => Reply::text("Gave up on the test."),
        round if round % 2 == 0 => Reply::shell("exit 1"),
        round => Reply::write("notes.txt", &round.to_string()),
    });
    shop.world.await_approval(&shop.task().await).await;
}

#[tokio::test]
async fn a_run_that_goes_round_the_same_calls_for_a_minute_is_stopped() {
    let (shop, hold) = (Shop::open().await, Hold::new());
    let circle = [welcome()[0].clone(), read_greeting(), read_greeting()].into_iter().cycle();
    shop.world.model.play(Role::Coder, circle.take(20).chain([read_greeting().held(&hold)]));
    let task = shop.task().await;
    hold.reached().await;
    // The limit is one of real time, and no row holds it that could be backdated.
    tokio::time::sleep(std::time::Duration::from_secs(60)).await;
    hold.release();
    assert!(reason(&shop.world.await_status(&task, "BLOCKED").await).starts_with("Coder keeps making the same call"));
    assert_eq!(shop.world.model.requests(Role::Coder).len(), 21);
}
