use muster_testkit::World;
use reqwest::Response;

use crate::MUSTER;
use crate::visits::{ask_viewer, cookie, location, status};

#[tokio::test]
async fn the_printed_link_creates_the_owner_once() {
    let world = World::setup(MUSTER).without_owner().start().await;
    let token = printed_token(&world);
    assert_eq!(location(&world.get("/workspaces").send().await.unwrap()), "/login?error=no_owner");
    assert_eq!(status(world.get(&format!("/setup?token={token}"))).await, 200);

    let first = set_up(&world, &token, "ada", World::PASSWORD).await;
    let second = set_up(&world, &token, "eve", World::PASSWORD).await;

    assert_eq!(location(&first), "/setup/model");
    assert_eq!(status(ask_viewer(&world, &cookie(&first))).await, 200);
    assert_eq!(location(&second), format!("/setup?token={token}&error=link&username=eve"));
}

#[tokio::test]
async fn only_this_starts_link_will_do() {
    let mut world = World::setup(MUSTER).without_owner().start().await;
    let old = printed_token(&world);
    world.restart().await;

    for token in ["", "guess", &old] {
        assert!(location(&set_up(&world, token, "eve", World::PASSWORD).await).contains("error=link"));
    }
    assert_eq!(location(&world.get("/").send().await.unwrap()), "/login?error=no_owner");
}

#[tokio::test]
async fn a_bad_name_or_password_does_not_use_the_link_up() {
    let world = World::setup(MUSTER).without_owner().start().await;
    let token = printed_token(&world);

    assert!(location(&set_up(&world, &token, "a&b", World::PASSWORD).await).ends_with("error=username&username=a%26b"));
    assert!(location(&set_up(&world, &token, "ada", "short").await).ends_with("error=password&username=ada"));
    assert_eq!(location(&set_up(&world, &token, "ada", World::PASSWORD).await), "/setup/model");
}

#[tokio::test]
async fn a_server_with_an_owner_offers_no_link() {
    let world = World::start(MUSTER).await;

    assert!(world.log().contains(world.url()) && !world.log().contains("token="));
    assert!(location(&set_up(&world, "", "eve", World::PASSWORD).await).contains("error=link"));
}

#[tokio::test]
async fn someone_who_came_by_ssh_is_told_the_tunnel() {
    let setup = World::setup(MUSTER).env("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.7 2222").env("USER", "ada");
    let world = setup.start().await;

    let port = world.url().rsplit(':').next().unwrap();
    assert!(world.log().contains(&format!("ssh -L {port}:127.0.0.1:{port} -N -p 2222 ada@192.0.2.7\n")));
}

fn printed_token(world: &World) -> String {
    world.log().rsplit_once("/setup?token=").unwrap().1.lines().next().unwrap().into()
}

async fn set_up(world: &World, token: &str, username: &str, password: &str) -> Response {
    let form = [("token", token), ("username", username), ("password", password)];
    world.post("/setup").form(&form).send().await.unwrap()
}
