use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{AppendHeaders, IntoResponse, Redirect};
use futures::stream;
use muster_agents::models::ErrorKind::{self, ContextFull, NeedsPerson};
use muster_agents::models::{HttpModel, Model, ModelError};
use muster_domain::models::{Endpoint, Provider};
use muster_testkit::ScriptedModel;
use serde_json::json;
use tokio::net::{TcpListener, TcpSocket};

use super::{PROVIDERS, ask, endpoint, event_stream, hello, read, server};

const TRANSIENT: ErrorKind = ErrorKind::Transient { retry_after: None };

async fn refused(status: u16, headers: &[(&'static str, &'static str)], body: impl ToString) -> ModelError {
    let status = StatusCode::from_u16(status).expect("a status");
    let response = (status, AppendHeaders(headers.to_vec()), body.to_string());
    ask(Provider::OpenAi, move || response.clone().into_response()).await.expect_err("a refusal")
}

#[tokio::test]
async fn a_status_says_whether_waiting_helps() {
    let error = json!({ "error": { "message": "Its own words" } });
    for (statuses, kind) in [
        (&[401, 402, 403, 404][..], NeedsPerson),
        (&[400, 422], ErrorKind::Rejected),
        (&[408, 409, 429, 500, 503, 529], TRANSIENT),
        (&[413], ContextFull),
    ] {
        for &status in statuses {
            let error = refused(status, &[], &error).await;
            assert_eq!(error.kind, kind, "{error}");
            assert!(error.message.contains(&format!("(HTTP {status}): “Its own words”")), "{error}");
        }
    }
}

#[tokio::test]
async fn a_spending_cap_is_not_a_rate_limit() {
    for (error, kind) in [
        (
            json!({ "type": "rate_limit_error", "details": { "error_code": "enforced_spend_limit_reached" } }),
            NeedsPerson,
        ),
        (json!({ "type": "insufficient_quota", "code": "insufficient_quota" }), NeedsPerson),
        (json!({ "type": "rate_limit_error", "details": { "error_code": "ramp_limit_exceeded" } }), TRANSIENT),
    ] {
        assert_eq!(refused(429, &[], json!({ "error": error })).await.kind, kind, "{error}");
    }
}

#[tokio::test]
async fn a_full_context_is_recognised_in_each_servers_words() {
    for body in [
        json!({ "type": "error", "error": { "type": "invalid_request_error", "message": "prompt is too long: 9 > 8" } }),
        json!({ "error": { "code": "context_length_exceeded", "message": "Too long" } }),
        json!({ "error": { "code": 400, "type": "exceed_context_size_error", "message": "Too long" } }),
        json!([{ "error": { "code": 400, "message": "The count exceeds the maximum number of tokens allowed" } }]),
        json!({ "object": "error", "message": "This model's maximum context length is 8 tokens" }),
    ] {
        assert_eq!(refused(400, &[], &body).await.kind, ContextFull, "{body}");
    }
}

#[tokio::test]
async fn the_servers_advice_on_retrying_is_passed_on_within_reason() {
    let after = |seconds| ErrorKind::Transient { retry_after: Some(Duration::from_secs_f64(seconds)) };
    for (status, headers, kind) in [
        (429, &[("retry-after", "7")][..], after(7.0)),
        (429, &[("retry-after", "7"), ("retry-after-ms", "1500")], after(1.5)),
        (503, &[("retry-after", "Thu, 01 Jan 2099 00:00:00 GMT")], after(3600.0)),
        (429, &[("retry-after", "-1")], TRANSIENT),
        (500, &[("x-should-retry", "false")], ErrorKind::Rejected),
        (400, &[("x-should-retry", "true")], TRANSIENT),
    ] {
        assert_eq!(refused(status, headers, "").await.kind, kind, "{headers:?}");
    }
}

#[tokio::test]
async fn a_success_that_is_no_stream_is_an_error() {
    let inside = refused(200, &[], json!({ "error": { "code": 503, "message": "No provider" } })).await;
    let page = refused(200, &[], format!("<html>\n{}", "Welcome! ".repeat(20_000))).await;

    assert_eq!((inside.kind, page.kind), (TRANSIENT, NeedsPerson));
    assert!(inside.message.contains("No provider"), "{inside}");
    assert!(page.message.contains("<html> Welcome!") && page.message.len() < 600, "{page}");
}

