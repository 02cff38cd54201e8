use muster_testkit::Repo;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::{ANEW, SAVE, greet, run, say, scripted, with};
use crate::permits::all_but_bubblewrap;
use crate::{FILES, GREETING, Shop, reason, setup};

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_malformed_frame_and_an_unknown_request_do_no_harm() {
    let unknown =
        json!({ "jsonrpc": "2.0", "method": "session/update", "params": { "update": { "sessionUpdate": "new" } } });
    let steps = vec![
        json!({ "print": "{\"jsonrpc\": oops" }),
        json!({ "print": unknown.to_string() }),
        json!({ "request": "fs/read_text_file" }),
        say("$LAST"),
        greet(),
        say("Done."),
    ];
    let shop = Shop::run_by(scripted(&[("", steps)])).await;
    let task = shop.task().await;
    shop.world.finish(&task).await;
    let story = shop.story(&task).await;
    assert_eq!(story.matches("FAILED Scripted sent a line that is not ACP").count(), 1, "{story}");
    assert!(story.contains("Method not found"), "{story}");
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn one_that_dies_is_started_again_on_the_work_that_it_left() {
    let first = vec![greet(), json!({ "exit": 3 })];
    let shop =
        Shop::run_by(scripted(&[(ANEW, vec![run("cat greeting.txt"), say("It says $LAST")]), ("", first)])).await;
    let task = shop.task().await;
    shop.world.finish(&task).await;

    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\n");
    let story = shop.story(&task).await;
    assert!(story.contains("with exit code 3. Its last words: The scripted agent gives up."), "{story}");
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn one_that_keeps_dying_is_given_up() {
    let shop = Shop::run_by(scripted(&[("", vec![json!({ "exit": 3 })])])).await;
    let state = shop.world.await_status(&shop.task().await, "BLOCKED").await;
    assert!(reason(&state).starts_with("Coder got no further, because Scripted ended without an answer"), "{state}");
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn work_waits_until_it_is_signed_in() {
    let program = scripted(&[("", vec![greet(), say("Done.")])]);
    let shop = Shop::run_by(with(program.clone(), "login", json!([]))).await;
    let task = shop.task().await;
    let state = shop.world.await_status(&task, "BLOCKED").await;
    assert!(reason(&state).starts_with("Scripted is not signed in."), "{state}");

    shop.change_program(program).await;
    shop.world.finish(&task).await;
}

#[tokio::test]
async fn one_that_is_missing_or_speaks_no_acp_says_so() {
    let shop = Shop::run_by(json!({ "name": "Tool", "command": "no-such-program" })).await;
    let state = shop.world.await_status(&shop.task().await, "BLOCKED").await;
    assert!(reason(&state).starts_with("Tool was not found.") && reason(&state).contains("no-such-program"), "{state}");

    for (command, words) in [
        ("echo Usage: tool FILE >&2; exit 2", "with exit code 2. Its last words: Usage: tool FILE"),
        ("head -c 40000000 /dev/zero; sleep 600", "sent a message of over 32 MB"),
        ("yes", "sent 1000 lines that are not ACP"),
    ] {
        shop.change_program(json!({ "name": "Tool", "command": command })).await;
        let response = shop.world.response("mutation { testProgram(id: 1) { id } }", json!({})).await;
        assert!(response["errors"][0]["message"].as_str().unwrap().contains(words), "{response}");
    }
}

#[tokio::test]
async fn without_the_sandbox_it_is_not_started() {
    let path = all_but_bubblewrap();
    let shop = Shop::with(setup().env("PATH", path.path().to_str().unwrap()), Repo::remote(FILES), None).await;
    let mark = shop.world.home().join("started");
    let program = json!({ "name": "Tool", "command": format!(": > '{}'", mark.display()) });
    shop.world.graphql(SAVE, json!({ "input": program })).await;
    shop.change("useProgramForAll(id: 1)").await;

    let state = shop.world.await_status(&shop.task().await, "BLOCKED").await;
    assert!(reason(&state).starts_with("Tool cannot start.") && reason(&state).contains("bubblewrap"), "{state}");
    assert!(!mark.exists());
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn no_damage_to_its_updates_costs_it_its_work() {
    let mut random = StdRng::seed_from_u64(7);
    let updates = [
        json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": "Hm." } }),
        json!({ "sessionUpdate": "tool_call", "toolCallId": "a", "title": "Look", "kind": "read", "status": "pending" }),
        json!({ "sessionUpdate": "tool_call_update", "toolCallId": "a", "status": "completed", "rawOutput": "Seen." }),
        json!({ "sessionUpdate": "plan", "entries": [{ "content": "Greet", "priority": "high", "status": "pending" }] }),
        json!({ "sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": { "amount": -1e300, "currency": "USD" } }),
    ];
    let strays = [Value::Null, json!(-1), json!("\u{0}<b>数"), json!([[]]), json!({}), json!("")];
    let mut damaged = || {
        let mut update = updates.choose(&mut random).unwrap().clone();
        let fields = update.as_object_mut().unwrap();
        let hit = random.random_range(0..fields.len() + 2);
        fields.values_mut().nth(hit).into_iter().for_each(|field| *field = strays.choose(&mut random).unwrap().clone());
        let params = json!({ "sessionId": "any", "update": update });
        let frame = json!({ "jsonrpc": "2.0", "method": "session/update", "params": params }).to_string();
        let kept = if random.random_bool(0.2) { random.random_range(1..frame.len()) } else { frame.len() };
        json!({ "print": frame.chars().take(kept).collect::<String>() })
    };
    let steps = (0..200).map(|_| damaged()).chain([greet(), say("Done.")]).collect();
    let shop = Shop::run_by(scripted(&[("", steps)])).await;
    let task = shop.task().await;
    shop.world.finish(&task).await;
    assert_eq!((shop.repo.file(GREETING).unwrap().as_str(), shop.dollars(&task).await), ("Welcome!\n", 0.0));
}
