use muster_testkit::{Api, ScriptedModel, World};
use serde_json::{Value, json};

use crate::MUSTER;
use crate::visits::{code, is_written_down};

const SETTINGS: &str = "{ provider name baseUrl hasKey locked }";

#[tokio::test]
async fn a_key_is_used_and_can_never_be_read() {
    let mut world = World::setup(MUSTER).without_model().start().await;

    let set = set_model(&world, Some(ScriptedModel::KEY)).await;
    world.restart().await;

    assert_eq!(set["data"]["setModel"]["hasKey"], true, "{set}");
    assert_eq!(set_model(&world, None).await, set, "the stored key should have been kept");
    let readable =
        world.response(&format!("{{ model {SETTINGS} activity {{ nodes {{ summary }} }} }}"), json!({})).await;
    assert_eq!(readable["data"]["model"], set["data"]["setModel"]);
    assert!(!readable.to_string().contains(ScriptedModel::KEY));
    assert!(!is_written_down(&world, ScriptedModel::KEY));
    assert_eq!(code(&world.response("{ model { apiKey } }", json!({})).await), "INVALID");
}

#[tokio::test]
async fn a_wrong_key_is_refused_and_not_kept() {
    let world = World::setup(MUSTER).without_model().start().await;

    let refused = set_model(&world, Some("made-up-wrong-key")).await;

    assert_eq!(code(&refused), "INVALID");
    assert!(!refused.to_string().contains("made-up-wrong-key"), "{refused}");
    assert_eq!(world.graphql("{ installation { hasModel } }", json!({})).await["hasModel"], false);
}

#[tokio::test]
async fn a_model_that_variables_set_is_locked() {
    let world = World::start(MUSTER).await;
    assert_eq!(world.graphql("mutation { testModel { locked } }", json!({})).await["locked"], true);
    assert_eq!(code(&set_model(&world, Some(ScriptedModel::KEY)).await), "CONFLICT");
}

async fn set_model(world: &World, key: Option<&str>) -> Value {
    let url = world.model.url(Api::OpenAi);
    let input = json!({ "provider": "OPENAI", "name": ScriptedModel::NAME, "baseUrl": url, "apiKey": key });
    let mutation = format!("mutation($input: ModelInput!) {{ setModel(input: $input) {SETTINGS} }}");
    world.response(&mutation, json!({ "input": input })).await
}
