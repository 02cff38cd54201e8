//! The rules and the steps that both APIs share.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::body::{Body, Bytes};
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::Value;

use super::anthropic::Anthropic;
use super::openai::OpenAi;
use super::reply::Ending;
use super::{Api, Message, ModelRequest, Reply, Role, ScriptedModel, State};
use crate::wait::Watched;

/// The output tokens that every reply reports.
pub(super) const OUTPUT_TOKENS: u64 = 20;

/// One API's side of a call.
pub(super) trait Dialect: Sized + Send {
    const API: Api;

    fn key(headers: &HeaderMap) -> Option<&str>;

    /// Fails with the reason why the real service would answer 400.
    fn read(headers: &HeaderMap, body: &Value) -> Result<(Self, Transcript), String>;

    /// The events of a reply. `serial` is different for each.
    fn stream(self, reply: &Reply, serial: usize, input_tokens: usize) -> Vec<String>;

    fn error(status: u16, message: &str) -> Value;
}

#[derive(Default)]
pub(super) struct Transcript {
    pub system: String,
    pub tools: Vec<String>,
    pub messages: Vec<Message>,
    pub max_tokens: Option<u64>,
}

pub(super) fn router(state: Watched<State>) -> Router {
    Router::new()
        .route("/v1/messages", post(answer::<Anthropic>))
        .route("/v1/chat/completions", post(answer::<OpenAi>))
        .with_state(state)
}

async fn answer<D: Dialect>(state: axum::extract::State<Watched<State>>, headers: HeaderMap, body: Bytes) -> Response {
    let (dialect, request) = match admit::<D>(&headers, body) {
        Ok((dialect, request)) => (dialect, Arc::new(request)),
        Err((status, reason)) => {
            state.change(|state| state.refusals.push(reason.clone()));
            return error::<D>(status, &reason, None);
        }
    };
    let (script, serial) = state.change(|state| {
        state.requests.push(request.clone());
        state.answers += 1;
        (state.scripts.get(&request.role).cloned(), state.answers)
    });
    let reply = match (script, request.role) {
        (Some(script), _) => script(&request),
        (None, Role::Reviewer | Role::Tester) => Reply::approve("The change does what was asked."),
        (None, _) => Reply::text("Noted."),
    };
    if let Some(hold) = &reply.hold {
        hold.pass().await;
    }

    let response = if let Ending::Status(status) = reply.ending {
        error::<D>(status, &reply.text, reply.retry_after)
    } else {
        let events = dialect.stream(&reply, serial, request.input_tokens()).into_iter().map(Ok::<_, Infallible>);
        ([(CONTENT_TYPE, "text/event-stream")], Body::from_stream(futures::stream::iter(events))).into_response()
    };
    request.answered.get_or_init(Instant::now);
    response
}

fn admit<D: Dialect>(headers: &HeaderMap, body: Bytes) -> Result<(D, ModelRequest), (u16, String)> {
    let arrived = Instant::now();
    if D::key(headers) != Some(ScriptedModel::KEY) {
        return Err((401, "invalid API key".into()));
    }
    let json: Value = serde_json::from_slice(&body).map_err(|error| (400, format!("the body is not JSON: {error}")))?;
    if json["model"] != ScriptedModel::NAME {
        return Err((404, format!("the model {} does not exist", json["model"])));
    }
    let read = || {
        require(headers.get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json"), "the body is not JSON")?;
        require(json["stream"] == true, "the scripted model only streams")?;
        let (dialect, transcript) = D::read(headers, &json)?;
        check(&transcript)?;
        Ok((dialect, transcript))
    };
    let (dialect, Transcript { system, tools, messages, max_tokens }) = read().map_err(|reason| (400, reason))?;
    let (api, role, answered) = (D::API, Role::offering(&tools), OnceLock::new());
    Ok((dialect, ModelRequest { api, role, system, tools, messages, max_tokens, arrived, answered, body }))
}

fn check(transcript: &Transcript) -> Result<(), String> {
    require(transcript.max_tokens != Some(0), "max_tokens must be at least 1")?;
    require(matches!(transcript.messages.first(), Some(Message::Prompt(_))), "the first message must be the user's")?;
    let mut names = HashSet::new();
    for name in &transcript.tools {
        if !is_identifier(name) || name.len() > 64 || !names.insert(name) {
            return Err(format!("the tool name {name:?} is invalid or repeated"));
        }
    }

    let mut open = HashSet::new();
    for message in &transcript.messages {
        match message {
            Message::Result { call_id, .. } if open.remove(call_id) => {}
            Message::Result { call_id, .. } => return Err(format!("unpaired tool result: {call_id} answers no call")),
            _ if !open.is_empty() => break,
            Message::Turn { calls, .. } => {
                require(calls.iter().all(|call| open.insert(&call.id)), "tool call ids must be unique")?;
            }
            Message::Prompt(_) => {}
        }
    }
    if open.is_empty() { Ok(()) } else { Err(format!("unpaired tool call: no result comes straight after {open:?}")) }
}

fn error<D: Dialect>(status: u16, message: &str, retry_after: Option<u32>) -> Response {
    let code = StatusCode::from_u16(status).expect("a script to give a valid HTTP status");
    let wait = retry_after.map(|seconds| [(RETRY_AFTER, seconds.to_string())]);
    (code, wait, Json(D::error(status, message))).into_response()
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

pub(super) fn string<'a>(object: &'a Value, field: &str) -> Result<&'a str, String> {
    object[field].as_str().ok_or_else(|| format!("{field} must be a string in {:.200}", object.to_string()))
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// A text in two fragments, so that a client has to join them.
pub(super) fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

/// The APIs look at the bytes, and refuse a picture that is not what it is called.
pub(super) fn picture(media_type: &str, data: &str) -> Result<(), String> {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let start: &[u8] = match media_type {
        "image/png" => b"\x89PNG",
        "image/jpeg" => b"\xff\xd8\xff",
        "image/gif" => b"GIF8",
        "image/webp" => b"RIFF",
        other => return Err(format!("unsupported image type {other:?}")),
    };
    require(BASE64_STANDARD.decode(data).is_ok_and(|bytes| bytes.starts_with(start)), "could not process image")
}
