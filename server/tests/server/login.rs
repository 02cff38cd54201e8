use muster_testkit::World;
use reqwest::RequestBuilder;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_ENCODING, COOKIE, ORIGIN, SET_COOKIE};
use serde_json::json;

use crate::MUSTER;
use crate::visits::{ask_viewer, cookie, is_written_down, location, status};

#[tokio::test]
async fn a_visitor_signs_in_and_lands_where_they_were_going() {
    let world = World::start(MUSTER).await;
    let turned_away = world.get("/approvals?a=b").send().await.unwrap();
    assert_eq!(location(&turned_away), "/login?next=%2Fapprovals%3Fa%3Db");
    assert_eq!(status(world.get(location(&turned_away))).await, 200);

    let signed_in = sign_in(&world, World::PASSWORD, "/approvals?a=b").send().await.unwrap();

    assert_eq!(location(&signed_in), "/approvals?a=b");
    let page = world.get("/approvals").header(COOKIE, cookie(&signed_in)).send().await.unwrap();
    assert!(!page.headers().contains_key(SET_COOKIE), "using a login wrote it again");
    assert!(page.text().await.unwrap().contains("<nav"));
}

#[tokio::test]
async fn next_never_leads_to_another_site() {
    let world = World::start(MUSTER).await;
    for next in ["https://example.com", "//example.com", "/\\example.com", "/\t/example.com", "/\r\nX: y", ""] {
        assert_eq!(location(&sign_in(&world, World::PASSWORD, next).send().await.unwrap()), "/", "{next:?}");
    }
}

#[tokio::test]
async fn wrong_passwords_are_refused_and_then_throttled() {
    let world = World::start(MUSTER).await;
    for _ in 0..10 {
        let refused = sign_in(&world, "not the password", "/chat").send().await.unwrap();
        assert_eq!(location(&refused), "/login?error=credentials&username=owner&next=%2Fchat");
        assert!(!refused.headers().contains_key(SET_COOKIE));
    }

    let late = sign_in(&world, World::PASSWORD, "").send().await.unwrap();
    assert_eq!(location(&late), "/login?error=throttled&username=owner");
}

#[tokio::test]
async fn signing_in_forgives_earlier_slips() {
    let world = World::start(MUSTER).await;
    for _ in 0..6 {
        assert!(location(&sign_in(&world, "a slip", "").send().await.unwrap()).contains("error=credentials"));
        world.login().await;
    }
}

#[tokio::test]
async fn the_cookie_is_kept_from_scripts_and_secure_behind_https() {
    for (url, secure) in [("http://muster.example.com", false), ("https://muster.example.com", true)] {
        let world = World::setup(MUSTER).without_telegram().env("MUSTER_PUBLIC_URL", url).start().await;

        let signed_in = sign_in(&world, World::PASSWORD, "").header(ORIGIN, url).send().await.unwrap();

        let set = signed_in.headers()[SET_COOKIE].to_str().unwrap();
        assert!(set.contains("HttpOnly") && set.contains("SameSite=Lax"), "{set}");
        assert_eq!(set.contains("Secure"), secure);
        assert!(!is_written_down(&world, cookie(&signed_in).split_once('=').unwrap().1));
        assert!(!is_written_down(&world, World::PASSWORD));
    }
}

#[tokio::test]
async fn a_login_outlives_a_restart_and_ends_at_logout() {
    let mut world = World::start(MUSTER).await;
    let login = world.login().await;
    world.restart().await;
    assert_eq!(status(ask_viewer(&world, &login)).await, 200);

    assert_eq!(location(&world.post("/logout").header(COOKIE, &login).send().await.unwrap()), "/login");

    assert_eq!(status(ask_viewer(&world, &login)).await, 401);
}

#[tokio::test]
async fn signing_in_replaces_the_cookie() {
    let world = World::start(MUSTER).await;
    let old = world.login().await;

    let new = cookie(&sign_in(&world, World::PASSWORD, "").header(COOKIE, &old).send().await.unwrap());

    assert_eq!(status(ask_viewer(&world, &old)).await, 401);
    assert_eq!(status(ask_viewer(&world, &new)).await, 200);
}

#[tokio::test]
async fn another_site_cannot_act_with_the_cookie() {
    let world = World::start(MUSTER).await;
    let login = world.login().await;
    let foreign = [
        ("origin", "https://example.com"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ];
    for (name, value) in foreign {
        let logout = world.post("/logout").header(COOKIE, &login);
        for request in [ask_viewer(&world, &login), sign_in(&world, World::PASSWORD, ""), logout, world.post("/setup")]
        {
            assert_eq!(status(request.header(name, value)).await, 403, "{name}: {value}");
        }
        assert_eq!(status(world.get("/").header(COOKIE, &login).header(name, value)).await, 200, "a link must work");
    }
    for (name, value) in [("origin", world.url()), ("sec-fetch-site", "same-origin")] {
        assert_eq!(status(ask_viewer(&world, &login).header(name, value)).await, 200);
    }
}

#[tokio::test]
async fn every_answer_has_the_security_headers() {
    let world = World::start(MUSTER).await;
    for path in ["/", "/login", "/graphql", "/healthz"] {
        let response = world.get(path).send().await.unwrap();
        let headers = response.headers();
        assert_eq!(headers["x-content-type-options"], "nosniff");
        assert_eq!(headers["referrer-policy"], "same-origin");
        assert!(headers["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
    }
}

#[tokio::test]
async fn only_large_answers_are_compressed() {
    let world = World::start(MUSTER).await;
    for (query, compressed) in [("{ __typename }", false), ("{ __schema { types { name description } } }", true)] {
        let request = world.post("/graphql").bearer_auth(world.token()).header(ACCEPT_ENCODING, "gzip");
        let response = request.json(&json!({ "query": query })).send().await.unwrap();
        assert_eq!(response.headers().contains_key(CONTENT_ENCODING), compressed);
    }
}

fn sign_in(world: &World, password: &str, next: &str) -> RequestBuilder {
    world.post("/login").form(&[("username", World::USERNAME), ("password", password), ("next", next)])
}