#[tokio::test]
async fn a_message_never_holds_the_key() {
    let words = format!("Incorrect API key provided: {}.", ScriptedModel::KEY);

    let error = refused(401, &[], json!({ "error": words })).await;

    let end = "refused the API key (HTTP 401): “Incorrect API key provided: [key].”. Put a valid one in the model's settings.";
    assert!(error.to_string().ends_with(end), "{error}");
}

#[tokio::test]
async fn a_server_that_wants_a_key_is_told_apart_from_one_that_refuses_it() {
    let server = server(|| StatusCode::UNAUTHORIZED.into_response()).await;
    let keyless = Endpoint { key: None, ..endpoint(Provider::OpenAi, server.url()) };

    let error = HttpModel::new().answer(&keyless, hello()).await.unwrap_err();

    assert!(error.message.contains("needs an API key"), "{error}");
}

#[test]
fn bad_settings_are_refused_before_anything_is_sent() {
    for provider in PROVIDERS {
        let hosted = endpoint(provider, provider.default_url());
        for (endpoint, words) in [
            (Endpoint { key: None, ..hosted.clone() }, "needs an API key"),
            (Endpoint { key: Some(" \n".into()), ..hosted.clone() }, "needs an API key"),
            (Endpoint { key: Some("two\nlines".into()), ..hosted }, "control characters"),
            (endpoint(provider, "localhost:11434"), "no valid URL"),
        ] {
            let error = HttpModel::prepare(&endpoint, hello()).unwrap_err();
            assert!(error.kind == NeedsPerson && error.message.contains(words), "{error}");
        }
    }
}

#[tokio::test]
async fn an_unreachable_server_is_named_without_its_credentials() {
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = closed.local_addr().unwrap();
    let endpoint = endpoint(Provider::OpenAi, &format!("http://me:hush@{address}/hush/v1"));

    let error = HttpModel::new().answer(&endpoint, hello()).await.unwrap_err();

    assert_eq!(error.kind, TRANSIENT);
    assert!(error.message.contains(&format!("http://{address} could not be reached")), "{error}");
    assert!(!error.message.contains("hush"), "{error}");
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_nothing_is_retried() {
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = requests.clone();
    let respond = move || match counter.fetch_add(1, Ordering::SeqCst) {
        0 => Redirect::temporary("/elsewhere").into_response(),
        _ => StatusCode::SERVICE_UNAVAILABLE.into_response(),
    };

    let redirected = ask(Provider::Anthropic, respond.clone()).await.unwrap_err();
    let unavailable = ask(Provider::Anthropic, respond).await.unwrap_err();

    assert_eq!((redirected.kind, unavailable.kind), (NeedsPerson, TRANSIENT));
    assert_eq!(requests.load(Ordering::SeqCst), 2);
}

#[tokio::test]
async fn silence_before_or_during_an_answer_ends_the_call() {
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let stalled = server(|| event_stream(stream::pending())).await;
    let model = HttpModel::with_silence_limit(Duration::from_millis(100));

    for url in [&format!("http://{}", mute.local_addr().unwrap()), stalled.url()] {
        let error = model.answer(&endpoint(Provider::OpenAi, url), hello()).await.unwrap_err();
        assert!(error.kind == TRANSIENT && error.message.contains("was silent"), "{error}");
    }
}

#[tokio::test]
async fn an_endless_answer_is_cut_short() {
    let endless = || event_stream(stream::repeat(Bytes::from(vec![b'x'; 1 << 20])));

    let error = ask(Provider::OpenAi, endless).await.unwrap_err();

    assert!(error.kind == NeedsPerson && error.message.contains("too long"), "{error}");
}

#[tokio::test]
async fn an_event_that_is_not_json_is_quoted() {
    for provider in PROVIDERS {
        let error = read(provider, "data: upstream exploded\n\n".into()).await.unwrap_err();
        assert!(error.kind == TRANSIENT && error.message.contains("upstream exploded"), "{error}");
    }
}
