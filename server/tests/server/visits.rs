//! What a browser or a script does at the door, and how to read the answers.

use std::fs;

use muster_testkit::World;
use reqwest::header::{COOKIE, LOCATION, SET_COOKIE};
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};

pub(crate) const VIEWER: &str = "{ viewer { username } }";

pub(crate) fn location(response: &Response) -> &str {
    assert_eq!(response.status(), 303);
    response.headers()[LOCATION].to_str().unwrap()
}

/// The value for a `Cookie` header.
pub(crate) fn cookie(response: &Response) -> String {
    response.headers()[SET_COOKIE].to_str().unwrap().split(';').next().unwrap().into()
}

pub(crate) fn ask_viewer(world: &World, cookie: &str) -> RequestBuilder {
    world.post("/graphql").header(COOKIE, cookie).json(&json!({ "query": VIEWER }))
}

pub(crate) async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

/// Of a GraphQL response's first error.
pub(crate) fn code(response: &Value) -> &str {
    response["errors"][0]["extensions"]["code"].as_str().unwrap_or_else(|| panic!("no error code in {response:#}"))
}

/// A new API token and its id.
pub(crate) async fn new_token(world: &World) -> (String, Value) {
    let created = world.graphql(r#"mutation { createApiToken(name: "script") { token } }"#, json!({})).await;
    let viewer = world.graphql("{ viewer { apiTokens { id } } }", json!({})).await;
    (created["token"].as_str().unwrap().into(), viewer["apiTokens"][0]["id"].clone())
}

pub(crate) async fn revoke(world: &World, id: Value) {
    world.graphql("mutation($id: ID!) { revokeApiToken(id: $id) }", json!({ "id": id })).await;
}

/// Whether the database or the log holds this text as it is.
pub(crate) fn is_written_down(world: &World, secret: &str) -> bool {
    let files = ["muster.db", "muster.db-wal"].map(|name| fs::read(world.data().join(name)).unwrap());
    files.iter().any(|bytes| String::from_utf8_lossy(bytes).contains(secret)) || world.log().contains(secret)
}
