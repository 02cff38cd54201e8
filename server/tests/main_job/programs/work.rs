use serde_json::json;

use super::{ANEW, REVIEWING, approve, greet, processes, run, say, scripted, wait};
use crate::{GREETING, Shop};

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn without_a_model_a_chat_command_is_coded_reviewed_and_merged() {
    let coder = vec![say("I will greet."), greet(), json!({ "cost": 0.25 }), say("Made it warmer.")];
    let reviewer = vec![json!({ "call": "*" }), say("My tools: $LAST."), run("echo No > greeting.txt"), approve()];
    let shop = Shop::run_by(scripted(&[(REVIEWING, reviewer), ("", coder)])).await;
    let overview = shop.read("installation { hasModel firstSteps { done } }").await;
    assert_eq!((&overview["hasModel"], &overview["firstSteps"][0]["done"]), (&json!(false), &json!(true)));

    let person = shop.world.pair(7).await;
    person.say("/task Friendlier greeting");
    let task = shop.world.await_task("Friendlier greeting").await;
    let card = person.card("Approve").await;
    assert!(card.text.contains("Made it warmer.") && card.text.contains("Passed by Reviewer"), "{}", card.text);
    person.press_on(&card, "Approve");
    shop.world.await_status(&task, "COMPLETED").await;

    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\n");
    assert_eq!(shop.dollars(&task).await, 0.25);
    let story = shop.story(&task).await;
    for line in ["I will greet.", "DID echo Welcome!", "Read-only file system", "DID Passed the change"] {
        assert!(story.contains(line), "{line} is not in {story}");
    }
    let tools = story.split_once("My tools:").unwrap().1.split_once('.').unwrap().0;
    assert!(tools.contains("respond_review") && !tools.contains("read_file"), "{tools}");
    shop.await_no_program().await;
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn work_that_fails_the_check_comes_back_with_what_has_happened() {
    let first = vec![run("echo Hi > greeting.txt"), say("Shortened it.")];
    let shop =
        Shop::run_by(scripted(&[("wanted-42", vec![say("$PROMPT"), greet(), say("Mended.")]), ("", first)])).await;
    let task = shop.task().await;
    shop.world.finish(&task).await;

    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\n");
    let story = shop.story(&task).await;
    assert!(story.contains("Done: echo Hi") && story.contains(ANEW), "{story}");
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_plan_is_made_on_a_read_only_checkout_and_a_tester_adds_tests() {
    let plan = json!({ "call": "submit_plan_approval", "with": { "plan": "Say welcome." } });
    let shop = Shop::run_by(scripted(&[
        ("# How you test", vec![run("echo true > test.sh"), approve()]),
        (ANEW, vec![greet(), say("Made it warmer.")]),
        ("may not do that", vec![run("echo Early > notes.txt"), plan]),
        ("", vec![json!({ "run": "echo Asked > notes.txt", "ask": "edit" }), wait()]),
    ]))
    .await;
    let stages = ["PLAN", "CODE", "CHECKS", "TEST", "APPROVAL", "MERGE"];
    shop.set_pipeline(&stages.map(|stage| format!("{{ stage: {stage} }}")).join(", "), "").await;
    let task = shop.task().await;
    shop.world.approve(&shop.world.await_approval(&task).await).await;
    shop.world.finish(&task).await;

    assert_eq!(shop.repo.file("notes.txt").unwrap(), "None.\n");
    assert_eq!(shop.repo.file("test.sh").unwrap(), "true\n");
    let story = shop.story(&task).await;
    assert!(story.contains("FAILED echo Asked > notes.txt => Not run.") && story.contains("Read-only"), "{story}");
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn without_a_repository_it_answers_from_an_empty_folder() {
    let shop = Shop::run_by(scripted(&[("", vec![run("ls -A | wc -l"), say("Files: $LAST")])])).await;
    let notes = shop.world.create_workspace(json!({ "name": "notes" })).await;
    let task = shop.world.task(&notes, "Count the files").await;
    shop.world.await_status(&task, "COMPLETED").await;
    assert!(shop.story(&task).await.contains("Files: 0"));
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn its_words_show_as_it_writes_and_a_message_interrupts_the_same_process() {
    let steered = vec![say("In $PROCESS."), greet(), say("Made it warmer.")];
    let shop = Shop::run_by(scripted(&[("Use tabs.", steered), ("", vec![say("In $PROCESS."), wait()])])).await;
    let task = shop.task_with("Friendlier greeting", json!({ "role": null })).await;
    let mut writing = shop.world.subscribe("subscription { writing(taskId: 1) { text } }", json!({})).await;
    shop.change(r#"assignTask(id: 1, role: "coder") { id }"#).await;
    writing.until("its words", |writing| processes(writing["text"].as_str().unwrap()).len() == 1).await;

    shop.change(r#"steerTask(id: 1, message: "Use tabs.") { id }"#).await;
    shop.world.finish(&task).await;
    let story = shop.story(&task).await;
    assert!(matches!(processes(&story)[..], [first, second] if first == second), "{story}");
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_pause_a_stop_and_a_kill_lose_no_recorded_step() {
    let step = |text: &str| vec![run(&format!("echo {text} >> notes.txt")), wait()];
    let mut shop = Shop::run_by(scripted(&[
        ("Done: echo three", vec![greet(), say("Made it warmer.")]),
        ("Done: echo two", step("three")),
        ("Done: echo one", step("two")),
        ("", step("one")),
    ]))
    .await;
    let task = shop.task().await;
    shop.await_story(&task, "DID echo one").await;
    shop.change("pauseTask(id: 1) { id }").await;
    shop.await_no_program().await;
    shop.retry(&task).await;

    shop.await_story(&task, "DID echo two").await;
    assert!(shop.world.stop().await.success());
    shop.world.serve().await;
    shop.await_story(&task, "DID echo three").await;
    shop.world.restart().await;

    shop.world.finish(&task).await;
    assert_eq!(shop.repo.file("notes.txt").unwrap(), "None.\none\ntwo\nthree\n");
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_cancelled_program_is_ended_even_if_it_does_not_listen() {
    let shop = Shop::run_by(scripted(&[("", vec![greet(), json!({ "wait": "ever" })])])).await;
    let task = shop.task().await;
    shop.await_story(&task, "DID echo").await;
    assert_eq!(shop.running_programs(), 1);
    shop.change("cancelTask(id: 1) { id }").await;
    shop.await_no_program().await;
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Hello.\n");
}
