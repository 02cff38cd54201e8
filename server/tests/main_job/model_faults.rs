use std::sync::atomic::{AtomicUsize, Ordering};

use muster_testkit::{Api, Reply, Repo, Role, ScriptedModel};
use serde_json::json;

use crate::{CHECK, FILES, GREETING, Shop, read_greeting, reason, setup, welcome};

#[tokio::test]
async fn with_a_wrong_key_the_message_and_the_task_wait_and_go_on_once_it_is_right() {
    let mut shop = Shop::with(setup().env("OPENAI_API_KEY", "wrong-key"), Repo::remote(FILES), Some(CHECK)).await;
    shop.world.model.play(Role::Concierge, [Reply::text("Here now.")]);
    let (person, task) = (shop.world.pair(7001).await, shop.task().await);
    let told = person.ask("Hello?").await.text;
    let state = shop.world.await_status(&task, "BLOCKED").await;
    for text in [told.as_str(), reason(&state)] {
        assert!(text.contains("API key") && text.contains("401") && !text.contains("wrong-key"), "{text}");
    }

    shop.world.set_env("OPENAI_API_KEY", ScriptedModel::KEY);
    shop.world.restart().await;
    person.hears("Here now.").await;
    shop.world.finish(&task).await;
}

#[tokio::test]
async fn without_a_model_work_waits_until_one_is_set() {
    let shop = Shop::with(setup().without_model(), Repo::remote(FILES), Some(CHECK)).await;
    let (world, task) = (&shop.world, shop.task().await);
    assert!(reason(&world.await_status(&task, "BLOCKED").await).starts_with("No model is set."));

    let input = json!({ "provider": "ANTHROPIC", "name": ScriptedModel::NAME, "baseUrl": world.model.url(Api::Anthropic), "apiKey": ScriptedModel::KEY });
    world
        .graphql("mutation($input: ModelInput!) { setModel(input: $input) { name } }", json!({ "input": input }))
        .await;
    world.finish(&task).await;
}

#[tokio::test]
async fn after_an_outage_the_run_goes_on_from_its_last_result() {
    let shop = Shop::open().await;
    let faults = AtomicUsize::new(0);
    shop.world.model.script(Role::Coder, move |request| match request.round() {
        0 => Reply::shell("echo Welcome >> greeting.txt"),
        _ => match faults.fetch_add(1, Ordering::Relaxed) {
            0 => Reply::error(500, "Down."),
            1 => Reply::text("Half an ans").broken(),
            _ => Reply::text("Done."),
        },
    });
    shop.world.finish(&shop.task().await).await;
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Hello.\nWelcome\n");
}

#[tokio::test]
async fn a_turn_that_is_cut_off_runs_none_of_its_calls() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Coder, |request| match request.prompt().contains("output limit") {
        true => request.play(welcome()),
        false => Reply::write("half.txt", "Ha").cut_off(),
    });
    shop.world.finish(&shop.task().await).await;
    assert_eq!(shop.repo.files(), [GREETING, "notes.txt"]);
}

#[tokio::test]
async fn a_refusal_blocks_the_task_and_is_never_taken_for_an_answer() {
    let shop = Shop::open().await;
    shop.world.model.play(Role::Coder, [Reply::refusal("Not that.")]);
    let state = shop.world.await_status(&shop.task().await, "BLOCKED").await;
    assert!(reason(&state).starts_with("The model declined to do this. Not that."));
}

#[tokio::test]
async fn a_model_that_is_down_or_out_of_quota_gives_way_to_its_fallback_in_the_middle_of_a_run() {
    for status in [529, 402] {
        let (shop, spare) = (Shop::open().await, ScriptedModel::start().await);
        let id = add_model(&shop, &spare).await;
        shop.change(&format!("setFallbackModels(ids: [{id}]) {{ id }}")).await;
        shop.world.model.play(Role::Coder, [welcome()[0].clone(), Reply::error(status, "No.")]);
        spare.play(Role::Coder, [Reply::text("Never asked."), read_greeting(), Reply::text("Finished it.")]);

        shop.world.finish(&shop.task().await).await;

        assert_eq!(spare.requests(Role::Coder)[0].result().unwrap(), "Edited greeting.txt +1 −1");
        assert_eq!(shop.world.model.all_requests().len(), 2, "it is left alone for a while");
        assert!(spare.refusals().is_empty());
    }
}

#[tokio::test]
async fn a_role_can_have_a_model_of_its_own_from_another_provider() {
    let (shop, other) = (Shop::open().await, ScriptedModel::start().await);
    let id = add_model(&shop, &other).await;
    shop.change(&format!(r#"setRoleModel(role: "reviewer", modelId: {id}) {{ name }}"#)).await;
    shop.world.await_approval(&shop.task().await).await;
    assert_eq!((shop.world.model.requests(Role::Reviewer).len(), other.requests(Role::Reviewer).len()), (0, 1));
    assert!(other.requests(Role::Coder).is_empty());
}

async fn add_model(shop: &Shop, model: &ScriptedModel) -> serde_json::Value {
    let input = json!({ "provider": "ANTHROPIC", "name": ScriptedModel::NAME, "baseUrl": model.url(Api::Anthropic), "apiKey": ScriptedModel::KEY });
    shop.world
        .graphql("mutation($input: ModelInput!) { saveModel(input: $input) { id } }", json!({ "input": input }))
        .await["id"]
        .take()
}

#[tokio::test]
async fn a_transcript_that_the_server_rejects_is_not_sent_again_after_a_retry() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Coder, |request| {
        match (request.mentions("Hello."), request.prompt().ends_with("Do not read it.")) {
            (true, _) => Reply::error(400, "That content is not allowed."),
            (false, true) => request.play(welcome()),
            (false, false) => read_greeting(),
        }
    });
    let task = shop.task().await;
    assert!(reason(&shop.world.await_status(&task, "BLOCKED").await).contains("not allowed"));
    shop.change(r#"retryTask(id: 1, comment: "Do not read it.") { id }"#).await;
    shop.world.finish(&task).await;
}

#[tokio::test]
async fn a_task_that_stays_blocked_through_a_restart_is_reported_once() {
    let mut shop = Shop::with(setup().env("OPENAI_API_KEY", "wrong-key"), Repo::remote(FILES), Some(CHECK)).await;
    let (person, task) = (shop.world.pair(7001).await, shop.task().await);
    shop.world.await_status(&task, "BLOCKED").await;
    shop.world.restart().await;
    let calls = || async {
        shop.read("task(id: 1) { calls { nodes { state } } }").await.to_string().matches("REFUSED").count() == 2
    };
    muster_testkit::eventually("a second try", calls).await;
    person.ask("/help").await;
    assert_eq!(shop.read("activity { nodes { kind } }").await.to_string().matches("task.blocked").count(), 1);
}

#[tokio::test]
async fn a_prompt_that_cannot_be_read_floods_no_chat_and_loses_no_message() {
    let shop = Shop::open().await;
    let (person, prompt) = (shop.world.pair(7001).await, shop.world.data().join("roles/concierge.md"));
    std::fs::create_dir(prompt.parent().unwrap()).unwrap();
    std::fs::write(&prompt, b"caf\xe9").unwrap();
    person.say("In shop, make the greeting friendlier");
    muster_testkit::eventually("a failure", || async { shop.world.log().contains("cannot be read") }).await;
    std::fs::remove_file(prompt).unwrap();
    person.hears("On it.").await;
    let heard = person.inbox();
    assert!(heard[1].text.starts_with("#1 Friendlier greeting") && heard[2].text == "On it.", "{heard:?}");
}
