//! What holds for every request.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect};
use muster_domain::github::{Fault, GitHub as _, Repo};
use muster_github::GitHubClient;
use muster_testkit::github::Failure;
use muster_testkit::{GitHub, Loopback, eventually};
use serde_json::json;
use tokio::task::JoinSet;

use crate::{Fixture, client, refusal, repo};

/// A server that gives one answer to everything, and a client of it.
async fn answering(answer: impl IntoResponse + Clone + Send + Sync + 'static) -> (Loopback, GitHubClient) {
    serving(Router::new().fallback(async move || answer)).await
}

async fn serving(router: Router) -> (Loopback, GitHubClient) {
    let server = Loopback::serve(router).await;
    let client = client(&[("GITHUB_API_URL", server.url())]).unwrap();
    (server, client)
}

async fn wait_after(fixture: &Fixture) -> Option<Duration> {
    match fixture.client.pull_request(&fixture.repo, 42).await {
        Err(Fault::Passing { retry_after, .. }) => retry_after,
        other => panic!("expected a passing fault, but got {other:?}"),
    }
}

#[tokio::test]
async fn a_wrong_or_missing_token_is_a_refusal_that_says_what_to_do() {
    let fixture = Fixture::opened().await;
    let said = refusal(fixture.client.pull_request(&repo("ghp_wrong"), 42).await);
    assert_eq!(said, "GitHub answered 401: “Bad credentials”. The token is wrong or has expired.");

    let anonymous = Repo { token: None, ..fixture.repo.clone() };
    assert!(refusal(fixture.client.pull_request(&anonymous, 42).await).contains("GITHUB_TOKEN"));
}

#[tokio::test]
async fn a_malformed_repository_name_is_refused_before_anything_is_sent() {
    let fixture = Fixture::opened().await;
    for name in ["shop", "acme/..", "acme/shop/pulls", "acme/shop?x", "/shop"] {
        let repo = Repo { name: name.into(), ..fixture.repo.clone() };
        assert!(refusal(fixture.client.pull_request(&repo, 42).await).contains("owner/name"));
    }
    assert!(fixture.github.calls().is_empty());
}

#[tokio::test]
async fn a_look_at_what_has_not_changed_costs_no_quota() {
    let fixture = Fixture::opened().await;
    fixture.github.comment(42, GitHub::WRITER, "greeting.txt", 1, "Warmer.");
    fixture.github.check(&fixture.commit, "unit", "failure", "", &[("greeting.txt", 1, "Cold.")]);
    let look = async || (fixture.client.pull_request(&fixture.repo, 42).await.unwrap(), fixture.remarks().await);

    let (first, seen) = (look().await, fixture.github.calls().len());
    assert_eq!(look().await, first);
    assert_eq!(fixture.github.calls()[seen..].iter().map(|call| call.status).collect::<Vec<_>>(), vec![304; seen]);
    assert!(refusal(fixture.client.pull_request(&repo("ghp_wrong"), 42).await).contains("401"));
}

