use std::fs;

use muster_testkit::{Hold, Reply, Role, eventually};
use serde_json::json;

use crate::merging::hook;
use crate::{GREETING, Shop};

#[tokio::test]
async fn a_message_offered_again_after_a_kill_makes_one_task_and_one_reply() {
    let mut shop = Shop::open().await;
    let person = shop.world.pair(7001).await;
    let update = person.say("add a login page");
    // The card is behind the reply, so the reply has been recorded as sent.
    person.hears("On it.").await;
    person.card("Approve").await;
    person.ask("/help").await;

    shop.world.restart().await;
    shop.world.telegram.offer_again(&update);
    person.say("/tasks");
    person.hears("review.").await;

    assert_eq!(shop.titles().await.len(), 1);
    assert_eq!(person.inbox().iter().filter(|sent| sent.text == "On it.").count(), 1);
    assert_eq!(shop.world.model.requests(Role::Concierge).len(), 2);
}

#[tokio::test]
async fn a_kill_in_the_middle_of_a_batch_loses_and_repeats_nothing() {
    let mut shop = Shop::open().await;
    let (person, hold) = (shop.world.pair(7001).await, Hold::new());
    let gate = hold.clone();
    shop.world.model.play(Role::Coder, [Reply::text("Never.").held(&Hold::new())]);
    shop.world.model.script(Role::Concierge, move |request| {
        let answer = Reply::text(format!("Created {}.", request.prompt()));
        let answer = if request.prompt() == "eight" { answer.held(&gate) } else { answer };
        request.play([Reply::create_task("shop", request.prompt()), answer])
    });
    person.say_all(&["seven", "eight", "nine"]);
    hold.reached().await;

    shop.world.restart().await;
    hold.release();
    person.hears("Created nine.").await;

    assert_eq!(shop.titles().await, ["nine", "eight", "seven"]);
    let mut replies: Vec<_> = person.inbox().into_iter().skip(1).map(|sent| sent.text).collect();
    replies.retain(|reply| reply.starts_with("Created"));
    // The one message that was being sent at the kill may arrive twice.
    replies.dedup();
    assert_eq!(replies, ["Created seven.", "Created eight.", "Created nine."]);
}

#[tokio::test]
async fn a_command_cut_off_by_a_kill_is_reported_and_never_run_again() {
    let mut shop = Shop::open().await;
    let steps =
        [Reply::write(GREETING, "Welcome!\n"), Reply::shell("echo half > half.txt; sleep 600"), Reply::text("Done.")];
    shop.world.model.play(Role::Coder, steps);
    let task = shop.task().await;
    let half = shop.world.data().join("workbench/checkouts/task-1/files/half.txt");
    eventually("the command to be under way", || async { half.exists() }).await;

    shop.world.restart().await;
    shop.world.finish(&task).await;

    let requests = shop.world.model.requests(Role::Coder);
    assert_eq!(requests.len(), 3, "no recorded model call repeats");
    assert!(requests[2].result().unwrap().contains("interrupted"));
    assert_eq!(shop.repo.files(), [GREETING, "notes.txt"]);
}

#[tokio::test]
async fn work_and_approvals_outlive_the_loss_of_every_checkout() {
    let mut shop = Shop::open().await;
    let hold = Hold::new();
    let steps = [
        Reply::shell("echo Welcome > greeting.txt"),
        Reply::write("new.txt", "New.\n"),
        Reply::text("Done.").held(&hold),
    ];
    shop.world.model.play(Role::Coder, steps);
    let task = shop.task().await;
    let lose_checkouts = async |shop: &mut Shop| {
        shop.world.kill();
        fs::remove_dir_all(shop.world.data().join("workbench")).unwrap();
        shop.world.serve().await;
    };
    hold.reached().await;
    lose_checkouts(&mut shop).await;
    hold.release();
    let approval = shop.world.await_approval(&task).await;
    lose_checkouts(&mut shop).await;

    shop.world.approve(&approval).await;
    shop.world.await_status(&task, "COMPLETED").await;
    assert_eq!(
        (shop.repo.file(GREETING).unwrap(), shop.repo.file("new.txt").unwrap()),
        ("Welcome\n".into(), "New.\n".into())
    );
}

#[tokio::test]
async fn a_kill_after_the_push_merges_once_also_if_others_have_pushed_since() {
    let mut shop = Shop::open().await;
    let gate = shop.repo.path().join("gate");
    hook(&shop.repo, "post-receive", "touch gate; for _ in $(seq 600); do [ -e gate ] || break; sleep 0.1; done");
    let task = shop.task().await;
    shop.world.approve(&shop.world.await_approval(&task).await).await;
    eventually("the push to arrive", || async { gate.exists() }).await;
    let refusal = shop.world.owner().error("mutation { cancelTask(id: 1) { id } }", json!({})).await;
    assert_eq!(refusal, "#1 is being merged right now.");

    shop.world.kill();
    let landed = shop.repo.head();
    fs::remove_file(shop.repo.path().join("hooks/post-receive")).unwrap();
    fs::remove_file(gate).unwrap();
    shop.repo.commit("Undo the greeting", &[(GREETING, "Hello.\n")]);
    shop.world.serve().await;

    assert_eq!(shop.world.await_status(&task, "COMPLETED").await["receipt"]["mergedCommit"], landed);
    assert_eq!(shop.repo.subjects()[..2], ["Undo the greeting", "Friendlier greeting"]);
}

#[tokio::test]
async fn a_task_that_is_frozen_and_cancelled_while_its_push_lands_says_that_it_merged() {
    let shop = Shop::open().await;
    let gate = shop.repo.path().join("gate");
    hook(&shop.repo, "pre-receive", "touch gate; for _ in $(seq 600); do [ -e gate ] || break; sleep 0.1; done");
    let task = shop.task().await;
    shop.world.approve(&shop.world.await_approval(&task).await).await;
    eventually("the push to arrive", || async { gate.exists() }).await;

    // In one request, so that the cancel may come before the job is claimed again. Otherwise it is refused.
    shop.world.response("mutation { setFrozen(frozen: true) { frozenBy } cancelTask(id: 1) { id } }", json!({})).await;
    fs::remove_file(gate).unwrap();

    eventually("the truth", || async { shop.world.state(&task).await["status"] == "COMPLETED" }).await;
    assert_eq!(shop.world.state(&task).await["receipt"]["mergedCommit"], shop.repo.head());
}

#[tokio::test]
async fn a_push_whose_answer_is_lost_is_found_to_have_landed() {
    let shop = Shop::open().await;
    hook(&shop.repo, "reference-transaction", r#"[ "$1" != committed ] || kill -9 "$PPID""#);
    let state = shop.world.finish(&shop.task().await).await;
    assert_eq!((&state["receipt"]["mergedCommit"], shop.repo.subjects().len()), (&json!(shop.repo.head()), 2));
}
