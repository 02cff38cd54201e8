mod anthropic;
mod errors;
mod openai;
mod replay;
mod splitting;

use std::convert::Infallible;
use std::sync::LazyLock;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::response::{IntoResponse, Response};
use muster_agents::models::{HttpModel, Model, ModelError, Request};
use muster_domain::models::{Endpoint, Provider};
use muster_domain::runs::{Step, ToolCall, Turn};
use muster_testkit::{Loopback, ScriptedModel};
use serde_json::Value;

const PROVIDERS: [Provider; 2] = [Provider::Anthropic, Provider::OpenAi];

fn endpoint(provider: Provider, url: &str) -> Endpoint {
    Endpoint { provider, name: ScriptedModel::NAME.into(), base_url: url.into(), key: Some(ScriptedModel::KEY.into()) }
}

fn hello() -> Request<'static> {
    static STEPS: LazyLock<[Step; 1]> = LazyLock::new(|| [prompt("Hello")]);
    Request { system: "Be brief.", tools: &[], steps: &*STEPS, pictures: &[], max_tokens: 100, writing: None }
}

fn prompt(text: &str) -> Step {
    Step::prompt(text)
}

fn call(id: &str, name: &str, arguments: &str) -> ToolCall {
    ToolCall { id: id.into(), name: name.into(), arguments: arguments.into() }
}

/// A server that gives every request the same response.
async fn server(respond: impl Fn() -> Response + Clone + Send + Sync + 'static) -> Loopback {
    Loopback::serve(Router::new().fallback(move || std::future::ready(respond()))).await
}

async fn ask(
    provider: Provider,
    respond: impl Fn() -> Response + Clone + Send + Sync + 'static,
) -> Result<Turn, ModelError> {
    let server = server(respond).await;
    HttpModel::new().answer(&endpoint(provider, server.url()), hello()).await
}

/// What the client makes of this stream.
async fn read(provider: Provider, stream: String) -> Result<Turn, ModelError> {
    ask(provider, move || event_stream(futures::stream::iter([Bytes::from(stream.clone())]))).await
}

fn event_stream(chunks: impl futures::Stream<Item = Bytes> + Send + 'static) -> Response {
    let body = Body::from_stream(futures::StreamExt::map(chunks, Ok::<_, Infallible>));
    ([("content-type", "text/event-stream; charset=utf-8")], body).into_response()
}

fn frames(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}
