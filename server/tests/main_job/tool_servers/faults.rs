use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::response::Redirect;
use muster_testkit::{Loopback, Reply, Role, eventually};
use serde_json::{Value, json};

use super::{Notebook, Over, SAVE, TOKEN, act, note};
use crate::Shop;

fn assert_each_has(results: &[String], parts: &[&str]) {
    assert_eq!(results.len(), parts.len());
    for (result, part) in results.iter().zip(parts) {
        assert!(result.contains(part), "{result:.500} should have {part:?}");
    }
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_call_that_a_kill_cut_off_is_reported_and_never_made_again() {
    for over in [Over::Stdio, Over::Http] {
        let (mut shop, notebook) = Shop::with_notebook(over, &["coder"], false).await;
        shop.coder_calls([act("hang")]);
        let task = shop.task().await;
        shop.world.approve(&shop.world.await_approval(&task).await).await;
        eventually("the call to arrive", || async { !notebook.calls().is_empty() }).await;

        shop.world.restart().await;
        shop.world.await_status(&task, "COMPLETED").await;
        assert_each_has(&shop.results(Role::Coder), &["The call was interrupted, and was not made again."]);
        assert_eq!(notebook.calls(), ["hang"]);
    }
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn cancelling_a_task_ends_the_program_that_it_waits_for() {
    let (shop, notebook) = Shop::with_notebook(Over::Stdio, &["coder"], true).await;
    shop.coder_calls([act("hang")]);
    let task = shop.task().await;
    eventually("the call to arrive", || async { !notebook.calls().is_empty() }).await;
    shop.change(&format!("cancelTask(id: {}) {{ id }}", task.id)).await;
    notebook.await_ended().await;
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_server_that_hangs_is_given_up_at_its_time_limit() {
    for over in [Over::Stdio, Over::Http] {
        let (shop, mut notebook) = (Shop::open().await, Notebook::new(over).await);
        notebook.input["timeoutSeconds"] = 3.into();
        shop.connect(&notebook.input).await;
        shop.grant_all(&["coder"], true).await;
        assert_each_has(&shop.results_of([act("hang")]).await, &["did not answer within 3 s"]);
        assert_eq!(shop.tool_server().await["problem"], "The server did not answer within 3 s.");
        if over == Over::Stdio {
            notebook.await_ended().await;
        }
    }
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_program_that_goes_wrong_gives_a_clear_error_and_is_started_again() {
    let (shop, notebook) = Shop::with_notebook(Over::Stdio, &["coder"], true).await;
    let results = shop.results_of([act("garble"), act("flood"), act("die"), note("after")]).await;
    let died = "ended with exit code 3 before it answered. It printed:\nOut of ink, with the token [hidden]";
    assert_each_has(&results, &["malformed message", "more than 16 MiB", died, "Noted: after"]);
    assert_eq!(notebook.calls(), ["garble", "flood", "die", "after"]);

    let server = shop.tool_server().await;
    assert!(server["problem"].as_str().unwrap().contains(died));
    let refreshed = shop.change(&format!("refreshToolServer(id: {}) {{ problem }}", server["id"])).await;
    assert_eq!(refreshed["problem"], Value::Null);
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn an_old_program_that_quits_on_any_other_greeting_is_sent_initialize() {
    let (shop, mut notebook) = (Shop::open().await, Notebook::new(Over::Stdio).await);
    let strict = r#"read -r first; case $first in *'"initialize"'*) ;; *) exit 1;; esac; { echo "$first"; cat; } |"#;
    notebook.input["command"] = format!("{strict} {}", notebook.input["command"].as_str().unwrap()).into();
    shop.connect(&notebook.input).await;
    shop.grant_all(&["coder"], true).await;
    assert_eq!(shop.results_of([note("one")]).await, ["Noted: one"]);
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_web_server_that_goes_wrong_gives_a_clear_error_and_keeps_its_tools() {
    let (shop, notebook) = Shop::with_notebook(Over::Http, &["coder"], true).await;
    let results = shop.results_of([act("garble"), act("flood"), note("between"), act("die"), note("after")]).await;
    assert_each_has(
        &results,
        &["malformed", "16 MiB", "Noted: between", "may have had its effect", "The call was not made."],
    );
    assert_eq!(notebook.calls(), ["garble", "flood", "between", "die"]);

    let id = shop.tool_server().await["id"].take();
    let refreshed = shop.change(&format!("refreshToolServer(id: {id}) {{ problem tools {{ safe }} }}")).await;
    assert!(refreshed["problem"].as_str().unwrap().contains("Connection refused"), "{refreshed}");
    assert_eq!(refreshed["tools"], json!([{ "safe": true }, { "safe": true }, { "safe": true }]));
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn failures_pictures_and_long_results_reach_the_model_as_text_that_fits() {
    let (shop, _notebook) = Shop::with_notebook(Over::Http, &["coder"], true).await;
    let wrong = ["[1]", r#"{"text": 1}"#].map(|arguments| Reply::call_verbatim("mcp__book__note", arguments));
    let results = shop.results_of([act("fail"), act("draw"), act("ramble")].into_iter().chain(wrong)).await;
    assert_each_has(
        &results,
        &["The notebook is full.", "a picture", "read_output", "not a JSON object", "expected string"],
    );
    assert!(results[2].len() < 60_000 && results[2].ends_with("The end."));
    assert_eq!(shop.tool_server().await["problem"], Value::Null);
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_server_that_does_not_answer_is_not_saved_and_its_headers_follow_no_redirect() {
    let (shop, notebook, visited) =
        (Shop::open().await, Notebook::new(Over::Http).await, Arc::new(AtomicBool::new(false)));
    let visit = visited.clone();
    let elsewhere = Loopback::serve(Router::new().fallback(async move || visit.store(true, Ordering::Relaxed))).await;
    let target = elsewhere.url().to_owned();
    let mover = Loopback::serve(Router::new().fallback(async move || Redirect::temporary(&target))).await;
    let secrets = json!([{ "name": "KEY", "value": TOKEN }]);
    for (field, address, cause) in [
        ("command", "no-such-notebook", "exit code 127"),
        ("command", "echo The key $KEY is wrong. >&2; exit 1", "The key [hidden] is wrong."),
        ("url", notebook.input["url"].as_str().unwrap(), "refused the credentials"),
        ("url", mover.url(), "307"),
    ] {
        let input = json!({ "input": { "name": "book", field: address, "secrets": secrets } });
        let error = shop.world.owner().error(SAVE, input).await;
        assert!(error.contains(cause), "{address}: {error}");
    }
    assert!(!visited.load(Ordering::Relaxed));
    assert_eq!(shop.read("toolServers { id }").await, json!([]));
}