#[tokio::test]
async fn the_oldest_answers_are_forgotten_when_too_much_is_remembered() {
    let tags = Arc::new(AtomicUsize::new(0));
    let (counter, body) = (tags.clone(), format!("[]{}", " ".repeat(1 << 20)));
    let answer = async move |headers: HeaderMap| {
        counter.fetch_add(headers.contains_key("if-none-match").into(), Ordering::SeqCst);
        ([("etag", "\"same\"")], body)
    };
    let (_server, client) = serving(Router::new().fallback(answer)).await;

    for number in (1..=20).chain([1, 20]) {
        refusal(client.pull_request(&repo("token"), number).await);
    }
    assert_eq!(tags.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn a_rate_limit_says_how_long_to_wait_and_nothing_is_sent_with_that_token_meanwhile() {
    for (failure, seconds) in [
        (Failure::TooManyRequests { retry_after: 500 }, 500..=500),
        (Failure::TooManyRequests { retry_after: u64::MAX }, 3600..=3600),
        (Failure::QuotaSpent { resets_in: 1800 }, 1700..=1800),
        (Failure::SecondaryLimit, 60..=60),
    ] {
        let fixture = Fixture::opened().await;
        fixture.github.fail_next(failure);

        let wait = wait_after(&fixture).await.unwrap();
        assert!(seconds.contains(&wait.as_secs()), "{failure:?} gave {wait:?}");
        assert!(wait_after(&fixture).await.unwrap() <= wait);
        assert_eq!(fixture.github.calls().len(), 1);
        assert!(refusal(fixture.client.pull_request(&repo("ghp_another"), 42).await).contains("401"));
    }
}

#[tokio::test]
async fn a_limit_that_names_no_time_is_waited_out_for_longer_each_time() {
    let fixture = Fixture::opened().await;
    fixture.github.fail_next(Failure::TooManyRequests { retry_after: 1 });
    fixture.github.fail_next(Failure::SecondaryLimit);

    let longer = || async { wait_after(&fixture).await.filter(|wait| wait.as_secs() > 1) };
    assert_eq!(eventually("the second limit", longer).await, Duration::from_secs(120));
}

#[tokio::test]
async fn an_outage_passes() {
    let fixture = Fixture::opened().await;
    fixture.github.fail_next(Failure::BadGateway);
    assert_eq!(wait_after(&fixture).await, None);
    assert_eq!(fixture.client.pull_request(&fixture.repo, 42).await.unwrap().number, 42);
}

#[tokio::test]
async fn neither_a_redirect_nor_a_next_page_leads_the_token_to_another_address() {
    let fixture = Fixture::opened().await;
    let elsewhere = format!("{}/repos/acme/shop/pulls/42/reviews", fixture.github.url());
    let link = [("link", format!("<{elsewhere}>; rel=\"next\""))];

    for (_server, client) in [answering(Redirect::permanent(&elsewhere)).await, answering((link, "[]")).await] {
        assert!(refusal(client.remarks(&fixture.repo, 42, "main").await).contains("does not send its token"));
    }
    assert!(fixture.github.calls().is_empty());
}

#[tokio::test]
async fn answers_without_end_are_given_up() {
    let (_server, client) = answering(Redirect::permanent("/again")).await;
    assert!(refusal(client.pull_request(&repo("token"), 42).await).contains("redirects without end"));

    let (_server, client) = answering(axum::body::Bytes::from(vec![b' '; 33 << 20])).await;
    assert!(refusal(client.pull_request(&repo("token"), 42).await).contains("over 32 MiB"));

    let (_server, client) = answering(([("link", "</more>; rel=\"next\"")], "[]")).await;
    assert_eq!(client.remarks(&repo("token"), 42, "main").await, Ok(Vec::new()));
}

#[tokio::test]
async fn a_page_that_is_no_web_address_is_not_passed_on() {
    let end = json!({ "ref": "main", "repo": null });
    let pull =
        json!({ "number": 42, "html_url": "javascript:1", "title": "", "state": "open", "head": end, "base": end });
    let (_server, client) = answering(pull.to_string()).await;
    assert!(refusal(client.pull_request(&repo("token"), 42).await).contains("not a web address"));
}

#[tokio::test]
async fn a_complaint_is_one_short_line_without_the_token() {
    let message = format!("Denied:\nBearer ghp_hush {}", "and so on ".repeat(1000));
    let (_server, client) = answering((StatusCode::BAD_REQUEST, json!({ "message": message }).to_string())).await;

    let said = refusal(client.pull_request(&repo("ghp_hush"), 42).await);
    assert!(said.contains("Denied: Bearer … and so on") && said.len() < 500, "{said}");
}

#[tokio::test]
async fn requests_are_made_one_at_a_time() {
    let under_way = Arc::new(AtomicUsize::new(0));
    let answer = async move || {
        let others = under_way.fetch_add(1, Ordering::SeqCst);
        tokio::time::sleep(Duration::from_millis(5)).await;
        under_way.fetch_sub(1, Ordering::SeqCst);
        (StatusCode::BAD_REQUEST, json!({ "message": format!("{others} others") }).to_string())
    };
    let (_server, client) = serving(Router::new().fallback(answer)).await;
    let client = Arc::new(client);

    let ask = |client: Arc<GitHubClient>| async move { refusal(client.pull_request(&repo("token"), 42).await) };
    let answers = (0..10).map(|_| ask(client.clone())).collect::<JoinSet<_>>().join_all().await;
    assert!(answers.iter().all(|said| said.contains("“0 others”")), "{answers:?}");
}
