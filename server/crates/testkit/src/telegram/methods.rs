use std::time::Duration;

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::any;
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{SendFailure, State, Telegram};
use crate::wait::Watched;

const LONGEST_POLL: u64 = 50;
const MAX_TOAST: usize = 200;

/// Why a call fails.
pub(super) enum Refusal {
    /// The bot did something wrong.
    Earned(StatusCode, String),
    /// The test asked for it.
    Staged(SendFailure),
}

pub(super) fn router(state: Watched<State>) -> Router {
    Router::new().route("/{bot}/{method}", any(answer)).with_state(state)
}

async fn answer(
    state: axum::extract::State<Watched<State>>,
    Path((bot, method)): Path<(String, String)>,
    body: Bytes,
) -> (StatusCode, Json<Value>) {
    let (status, description, retry_after) = match call(&state, &bot, &method, &body).await {
        Ok(result) => return (StatusCode::OK, Json(json!({ "ok": true, "result": result }))),
        Err(Refusal::Earned(status, description)) => {
            state.change(|state| state.refusals.push(format!("{method}: {description}")));
            (status, description, None)
        }
        Err(Refusal::Staged(SendFailure::TooManyRequests { retry_after })) => {
            (StatusCode::TOO_MANY_REQUESTS, format!("Too Many Requests: retry after {retry_after}"), Some(retry_after))
        }
        Err(Refusal::Staged(SendFailure::BadMarkup)) => {
            (StatusCode::BAD_REQUEST, "Bad Request: can't parse entities: Unexpected end tag".into(), None)
        }
        Err(Refusal::Staged(SendFailure::Blocked)) => {
            (StatusCode::FORBIDDEN, "Forbidden: bot was blocked by the user".into(), None)
        }
        Err(Refusal::Staged(SendFailure::ServerError)) => {
            (StatusCode::INTERNAL_SERVER_ERROR, "Internal Server Error".into(), None)
        }
    };
    let mut error = json!({ "ok": false, "error_code": status.as_u16(), "description": description });
    if let Some(seconds) = retry_after {
        error["parameters"] = json!({ "retry_after": seconds });
    }
    (status, Json(error))
}

async fn call(state: &Watched<State>, bot: &str, method: &str, body: &[u8]) -> Result<Value, Refusal> {
    if bot.strip_prefix("bot") != Some(Telegram::TOKEN) {
        return Err(Refusal::Earned(StatusCode::UNAUTHORIZED, "Unauthorized".into()));
    }
    let parameters: Value = match body {
        [] => json!({}),
        _ => serde_json::from_slice(body).map_err(|_| bad_request("this fake takes JSON bodies only"))?,
    };
    state.change(|state| state.calls.push((method.into(), parameters.clone())));
    if method == "getUpdates" {
        return get_updates(state, &parameters).await;
    }
    let done = |()| json!(true);
    state.change(|state| match method {
        "getMe" => Ok(bot_user()),
        "setWebhook" => state.updates.set_webhook(&parameters).map(done),
        "deleteWebhook" => {
            let parameters = json!({ "url": "", "drop_pending_updates": parameters["drop_pending_updates"] });
            state.updates.set_webhook(&parameters).map(done)
        }
        "sendMessage" => state.messages.send(&parameters),
        "editMessageText" => state.messages.edit_text(&parameters),
        "editMessageReplyMarkup" => state.messages.edit_buttons(&parameters),
        "answerCallbackQuery" => answer_press(state, &parameters).map(done),
        "sendChatAction" => chat_action(&parameters).map(done),
        "setMyCommands" => set_commands(&parameters).map(done),
        _ => Err(Refusal::Earned(StatusCode::NOT_FOUND, "Not Found".into())),
    })
}

async fn get_updates(state: &Watched<State>, parameters: &Value) -> Result<Value, Refusal> {
    let poll = state.change(|state| state.updates.begin_poll(parameters))?;
    let patience = Duration::from_secs(parameters["timeout"].as_u64().unwrap_or(0).min(LONGEST_POLL));
    let _ = tokio::time::timeout(patience, state.until(|state| state.updates.can_end(poll))).await;
    state.change(|state| state.updates.end_poll(poll, parameters))
}

fn answer_press(state: &mut State, parameters: &Value) -> Result<(), Refusal> {
    let text = parameters["text"].as_str().unwrap_or_default();
    require(text.encode_utf16().count() <= MAX_TOAST, "MESSAGE_TOO_LONG")?;
    let id = parameters["callback_query_id"].as_str().unwrap_or_default();
    match state.updates.presses.get_mut(id) {
        Some(answer @ None) => *answer = Some(text.into()),
        _ => return Err(bad_request("query is too old and response timeout expired or query ID is invalid")),
    }
    Ok(())
}

fn chat_action(parameters: &Value) -> Result<(), Refusal> {
    integer(parameters, "chat_id")?;
    let action = parameters["action"].as_str().unwrap_or_default();
    let known = action == "typing" || action.starts_with("upload_") || action.starts_with("record_");
    require(known, "wrong parameter action in request")
}

fn set_commands(parameters: &Value) -> Result<(), Refusal> {
    for command in parameters["commands"].as_array().ok_or_else(|| bad_request("commands must be an array"))? {
        let [name, description] = ["command", "description"].map(|field| command[field].as_str().unwrap_or_default());
        let plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        require(plain && (1..=32).contains(&name.len()), "BOT_COMMAND_INVALID")?;
        require((1..=256).contains(&description.chars().count()), "BOT_COMMAND_DESCRIPTION_INVALID")?;
    }
    Ok(())
}

pub(super) fn bot_user() -> Value {
    json!({ "id": 123_456, "is_bot": true, "first_name": "Muster", "username": Telegram::BOT_NAME })
}

/// The API takes numbers as strings too.
pub(super) fn integer(parameters: &Value, name: &str) -> Result<i64, Refusal> {
    let value = &parameters[name];
    value.as_i64().or_else(|| value.as_str()?.parse().ok()).ok_or_else(|| bad_request(&format!("{name} is empty")))
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(bad_request(otherwise)) }
}

pub(super) fn bad_request(reason: &str) -> Refusal {
    Refusal::Earned(StatusCode::BAD_REQUEST, format!("Bad Request: {reason}"))
}
