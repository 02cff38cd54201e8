use muster_testkit::{ScriptedModel, World};
use serde_json::json;

/// A large job without a prompt cache would reach the default caps. A price keeps every call reserved and settled.
pub(crate) async fn make_cheap(world: &World) {
    let price = "mutation($model: String!) { setPrice(input: { model: $model, input: 0.01, output: 0.01 }) { model } }";
    world.graphql(price, json!({ "model": ScriptedModel::NAME })).await;
}
