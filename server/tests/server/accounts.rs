use muster_testkit::World;
use reqwest::header::{COOKIE, USER_AGENT};
use serde_json::{Value, json};

use crate::MUSTER;
use crate::visits::{VIEWER, ask_viewer, code, cookie, is_written_down, location, status};

const FIREFOX: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
const NEW_PASSWORD: &str = "another made-up passphrase";

async fn as_login(world: &World, cookie: &str, query: &str) -> Value {
    let request = world.post("/graphql").header(COOKIE, cookie).json(&json!({ "query": query }));
    request.send().await.unwrap().json().await.unwrap()
}

async fn sign_in(world: &World, password: &str) -> reqwest::Response {
    let form = [("username", World::USERNAME), ("password", password)];
    world.post("/login").header(USER_AGENT, FIREFOX).form(&form).send().await.unwrap()
}

#[tokio::test]
async fn an_invitation_is_never_stored_keeps_what_was_typed_and_works_once() {
    let world = World::start(MUSTER).await;
    let token = world.invite("MEMBER", &[]).await;
    let join = async |password| {
        world
            .post("/join")
            .form(&[("token", token.as_str()), ("username", "ben"), ("password", password)])
            .send()
            .await
            .unwrap()
    };
    assert!(!is_written_down(&world, &token));
    assert_eq!(status(world.get(&format!("/join?token={token}"))).await, 200);
    assert_eq!(location(&join("short").await), format!("/join?token={token}&error=password&username=ben"));

    let joined = join(NEW_PASSWORD).await;

    assert_eq!(
        as_login(&world, &cookie(&joined), "{ viewer { standing } }").await["data"]["viewer"]["standing"],
        "MEMBER"
    );
    assert!(location(&join(NEW_PASSWORD).await).contains("error=link"));
    assert_eq!(location(&world.get(&format!("/join?token={token}")).send().await.unwrap()), "/join");
}

#[tokio::test]
async fn logins_are_listed_and_end_when_revoked_or_when_the_password_changes() {
    let world = World::start(MUSTER).await;
    let (first, second) = (world.login().await, world.login().await);
    let own = cookie(&sign_in(&world, World::PASSWORD).await);
    let logins = as_login(&world, &own, "{ viewer { logins { id device address current } } }").await["data"]["viewer"]
        ["logins"]
        .take();
    assert_eq!(
        logins[0],
        json!({ "id": logins[0]["id"], "device": "Firefox on Linux", "address": "127.0.0.1", "current": true })
    );

    as_login(&world, &own, &format!("mutation {{ revokeLogin(id: {}) }}", logins[2]["id"])).await;
    assert_eq!([status(ask_viewer(&world, &first)).await, status(ask_viewer(&world, &second)).await], [401, 200]);

    let change = |current| {
        format!(r#"mutation {{ changePassword(current: "{current}", password: "{NEW_PASSWORD}") {{ id }} }}"#)
    };
    assert_eq!(as_login(&world, &own, &change("a wrong guess")).await["errors"][0]["extensions"]["field"], "current");
    as_login(&world, &own, &change(World::PASSWORD)).await;
    assert_eq!([status(ask_viewer(&world, &second)).await, status(ask_viewer(&world, &own)).await], [401, 200]);
    assert!(location(&sign_in(&world, World::PASSWORD).await).contains("error=credentials"));
    assert_eq!(location(&sign_in(&world, NEW_PASSWORD).await), "/");
}

#[tokio::test]
async fn guessing_the_current_password_is_throttled() {
    let world = World::start(MUSTER).await;
    let change = async |current: &str| {
        let mutation =
            format!(r#"mutation {{ changePassword(current: "{current}", password: "{NEW_PASSWORD}") {{ id }} }}"#);
        world.response(&mutation, json!({})).await["errors"][0]["message"].take()
    };
    for _ in 0..10 {
        assert_eq!(change("a wrong guess").await, "That is not your current password.");
    }

    assert_eq!(change(World::PASSWORD).await, "Too many wrong passwords. Wait five minutes, and try again.");
    assert_eq!(location(&sign_in(&world, World::PASSWORD).await), "/");
}

#[tokio::test]
async fn removing_someone_ends_their_login_their_token_and_their_open_subscription() {
    let world = World::start(MUSTER).await;
    let ben = world.teammate("ben", "ADMIN", &[]).await;
    let mut events = ben.client.subscribe(r#"subscription { events(after: "0") { summary } }"#, json!({})).await;
    events.until("his own token", |event| event["summary"] == "created the API token test").await;

    world.graphql("mutation($id: ID!) { removePerson(id: $id) }", json!({ "id": ben.id })).await;

    assert_eq!(status(ask_viewer(&world, &ben.cookie)).await, 401);
    assert_eq!(code(&ben.client.response(VIEWER, json!({})).await), "UNAUTHENTICATED");
    assert_eq!(events.ended().await, [Value::Null; 0]);
}

#[tokio::test]
async fn a_password_is_reset_from_the_command_line_while_the_server_runs() {
    let world = World::start(MUSTER).await;
    let old = world.login().await;
    let mut events = world.subscribe(r#"subscription { events(after: "0") { kind } }"#, json!({})).await;
    events.until("the login", |event| event["kind"] == "login.begun").await;
    let reset = async |username| {
        world
            .command(&["reset-password", "--username", username])
            .env("MUSTER_PASSWORD", NEW_PASSWORD)
            .output()
            .await
            .unwrap()
    };
    assert!(String::from_utf8_lossy(&reset("nobody").await.stderr).starts_with("Nobody here has the username"));

    assert!(reset(World::USERNAME).await.status.success());

    assert_eq!(status(ask_viewer(&world, &old)).await, 401);
    assert_eq!(location(&sign_in(&world, NEW_PASSWORD).await), "/");
    // The server was not told of it, and yet its readers miss nothing.
    assert_eq!([&events.next().await["kind"], &events.next().await["kind"]], ["person.password", "login.begun"]);
}
