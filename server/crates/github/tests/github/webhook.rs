use muster_domain::{Store, StoreOptions};
use muster_testkit::github::{Delivery, MergeStyle, sign};
use muster_testkit::{GitHub, Loopback};
use serde_json::json;
use tempfile::TempDir;

use crate::{Fixture, client};

const SECRET: &str = GitHub::WEBHOOK_SECRET;
const JSON: &str = "application/json";

struct Door {
    server: Loopback,
    _folder: TempDir,
}

impl Door {
    async fn with_secret(secret: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let options = StoreOptions { folder: folder.path().into(), database_url: None, secret_key: None };
        let route = client(&[("GITHUB_WEBHOOK_SECRET", secret)]).unwrap().webhook(Store::open(options).await.unwrap());
        Self { server: Loopback::serve(route).await, _folder: folder }
    }

    async fn post(&self, headers: &[(&str, &str)], body: &str) -> u16 {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = client.post(format!("{}/webhooks/github", self.server.url())).body(body.to_owned());
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        request.send().await.unwrap().status().as_u16()
    }

    async fn signed(&self, event: &str, content_type: &str, body: &str) -> u16 {
        let signature = sign(SECRET, body.as_bytes());
        let headers = [("x-github-event", event), ("content-type", content_type), ("x-hub-signature-256", &signature)];
        self.post(&headers, body).await
    }
}

#[tokio::test]
async fn githubs_published_signature_is_accepted_and_nothing_near_it() {
    let door = Door::with_secret("It's a Secret to Everybody").await;
    let right = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    assert_eq!(door.post(&[("x-hub-signature-256", right)], "Hello, World!").await, 204);

    assert_eq!(door.post(&[("x-hub-signature-256", right)], "Hello, World!\n").await, 401);
    assert_eq!(door.post(&[("x-hub-signature", right)], "Hello, World!").await, 401);
    for wrong in [&right.replace("757", "758"), &right[..69], &right[7..], "sha256=", "sha256=zz"] {
        assert_eq!(door.post(&[("x-hub-signature-256", wrong)], "Hello, World!").await, 401, "{wrong}");
    }
}

#[tokio::test]
async fn without_a_secret_nothing_is_accepted() {
    let door = Door::with_secret("").await;
    assert_eq!(door.post(&[("x-github-event", "ping")], "{}").await, 401);
    assert_eq!(door.post(&[("x-github-event", "ping"), ("x-hub-signature-256", &sign("", b"{}"))], "{}").await, 401);
}

#[tokio::test]
async fn all_that_github_sends_in_the_life_of_a_pull_request_is_taken() {
    let (door, fixture) = (Door::with_secret(SECRET).await, Fixture::opened().await);
    fixture.github.add_webhook(door.server.url());
    fixture.github.comment(42, GitHub::WRITER, "greeting.txt", 1, "Warmer.");
    fixture.github.check(&fixture.commit, "unit", "failure", "", &[]);
    fixture.github.status(&fixture.commit, "deploy", "failure", "");
    fixture.github.merge(42, MergeStyle::Squash);

    let events = ["ping", "pull_request_review", "check_run", "status", "pull_request"];
    assert_eq!(fixture.github.deliveries().await, events.map(|event| Delivery { event, status: Some(204) }));
}

#[tokio::test]
async fn an_event_comes_as_json_or_in_a_form_and_as_nothing_else() {
    let door = Door::with_secret(SECRET).await;
    let run = json!({ "head_sha": "abc", "conclusion": "failure", "pull_requests": [null, { "number": 42 }] });
    let event = json!({ "repository": { "full_name": "acme/shop" }, "workflow_run": run }).to_string();
    let form = url::form_urlencoded::Serializer::new(String::new()).append_pair("payload", &event).finish();

    assert_eq!(door.signed("workflow_run", JSON, &event).await, 204);
    assert_eq!(door.signed("workflow_run", "application/x-www-form-urlencoded", &form).await, 204);
    assert_eq!(door.signed("workflow_run", JSON, &form).await, 400);
    assert_eq!(door.signed("workflow_run", JSON, "{}").await, 400);
    assert_eq!(door.signed("an_event_of_the_future", JSON, "{}").await, 204);
}

#[tokio::test]
async fn a_payload_may_be_as_large_as_github_sends_and_no_larger() {
    let door = Door::with_secret(SECRET).await;
    let largest = " ".repeat(25 << 20);
    assert_eq!(door.signed("push", JSON, &largest).await, 204);
    assert_eq!(door.post(&[("x-hub-signature-256", "sha256=00")], &(largest + " ")).await, 413);
}
