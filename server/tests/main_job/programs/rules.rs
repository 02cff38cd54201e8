use serde_json::{Value, json};

use super::{ANEW, greet, processes, run, say, scripted, with};
use crate::Shop;
use crate::permits::Host;
use crate::tool_servers::{Notebook, Over};

fn ask_human() -> Value {
    json!({ "call": "ask_human", "with": { "question": "Which greeting?" } })
}

/// It names a host that a person has to allow, and connects only to the test's own.
fn download(host: &Host) -> Value {
    json!({ "run": format!("{} # as https://docs.example says", host.fetch()), "ask": "execute" })
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn it_sees_its_own_login_and_hosts_and_no_command_sees_those_afterwards() {
    let (own, other, token) = (Host::start().await, Host::start().await, "t0ken".repeat(8));
    let steps = vec![run("cat ~/.tool/auth.json"), run(&own.fetch()), run(&other.fetch()), greet(), say("Done.")];
    let address = own.fetch().rsplit('/').next().unwrap().to_owned();
    let mut program = with(scripted(&[("", steps)]), "hosts", json!([address]));
    program["login"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "name": "~/.tool/auth.json", "value": format!("key={token}") }));
    let shop = Shop::run_by(program).await;
    let task = shop.task().await;
    shop.world.await_approval(&task).await;

    let story = shop.story(&task).await;
    assert!(story.contains("key=[hidden]") && !story.contains(&token), "{story}");
    assert_eq!((own.visits(), other.visits()), (1, 0), "{story}");
    assert!(!shop.world.data().join("workbench/checkouts/task-1/home/.tool").exists());
    shop.await_no_program().await;
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn another_host_takes_a_persons_word_and_is_open_for_that_one_command() {
    let host = Host::start().await;
    let steps =
        vec![say("In $PROCESS."), download(&host), run(&host.fetch()), say("In $PROCESS."), greet(), say("Done.")];
    let shop = Shop::run_by(scripted(&[("", steps)])).await;
    host.list_as_private(&shop).await;
    let task = shop.task().await;

    let approval = shop.world.await_approval(&task).await;
    assert!(approval.summary.contains("with the network, to docs.example."), "{}", approval.summary);
    assert_eq!((host.visits(), shop.running_programs()), (0, 1));
    shop.world.approve(&approval).await;
    shop.world.finish(&task).await;

    let story = shop.story(&task).await;
    assert_eq!(host.visits(), 1, "{story}");
    assert!(matches!(processes(&story)[..], [first, second] if first == second), "{story}");
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_refusal_reaches_it_with_the_persons_words() {
    let host = Host::start().await;
    let shop =
        Shop::run_by(scripted(&[("Work offline.", vec![greet(), say("Done.")]), ("", vec![download(&host)])])).await;
    host.list_as_private(&shop).await;
    let task = shop.task().await;
    shop.world.reject(&shop.world.await_approval(&task).await, "Work offline.").await;
    shop.world.finish(&task).await;
    assert_eq!(host.visits(), 0);
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn an_answer_reaches_the_process_that_asked_or_after_a_restart_the_next() {
    let first = vec![ask_human(), say("Heard: $LAST"), greet(), say("Done.")];
    let next = vec![say("Read: $PROMPT"), greet(), say("Done.")];
    let mut shop = Shop::run_by(scripted(&[(ANEW, next), ("", first)])).await;
    for (restarts, words) in [(false, "Heard:"), (true, "Read:")] {
        let task = shop.task().await;
        let question = shop.world.await_approval(&task).await;
        if restarts {
            shop.world.restart().await;
        }
        shop.change(&format!(
            r#"decideApproval(input: {{ id: {}, approve: true, comment: "Welcome" }}) {{ id }}"#,
            question.id
        ))
        .await;
        shop.world.await_approval(&task).await;
        let story = shop.story(&task).await;
        assert!(story.split_once(words).is_some_and(|(_, heard)| heard.contains("owner answers")), "{story}");
    }
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_process_that_waits_ends_with_its_task_or_a_freeze() {
    let shop = Shop::run_by(scripted(&[("", vec![ask_human()])])).await;
    for stop in ["cancelTask(id: 1) { id }", "setFrozen(frozen: true) { version }"] {
        shop.world.await_approval(&shop.task().await).await;
        assert_eq!(shop.running_programs(), 1);
        shop.change(stop).await;
        shop.await_no_program().await;
    }
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_change_to_another_tasks_file_is_undone_and_explained() {
    let shop = Shop::run_by(scripted(&[
        ("Another task owns that", vec![greet(), say("Left the notes alone.")]),
        ("Keep the notes", vec![ask_human()]),
        ("", vec![run("echo Mine > notes.txt"), say("Changed the notes.")]),
    ]))
    .await;
    shop.world.await_approval(&shop.task_with("Keep the notes", json!({ "files": ["notes.txt"] })).await).await;
    shop.world.finish(&shop.task().await).await;
    assert_eq!(shop.repo.file("notes.txt").unwrap(), "None.\n");
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn it_calls_the_outside_tools_of_its_role_with_a_persons_leave() {
    let steps = vec![json!({ "call": "mcp__book__note", "with": { "text": "one" } }), say("Heard: $LAST")];
    let (shop, notebook) = (Shop::run_by(scripted(&[("", steps)])).await, Notebook::new(Over::Stdio).await);
    shop.connect(&notebook.input).await;
    shop.grant_all(&["coder"], false).await;
    let task = shop.task().await;
    let asked = shop.world.await_approval(&task).await;
    assert!(notebook.calls().is_empty());
    shop.world.approve(&asked).await;
    let story = shop.await_story(&task, "Heard:").await;
    assert!(story.split_once("Heard:").unwrap().1.contains("Noted: one"), "{story}");
    assert_eq!(notebook.calls(), ["one"]);
}
