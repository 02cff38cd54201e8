use muster_testkit::{Repo, World};
use serde_json::json;

use crate::MUSTER;

#[tokio::test]
async fn an_unreachable_or_empty_repository_is_refused_with_the_cause() {
    let world = World::start(MUSTER).await;
    let (empty, missing) = (Repo::remote(&[]), format!("file://{}/missing.git", world.home().display()));
    let create = r#"mutation($url: String!) { createWorkspace(input: { name: "shop", repoUrl: $url }) { id } }"#;
    let inspect = "mutation($url: String!) { inspectRepository(repoUrl: $url) { branch } }";

    for (url, cause) in [(empty.url(), "no commit"), (missing, "missing.git")] {
        for mutation in [create, inspect] {
            let error = &world.response(mutation, json!({ "url": url })).await["errors"][0];
            assert_eq!(error["extensions"], json!({ "code": "INVALID", "field": "repoUrl" }));
            assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
        }
    }
    assert_eq!(world.graphql("{ workspaces { nodes { id } } }", json!({})).await["nodes"], json!([]));
}

#[tokio::test]
async fn a_check_is_suggested_and_can_be_tried() {
    let world = World::start(MUSTER).await;
    let repo = Repo::remote(&[("Cargo.toml", "[package]\n")]);

    let inspect = "mutation($url: String!) { inspectRepository(repoUrl: $url) { branch suggestedCheck } }";
    let found = world.graphql(inspect, json!({ "url": repo.url() })).await;
    let try_check = r#"mutation($url: String!) { tryCheck(repoUrl: $url, command: "ls; false") { passed output } }"#;
    let tried = world.graphql(try_check, json!({ "url": repo.url() })).await;

    assert!(found["branch"] == "main" && found["suggestedCheck"].as_str().unwrap().contains("cargo test"), "{found}");
    assert!(tried["passed"] == false && tried["output"].as_str().unwrap().contains("Cargo.toml"), "{tried}");
}
