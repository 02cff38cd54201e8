//! Runs queries and mutations over HTTP, with the login cookie.

use gloo_net::http::Request;
use leptos::prelude::window;
use muster_app::Executor;
use send_wrapper::SendWrapper;
use serde_json::{Value, json};
use web_sys::{AbortSignal, js_sys::encode_uri_component};

/// A read that hangs would hold up all later reads of its query. Mutations have no limit: a check may take minutes.
const QUERY_TIMEOUT_MS: u32 = 20_000;

pub(crate) fn executor() -> Executor {
    Executor::new(|request| Box::pin(SendWrapper::new(execute(request))))
}

/// A request that gets no GraphQL response is given one, with the cause as its error.
pub(crate) async fn execute(request: Value) -> Value {
    let response = post(&request).await.unwrap_or_else(|message| json!({ "errors": [{ "message": message }] }));
    if response["errors"][0]["extensions"]["code"] == "UNAUTHENTICATED" {
        go_to_login();
    }
    response
}

async fn post(request: &Value) -> Result<Value, String> {
    let is_query = request["query"].as_str().is_some_and(|document| document.starts_with("query"));
    let deadline = is_query.then(|| AbortSignal::timeout_with_u32(QUERY_TIMEOUT_MS));
    let unreachable = |_| "The server did not answer. Check that it is running, then try again.".to_owned();
    let request = Request::post("/graphql").abort_signal(deadline.as_ref()).json(request).map_err(unreachable)?;
    let response = request.send().await.map_err(unreachable)?;
    let body = response.json::<Value>().await.ok();
    body.filter(|body| body.get("data").or(body.get("errors")).is_some())
        .ok_or_else(|| format!("The server answered with status {} {}.", response.status(), response.status_text()))
}

fn go_to_login() {
    let location = window().location();
    let here = location.pathname().unwrap_or_default() + &location.search().unwrap_or_default();
    _ = location.assign(&format!("/login?next={}", String::from(encode_uri_component(&here))));
}
