use muster_testkit::{Reply, Repo, Role, World};
use serde_json::json;
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use crate::MUSTER;
use crate::visits::{VIEWER, ask_viewer, code, is_written_down, new_token, revoke, status};

#[tokio::test]
async fn a_token_is_never_stored_and_works_until_it_is_revoked() {
    let world = World::start(MUSTER).await;
    let (token, id) = new_token(&world).await;
    assert_eq!(world.as_token(&token).graphql(VIEWER, json!({})).await["username"], World::USERNAME);
    assert!(!is_written_down(&world, &token));

    revoke(&world, id).await;

    assert_eq!(code(&world.as_token(&token).response(VIEWER, json!({})).await), "UNAUTHENTICATED");
}

#[tokio::test]
async fn a_bad_token_never_falls_back_to_the_cookie() {
    let world = World::start(MUSTER).await;
    let login = world.login().await;
    for token in ["wrong", ""] {
        assert_eq!(status(ask_viewer(&world, &login).bearer_auth(token)).await, 401);
    }
}

#[tokio::test]
async fn an_approval_stays_pending_without_a_valid_token() {
    let world = World::start(MUSTER).await;
    let repo = Repo::remote(&[("greeting.txt", "Hello.\n")]);
    world.model.play(Role::Coder, [Reply::write("greeting.txt", "Welcome!\n"), Reply::text("Done.")]);
    let task = world.task(&world.workspace("shop", &repo, None).await, "Friendlier greeting").await;
    let approval = world.await_approval(&task).await;
    let expired = expired_token(&world).await;

    for caller in [world.anonymous(), world.as_token(&expired)] {
        let decide = "mutation($id: ID!) { decideApproval(input: { id: $id, approve: true }) { status } }";
        assert_eq!(code(&caller.response(decide, json!({ "id": approval.id })).await), "UNAUTHENTICATED");
    }

    assert_eq!(world.state(&task).await["pendingApproval"]["id"], approval.id);
    assert_eq!(repo.file("greeting.txt").unwrap(), "Hello.\n");
}

async fn expired_token(world: &World) -> String {
    let create = r#"mutation { createApiToken(name: "brief", expiresAt: "2999-01-01T00:00:00Z") { token } }"#;
    let token = world.graphql(create, json!({})).await["token"].as_str().unwrap().to_owned();
    world.as_token(&token).graphql(VIEWER, json!({})).await;
    let mut database = SqliteConnectOptions::new().filename(world.data().join("muster.db")).connect().await.unwrap();
    let backdate = "UPDATE api_tokens SET expires_at = created_at WHERE expires_at IS NOT NULL";
    assert_eq!(sqlx::query(backdate).execute(&mut database).await.unwrap().rows_affected(), 1);
    token
}
