//! Kills the server at random moments while tasks run. `MUSTER_TEST_KILLS`, `MUSTER_TEST_TASKS` and `MUSTER_TEST_SEED`
//! make it longer or different.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use muster_testkit::{ModelRequest, Reply, Repo, Role, World, eventually};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::steering::processes_with;
use crate::{FILES, Shop, setup};

const STEPS: usize = 4;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn file_of(request: &ModelRequest) -> &str {
    request.prompts()[0].split_whitespace().find(|word| word.starts_with("file-")).unwrap()
}

/// Appends a line for each step, and runs a command again only if told that it was interrupted. So a command that is
/// rerun in silence, or whose effect is lost, shows in the file.
fn coder(request: &ModelRequest) -> Reply {
    let file = file_of(request);
    match request.results().iter().filter(|result| !result.contains("interrupted")).count() {
        0 => Reply::write(file, "start\n"),
        step @ 1..=STEPS => Reply::shell(&format!("echo {step} >> {file}; sleep 0.05; echo ran")),
        step if step == STEPS + 1 => {
            Reply::call("edit_file", json!({ "path": file, "old_text": "start", "new_text": "start, edited" }))
        }
        step if step == STEPS + 2 => Reply::call("read_file", json!({ "path": file })),
        _ => Reply::text("Done."),
    }
}

/// Returns how many tasks are complete.
async fn approve_all(world: &World) -> u64 {
    let blocked = world.graphql("{ tasks(status: BLOCKED) { nodes { number stage statusReason } } }", json!({})).await;
    assert_eq!(blocked["nodes"], json!([]), "a kill must never need a person");
    let pending = world.graphql("{ approvals(status: PENDING) { nodes { id } } }", json!({})).await;
    for approval in pending["nodes"].as_array().unwrap() {
        world
            .graphql(
                "mutation($id: ID!) { decideApproval(input: { id: $id, approve: true }) { id } }",
                approval.clone(),
            )
            .await;
    }
    world.graphql("{ tasks(status: COMPLETED) { totalCount } }", json!({})).await["totalCount"].as_u64().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn every_task_merges_exactly_once_with_a_valid_transcript_and_nothing_is_left_running() {
    let (kills, tasks) = (setting("MUSTER_TEST_KILLS", 30), setting("MUSTER_TEST_TASKS", 6));
    let mut random = StdRng::seed_from_u64(setting("MUSTER_TEST_SEED", 1));
    let mut shop = Shop::with(setup().without_telegram(), Repo::remote(FILES), Some("sleep 0.05")).await;
    shop.world.model.script(Role::Coder, coder);

    // Tasks come in all along, so that the kills fall on every stage and never on an idle server.
    let (mut created, mut busy_kills) = (0, 0);
    for kill in 0..kills {
        let complete = approve_all(&shop.world).await;
        while created < tasks && (created == complete || created * kills <= kill * tasks) {
            shop.world.task(&shop.workspace, &format!("Write file-{created}")).await;
            created += 1;
        }
        busy_kills += u64::from(complete < created);
        tokio::time::sleep(Duration::from_millis(random.random_range(0..250))).await;
        shop.world.restart().await;
    }
    let Shop { world, repo, .. } = &shop;
    for complete in 1..=tasks {
        eventually("another task to merge", || async { approve_all(world).await >= complete }).await;
    }
    println!("{busy_kills} of {kills} kills fell while tasks were under way");

    let subjects = repo.subjects();
    assert_eq!((subjects.len() as u64, BTreeSet::from_iter(&subjects).len() as u64), (tasks + 1, tasks + 1));
    for number in 0..tasks {
        assert_eq!(repo.file(&format!("file-{number}")).unwrap(), "start, edited\n1\n2\n3\n4\n");
    }
    let history = repo.git(&["log", "--format=%H"]);
    for task in
        shop.read("tasks(first: 200) { nodes { receipts { mergedCommit } } }").await["nodes"].as_array().unwrap()
    {
        assert_eq!(task["receipts"].as_array().unwrap().len(), 1);
        assert!(history.contains(task["receipts"][0]["mergedCommit"].as_str().unwrap()));
    }

    assert_eq!(world.model.refusals(), Vec::<String>::new());
    let mut latest = HashMap::new();
    for request in world.model.requests(Role::Coder) {
        let messages = request.json()["messages"].as_array().unwrap().clone();
        let earlier = latest.insert(file_of(&request).to_owned(), messages.clone()).unwrap_or_default();
        assert!(messages.starts_with(&earlier), "a step that the model had been shown was lost or changed");
    }

    let data = world.data();
    let checkouts = || data.join("workbench/checkouts").read_dir().unwrap().count();
    eventually("every checkout to go", || async { checkouts() == 0 }).await;
    eventually("every process to end", || async { processes_with(data.to_str().unwrap()).is_empty() }).await;
    assert!(
        !shop
            .read("tasks(first: 30) { nodes { calls(first: 200) { nodes { state } } } }")
            .await
            .to_string()
            .contains("OPEN")
    );
}
