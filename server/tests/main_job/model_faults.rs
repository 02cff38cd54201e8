use std::sync::atomic::{AtomicUsize, Ordering};

use muster_testkit::{Api, Reply, Repo, Role, ScriptedModel};
use serde_json::json;

use crate::{CHECK, FILES, GREETING, Shop, reason, setup, welcome};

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
    assert_eq!(reason(&state), "The model declined to do this. Not that.");
}

#[tokio::test]
async fn a_full_context_starts_a_new_run_that_keeps_the_message_or_the_files() {
    let shop = Shop::open().await;
    let full = || Reply::error(400, "This model's maximum context length is 8192 tokens.");
    shop.world.model.script(Role::Concierge, move |request| match request.prompts()[..] {
        [only] => Reply::text(format!("Heard {only}.")),
        _ => full(),
    });
    let person = shop.world.pair(7001).await;
    person.ask("one").await;
    person.say("two");
    person.hears("Heard two.").await;

    shop.world.model.script(Role::Coder, move |request| match request.prompt().contains("earlier work") {
        true => Reply::text("It was all there."),
        false => request.play([Reply::write(GREETING, "Welcome!\n"), full()]),
    });
    let task = shop.task().await;
    shop.world.await_status(&task, "BLOCKED").await;
    shop.retry(&task).await;
    shop.world.finish(&task).await;
    assert_eq!(shop.repo.file(GREETING).unwrap(), "Welcome!\n");
}
