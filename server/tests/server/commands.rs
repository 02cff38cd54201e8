use std::fs::File;
use std::process::Output;
use std::time::Duration;

use muster_testkit::World;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};

use crate::MUSTER;
use crate::visits::{VIEWER, status};

#[tokio::test]
async fn init_prints_only_a_token_and_works_once() {
    let mut world = World::setup(MUSTER).without_owner().stopped().await;
    world.set_env("MUSTER_PASSWORD", World::PASSWORD);

    let printed = String::from_utf8(world.run(&["init", "--username", "Ada"]).await.stdout).unwrap();
    let again = world.run(&["init", "--username", "eve"]).await;

    assert!(complaint(again).contains("already has an owner"));
    world.serve().await;
    let viewer = world.as_token(printed.strip_suffix('\n').unwrap()).graphql(VIEWER, json!({})).await;
    assert_eq!(viewer["username"], "ada");
}

#[tokio::test]
async fn init_needs_a_good_password() {
    let mut world = World::setup(MUSTER).without_owner().stopped().await;
    assert!(complaint(world.run(&["init", "--username", "ada"]).await).contains("Set MUSTER_PASSWORD"));

    world.set_env("MUSTER_PASSWORD", "short");
    assert!(complaint(world.run(&["init", "--username", "ada"]).await).contains("A password has 10 to"));
}

#[tokio::test]
async fn the_data_folder_defaults_to_the_users_own() {
    let mut world = World::setup(MUSTER).without_owner().stopped().await;
    world.unset_env("MUSTER_DATA");
    world.serve().await;
    assert!(world.home().join(".local/share/muster/muster.db").exists());

    world.set_env("XDG_DATA_HOME", world.home().join("xdg").display());
    world.restart().await;
    assert!(world.home().join("xdg/muster/muster.db").exists());
}

#[tokio::test]
async fn a_folder_in_use_is_refused_and_its_server_goes_on() {
    let world = World::start(MUSTER).await;

    for command in [["serve", "--listen", "127.0.0.1:0"], ["init", "--username", "eve"]] {
        assert!(complaint(world.run(&command).await).contains("already using the data folder"));
    }

    assert_eq!(world.create_workspace(json!({ "name": "shop" })).await.slug, "shop");
}

#[tokio::test]
async fn a_port_in_use_is_refused_before_anything_is_made() {
    let world = World::start(MUSTER).await;
    let other = world.home().join("other");

    let second = world.run(&["serve", "--data", other.to_str().unwrap()]).await;

    assert!(complaint(second).contains("is already in use"));
    assert!(!other.exists());
    assert_eq!(status(world.get("/readyz")).await, 200);
}

#[tokio::test]
async fn a_start_outlasts_what_still_holds_the_port_and_the_folder() {
    let mut world = World::start(MUSTER).await;
    world.stop().await;
    let port = TcpListener::bind(world.url().trim_start_matches("http://")).await.unwrap();
    let folder = File::open(world.data().join("lock")).unwrap();
    folder.lock().unwrap();
    let release = async {
        tokio::time::sleep(Duration::from_millis(150)).await;
        drop(port);
        tokio::time::sleep(Duration::from_millis(150)).await;
        drop(folder);
    };

    tokio::join!(world.serve(), release);

    assert_eq!(world.create_workspace(json!({ "name": "shop" })).await.slug, "shop");
}

#[tokio::test]
async fn a_bad_setting_is_named() {
    let mut world = World::setup(MUSTER).stopped().await;
    for (name, value, named) in [
        ("MUSTER_MODEL", "gpt", "MUSTER_MODEL must be"),
        ("MUSTER_SECRET_KEY", "abc", "MUSTER_SECRET_KEY must be 64 hex digits"),
        ("MUSTER_DATABASE_URL", "mysql://127.0.0.1/muster", "must start with postgres://"),
        ("MUSTER_PUBLIC_URL", "https://example.com/muster", "with no path"),
        ("MUSTER_WORKERS", "0", "--workers"),
        ("MUSTER_LOG", "loud", "MUSTER_LOG must be"),
        ("MUSTER_LISTEN", "7420", "cannot listen on 7420"),
    ] {
        world.set_env(name, value);
        let said = complaint(world.run(&["serve"]).await);
        assert!(said.contains(named), "{name}: {said}");
        world.unset_env(name);
    }
}

#[tokio::test]
async fn sigterm_stops_it_despite_open_sockets() {
    let mut world = World::start(MUSTER).await;
    let mut events = world.subscribe(r#"subscription { events(after: "0") { kind } }"#, json!({})).await;
    events.next().await;
    let mut stalled = TcpStream::connect(world.url().trim_start_matches("http://")).await.unwrap();
    stalled.write_all(b"POST /login HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\n").await.unwrap();
    assert_eq!(status(world.get("/healthz")).await, 200);

    assert!(world.stop().await.success());
}

fn complaint(output: Output) -> String {
    assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}
