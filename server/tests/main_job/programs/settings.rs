use serde_json::json;

use super::{SAVE, run, say, scripted, with};
use crate::Shop;

#[tokio::test]
async fn every_preset_can_be_saved_and_no_login_is_read_back() {
    let shop = Shop::open().await;
    let presets = shop.read("programPresets { name command hosts login }").await;
    for preset in presets.as_array().unwrap() {
        let login = json!([{ "name": preset["login"], "value": "made-up-secret" }]);
        let input = with(with(preset.clone(), "login", login), "preset", preset["name"].clone());
        shop.world.graphql(SAVE, json!({ "input": input })).await;
    }
    let saved = shop.read("programs { name command hosts folders login revision }").await;
    assert_eq!((saved.as_array().unwrap().len(), &saved[1]["login"]), (6, &json!(["~/.codex/auth.json"])));
    assert!(!saved.to_string().contains("made-up-secret"));
    for file in std::fs::read_dir(shop.world.data()).unwrap().flatten().filter(|entry| entry.path().is_file()) {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).contains("made-up-secret"));
    }
}

#[tokio::test]
async fn bad_settings_name_their_field_and_change_nothing() {
    let shop = Shop::run_by(json!({ "name": "Tool", "command": "tool" })).await;
    let login = |name: &str, value: &str| json!([{ "name": name, "value": value }]);
    for (field, value, words) in [
        ("name", json!("tool"), "already a program"),
        ("command", json!(" "), "is empty"),
        ("preset", json!("Clod"), "There are Claude, Codex"),
        ("hosts", json!(["https://example.com/"]), "is not a host"),
        ("folders", json!([shop.world.data()]), "holds Muster's data"),
        ("folders", json!([shop.world.home()]), "the whole home folder"),
        ("folders", json!(["opt"]), "not the whole path"),
        ("timeLimitSeconds", json!(0), "between a second and a day"),
        ("login", login("~/../auth.json", "x"), "straight down from the home folder"),
        ("login", login("HTTPS_PROXY", "x"), "the sandbox sets it"),
        ("login", login(".tool/auth.json", "x"), "A file starts with ~/."),
    ] {
        let input = with(json!({ "name": "Other", "command": "other" }), field, value);
        let error = &shop.world.response(SAVE, json!({ "input": input })).await["errors"][0];
        assert!(error["message"].as_str().unwrap().contains(words) && error["extensions"]["field"] == field, "{error}");
    }
    assert_eq!(shop.read("programs { name }").await, json!([{ "name": "Tool" }]));
}

#[tokio::test]
async fn an_agent_goes_back_to_its_model_and_the_concierge_never_leaves_it() {
    let shop = Shop::open().await;
    shop.world.graphql(SAVE, json!({ "input": { "name": "Tool", "command": "no-such-program" } })).await;
    let refused = shop.world.response("mutation { setAgentProgram(id: 1, programId: 1) { id } }", json!({})).await;
    assert!(refused["errors"][0]["message"].as_str().unwrap().contains("concierge needs a model"), "{refused}");
    let made = shop.change(r#"createAgent(name: "Second", role: "coder", programId: 1) { programId }"#).await;
    assert_eq!(made["programId"], "1");

    shop.change("useProgramForAll(id: 1)").await;
    let task = shop.task().await;
    shop.world.await_status(&task, "BLOCKED").await;
    shop.change("removeProgram(id: 1)").await;
    shop.world.finish(&task).await;
}

#[tokio::test]
#[ignore = "needs the npm packages that bin/test installs"]
async fn a_test_starts_it_counts_its_cost_and_keeps_a_renewed_login() {
    let renew = r#"cat ~/.codex/auth.json; echo '"new"' > ~/.codex/auth.json"#;
    let mut program = scripted(&[("", vec![run(renew), say("Had $LAST"), json!({ "cost": 0.5 })])]);
    program["login"].as_array_mut().unwrap().push(json!({ "name": "~/.codex/auth.json", "value": r#""old""# }));
    let shop = Shop::run_by(program).await;
    shop.change("testProgram(id: 1) { id }").await;
    assert_eq!(shop.read("spend { today { dollars } }").await["today"]["dollars"], 0.5);

    let task = shop.task().await;
    shop.world.await_status(&task, "COMPLETED").await;
    assert!(shop.story(&task).await.contains(r#"=> "new""#));
}
