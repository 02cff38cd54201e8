use std::fs;

use muster_testkit::{Hold, Reply, Role, eventually};
use serde_json::json;

use crate::{GREETING, Shop, read_greeting, reason, welcome};

/// The command lines of the processes whose own has this in it.
pub(crate) fn processes_with(marker: &str) -> Vec<String> {
    let lines =
        fs::read_dir("/proc").unwrap().filter_map(|entry| fs::read_to_string(entry.ok()?.path().join("cmdline")).ok());
    lines.filter(|line| line.contains(marker)).collect()
}

/// Has the coder start a command that never ends, and go on with a welcome if that is interrupted. Returns its marker.
async fn start_endless_command(shop: &Shop) -> String {
    let marker = format!("600.{}", shop.world.url().rsplit(':').next().unwrap());
    let endless = Reply::shell(&format!("(setsid sleep {marker} &); sleep {marker}"));
    shop.world.model.play(Role::Coder, [endless].into_iter().chain(welcome()));
    shop.task().await;
    eventually("the command", || async { processes_with(&format!("sleep\0{marker}")).len() == 2 }).await;
    marker
}

#[tokio::test]
async fn a_message_reaches_a_live_run_before_its_next_turn_also_after_its_last() {
    for in_flight in [read_greeting(), Reply::text("Nothing to do.")] {
        let (shop, hold) = (Shop::open().await, Hold::new());
        let first = in_flight.held(&hold);
        shop.world.model.script(Role::Coder, move |request| match request.prompt().ends_with("Say welcome.") {
            true => request.play(welcome()),
            false => first.clone(),
        });
        let task = shop.task().await;
        hold.reached().await;
        shop.change(r#"steerTask(id: 1, message: "Say welcome.") { id }"#).await;
        hold.release();

        shop.world.finish(&task).await;
        assert_eq!(shop.world.model.requests(Role::Coder)[1].prompt(), "owner says:\n\nSay welcome.");
        assert!(shop.world.model.refusals().is_empty());
    }
}

#[tokio::test]
async fn pausing_freezing_and_cancelling_each_end_all_that_the_task_started_and_it_can_go_on() {
    let ways = [
        ("pauseTask(id: 1) { id }", "Paused by owner.", "retryTask(id: 1) { id }"),
        ("cancelTask(id: 1) { id }", "Cancelled by owner.", "retryTask(id: 1) { id }"),
        (
            "setFrozen(frozen: true) { frozenBy }",
            "owner has frozen all agents.",
            "setFrozen(frozen: false) { frozenBy }",
        ),
        (
            "setWorkspaceState(id: 1, state: PAUSED) { id }",
            "The workspace shop is paused.",
            "setWorkspaceState(id: 1, state: ACTIVE) { id }",
        ),
    ];
    for (stop, why, go_on) in ways {
        let shop = Shop::open().await;
        let (marker, task) = (start_endless_command(&shop).await, muster_testkit::Task { id: "1".into() });
        shop.change(stop).await;
        eventually("its processes to end", || async { processes_with(&marker).is_empty() }).await;
        shop.world.await_state(&task, why, |state| reason(state) == why).await;
        eventually("its agent to show idle", || async {
            !shop.read("agents { working }").await.to_string().contains("true")
        })
        .await;
        assert_eq!(shop.world.model.all_requests().len(), 1);

        shop.change(go_on).await;
        shop.world.finish(&task).await;
        assert!(shop.world.model.requests(Role::Coder)[1].result().unwrap().contains("interrupted"), "{stop}");
    }
}

#[tokio::test]
async fn a_freeze_outlasts_a_restart_and_holds_new_tasks_and_the_concierge() {
    let mut shop = Shop::open().await;
    let person = shop.world.pair(7001).await;
    person.ask("/freeze").await;
    person.ask("/status").await;
    shop.world.restart().await;

    let task = shop.task().await;
    shop.world.await_state(&task, "wait", |state| reason(state).contains("frozen")).await;
    person.say("In shop, make the greeting friendlier");
    person.hears("I cannot answer now. owner has frozen all agents.").await;
    assert!(shop.world.model.all_requests().is_empty());

    person.say("/resume");
    person.hears("On it.").await;
    shop.world.await_approval(&task).await;
}

#[tokio::test]
async fn sigterm_lets_the_step_under_way_finish_and_begins_no_other() {
    let mut shop = Shop::open().await;
    let slow = Reply::shell("touch /workspace/repo/begun; sleep 2; echo Welcome > greeting.txt; echo finished");
    shop.world.model.play(Role::Coder, [slow, Reply::text("Done.")]);
    let task = shop.task().await;
    let begun = shop.world.data().join("workbench/checkouts/task-1/files/begun");
    eventually("the command", || async { begun.exists() }).await;

    assert!(shop.world.stop().await.success());
    assert_eq!(shop.world.model.all_requests().len(), 1);
    shop.world.serve().await;
    shop.world.finish(&task).await;

    assert_eq!(shop.world.model.requests(Role::Coder)[1].result().unwrap(), "finished\n");
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome\n");
    let states = shop.world.graphql("{ task(id: 1) { calls { nodes { state } } } }", json!({})).await;
    assert!(!states.to_string().contains("CUT_OFF"));
}

#[tokio::test]
async fn what_a_person_has_added_reaches_every_later_run_and_the_reviewer() {
    let shop = Shop::open().await;
    shop.change("setFrozen(frozen: true) { frozenBy }").await;
    let task = shop.task().await;
    shop.change(r#"steerTask(id: 1, message: "Say welcome.") { id }"#).await;
    shop.world.model.play(Role::Coder, [Reply::refusal("No.")]);
    shop.change("setFrozen(frozen: false) { frozenBy }").await;
    shop.world.await_status(&task, "BLOCKED").await;

    shop.world.model.play(Role::Coder, welcome());
    shop.retry(&task).await;
    shop.world.await_approval(&task).await;
    assert!(
        shop.world.model.all_requests().iter().all(|request| request.prompt().matches("Say welcome.").count() == 1)
    );
}
