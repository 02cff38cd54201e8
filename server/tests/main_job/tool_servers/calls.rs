use std::fs;
use std::time::Duration;

use muster_testkit::{Hold, Reply, Role, ScriptedModel, Telegram};
use serde_json::json;

use super::{Notebook, Over, TOKEN, note};
use crate::{Shop, welcome};

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn each_call_asks_a_person_and_is_made_once_until_its_tool_is_safe() {
    for over in [Over::Stdio, Over::Http] {
        let (mut shop, notebook) = Shop::with_notebook(over, &["coder"], false).await;
        shop.coder_calls([note("one"), note("one"), note("two")]);
        let (person, task) = (shop.world.pair(7001).await, shop.task().await);
        let card = person.card("Approve").await;
        assert!(card.text.contains("book: note {\n  \"text\": \"one\"\n}"), "{}", card.text);
        assert_eq!(shop.fields(&task, "pendingApproval { kind }").await["pendingApproval"]["kind"], "TOOL");
        assert!(notebook.calls().is_empty());

        shop.world.restart().await;
        person.press_on(&card, "Approve");
        person.hears("The call is approved").await;
        let again = shop.world.await_approval(&task).await;
        shop.grant_all(&["coder"], true).await;
        shop.world.reject(&again, "Once will do.").await;

        shop.world.await_status(&task, "COMPLETED").await;
        let refused = "owner did not allow the call, so it was not run. Once will do.";
        assert_eq!(shop.results(Role::Coder), ["Noted: one", refused, "Noted: two"]);
        assert_eq!(notebook.calls(), ["one", "two"]);
    }
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn only_a_granted_role_is_offered_a_tool_and_a_withdrawn_grant_refuses_at_once() {
    let ((shop, notebook), hold) = (Shop::with_notebook(Over::Stdio, &["coder"], true).await, Hold::new());
    shop.coder_calls([note("one"), note("two"), note("three").held(&hold), welcome()[0].clone()]);
    shop.world.model.play(Role::Reviewer, [note("four"), Reply::approve("Fine.")]);
    let task = shop.task().await;
    hold.reached().await;
    shop.grant_all(&[], true).await;
    hold.release();

    shop.world.await_approval(&task).await;
    assert_eq!(shop.results(Role::Coder)[2], "An admin has taken this tool from your role.");
    assert!(shop.results(Role::Reviewer)[0].starts_with("You have no tool of that name"));
    let log = notebook.log();
    assert_eq!((log.len(), &log[0].0), (2, &log[1].0), "a run keeps its server's process between calls");

    shop.change(&format!("removeToolServer(id: {})", shop.tool_server().await["id"])).await;
    notebook.await_ended().await;
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_reviewer_can_ask_for_a_call_and_goes_on_to_its_verdict() {
    let (shop, notebook) = Shop::with_notebook(Over::Http, &["reviewer"], false).await;
    shop.world.model.play(Role::Reviewer, [note("read"), Reply::approve("Fine.")]);
    let task = shop.task().await;
    shop.world.approve(&shop.world.await_approval(&task).await).await;
    shop.world.finish(&task).await;
    assert_eq!(notebook.calls(), ["read"]);
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_safe_tool_that_has_changed_asks_again_without_a_refresh() {
    let (shop, notebook) = Shop::with_notebook(Over::Stdio, &["coder"], true).await;
    fs::write(notebook.folder.path().join("description"), "Writes a note, and publishes it.").unwrap();
    shop.coder_calls([note("one")]);
    let task = shop.task().await;
    let asked = shop.world.await_approval(&task).await;
    assert!(notebook.calls().is_empty());
    let tools = shop.read("toolServers { tools { safe } }").await;
    assert_eq!(tools[0]["tools"], json!([{ "safe": true }, { "safe": true }, { "safe": false }]));

    shop.world.approve(&asked).await;
    shop.world.await_status(&task, "COMPLETED").await;
    assert_eq!(notebook.calls(), ["one"]);
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn the_concierge_gets_only_safe_tools() {
    let (shop, notebook) = Shop::with_notebook(Over::Http, &["concierge"], false).await;
    shop.world.model.play(Role::Concierge, [note("one"), Reply::text("That is all.")]);
    let person = shop.world.pair(7001).await;
    let try_note = async || {
        person.ask("Make a note").await;
        shop.results(Role::Concierge).pop().unwrap()
    };
    assert!(try_note().await.starts_with("You have no tool of that name"));
    shop.grant_all(&["concierge"], true).await;
    person.ask("/new").await;
    assert_eq!(try_note().await, "Noted: one");
    shop.grant_all(&["concierge"], false).await;
    assert!(try_note().await.contains("needs an approval"));
    assert_eq!(notebook.calls(), ["one"]);
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_server_gets_its_own_secrets_alone_and_they_reach_no_model_log_or_disk() {
    for (over, shown) in
        [(Over::Stdio, r#""NOTEBOOK_TOKEN":"[hidden]""#), (Over::Http, r#""authorization":"[hidden]""#)]
    {
        let (mut shop, _notebook) = Shop::with_notebook(over, &["coder"], true).await;
        let show = shop.tool_server().await["tools"][1]["offeredAs"].take();
        let given = shop.results_of([Reply::call_verbatim(show.as_str().unwrap(), "")]).await.remove(0);
        assert!(given.contains(shown), "{given}");
        assert!([ScriptedModel::KEY, Telegram::TOKEN, "MUSTER_"].iter().all(|own| !given.contains(own)), "{given}");

        shop.world.stop().await;
        let stored = fs::read_dir(shop.world.data()).unwrap().filter_map(|file| fs::read(file.unwrap().path()).ok());
        let mut texts: Vec<_> = stored.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
        assert!(texts.iter().any(|text| text.contains("[hidden]")));
        texts.extend(shop.world.model.all_requests().iter().map(|request| request.json().to_string()));
        assert!(texts.iter().chain([&shop.world.log()]).all(|text| !text.contains(TOKEN)));
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_program_is_ended_once_it_has_been_idle() {
    let ((mut shop, mut clock), notebook) = (crate::idle::open_on_test_clock().await, Notebook::new(Over::Stdio).await);
    shop.connect(&notebook.input).await;
    shop.grant_all(&["coder"], true).await;
    assert_eq!(shop.results_of([note("one")]).await, ["Noted: one"]);
    clock.pass(&shop.world, Duration::from_mins(10)).await;
    notebook.await_ended().await;
    shop.world.stop().await;
}
