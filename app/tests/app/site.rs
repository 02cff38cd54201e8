//! Renders a page against a function that stands in for the API.

use axum::{body::Body, extract::Request, http::StatusCode};
use futures::FutureExt;
use leptos::prelude::*;
use leptos_axum::{ResponseOptions, render_app_async};
use leptos_meta::MetaTags;
use muster_app::{App, Executor, StatusSetter};
use serde_json::{Value, json};

/// `answer` gets an operation's name and gives its `data`. Null stands for an error.
pub(crate) async fn render(path: &str, answer: fn(&str) -> Value) -> (StatusCode, String) {
    _ = any_spawner::Executor::init_tokio();
    let executor = Executor::new(move |request| respond(request, answer).boxed());
    let page = move || {
        let response = expect_context::<ResponseOptions>();
        provide_context(StatusSetter::new(move |status| response.set_status(status.try_into().expect("a status"))));
        view! { <html><head><MetaTags /></head><body><App executor=executor.clone() /></body></html> }
    };
    let response = render_app_async(page)(Request::get(path).body(Body::empty()).expect("a request")).await;
    let status = response.status();
    let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.expect("a whole body");
    (status, String::from_utf8_lossy(&body).into())
}

async fn respond(request: Value, answer: fn(&str) -> Value) -> Value {
    // A real answer is never ready at once.
    tokio::task::yield_now().await;
    match answer(request["operationName"].as_str().expect("a named operation")) {
        Value::Null => json!({ "errors": [{ "message": "The database is away." }] }),
        data => json!({ "data": data }),
    }
}
