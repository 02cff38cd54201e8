use std::time::Duration;

use axum::extract::State as Extract;
use axum::response::Response;
use serde_json::{Value, json};

use super::events::file_ids;
use super::messages::{bot_user, edit_buttons, edit_text};
use super::{Bot, Telegram};
use crate::SendFailure;
use crate::chat::api::{Answer, Api, Fault, Refusal};
use crate::chat::call::{Call, Encoding, Loose, units};
use crate::chat::ledger::Ledger;
use crate::chat::service::{State, merged};
use crate::wait::Watched;

const LONGEST_POLL: u64 = 50;
const MAX_TOAST: usize = 200;
const MAX_DOWNLOAD_BYTES: usize = 20 << 20;

impl Api for Bot {
    const MAX_CONNECTIONS: usize = 40;

    fn admit(&self, _: &Ledger, call: &Call) -> Result<String, Refusal> {
        let (bot, method) = match call.segments()[..] {
            ["file", bot, ..] => (bot, "download"),
            [bot, method] => (bot, method),
            _ => return Err(not_found()),
        };
        let token = bot.strip_prefix("bot").map(|token| token.replace("%3A", ":"));
        Fault::new(401, 0, "Unauthorized").unless(token.as_deref() == Some(Telegram::TOKEN))?;
        require(call.encoding != Encoding::Other, "the body is not what its content type says")?;
        Ok(method.into())
    }

    fn answer(&mut self, ledger: &mut Ledger, method: &str, call: &Call) -> Result<Answer, Refusal> {
        let (parameters, done) = (&call.parameters, |()| json!(true));
        let result = match method {
            "download" => return download(ledger, call),
            "getMe" => Ok(me()),
            "getWebhookInfo" => Ok(self.updates.info()),
            "setWebhook" => self.updates.set_webhook(&mut ledger.courier, parameters).map(done),
            "deleteWebhook" => {
                let parameters = json!({ "url": "", "drop_pending_updates": parameters["drop_pending_updates"] });
                self.updates.set_webhook(&mut ledger.courier, &parameters).map(done)
            }
            "sendMessage" => self.send_text(ledger, parameters),
            "sendDocument" => self.send_document(ledger, call),
            "editMessageText" => edit_text(ledger, parameters),
            "editMessageReplyMarkup" => edit_buttons(ledger, parameters),
            "answerCallbackQuery" => self.answer_press(parameters).map(done),
            "sendChatAction" => chat_action(ledger, parameters).map(done),
            "setMyCommands" => set_commands(parameters).map(done),
            "getFile" => get_file(ledger, parameters),
            _ => Err(not_found()),
        };
        result.map(success)
    }

    fn staged(failure: SendFailure) -> Fault {
        match failure {
            SendFailure::TooManyRequests { retry_after } => {
                Fault::new(429, 0, format!("Too Many Requests: retry after {retry_after}")).lasting(retry_after)
            }
            SendFailure::BadMarkup => Fault::new(400, 0, "Bad Request: can't parse entities: Unexpected end tag"),
            SendFailure::Blocked => Fault::new(403, 0, "Forbidden: bot was blocked by the user"),
            SendFailure::ServerError => Fault::new(500, 0, "Internal Server Error"),
        }
    }

    /// The only code that a fault has here is the new id of a group.
    fn error(_: &Call, fault: &Fault) -> Answer {
        let advice = match (fault.retry_after, fault.code) {
            (Some(seconds), _) => json!({ "parameters": { "retry_after": seconds } }),
            (None, 0) => Value::Null,
            (None, supergroup) => json!({ "parameters": { "migrate_to_chat_id": supergroup } }),
        };
        Answer::Json(merged(json!({ "ok": false, "error_code": fault.status, "description": fault.reason }), advice))
    }
}

pub(super) async fn poll(Extract(state): Extract<Watched<State<Bot>>>, call: Call) -> Response {
    let outcome = get_updates(&state, &call).await.map(success);
    state.change(|state| state.respond(&call, outcome))
}

async fn get_updates(state: &Watched<State<Bot>>, call: &Call) -> Result<Value, Refusal> {
    let parameters = &call.parameters;
    let poll = state.change(|state| state.admit(call).and_then(|_| state.service.updates.begin_poll(parameters)))?;
    let patience = Duration::from_secs(parameters["timeout"].as_u64().unwrap_or(0).min(LONGEST_POLL));
    let _ = tokio::time::timeout(patience, state.until(|state| state.service.updates.can_end(poll))).await;
    state.change(|state| state.service.updates.end_poll(poll, parameters))
}

impl Bot {
    fn answer_press(&mut self, parameters: &Value) -> Result<(), Refusal> {
        let text = parameters["text"].text();
        require(units(text) <= MAX_TOAST, "MESSAGE_TOO_LONG")?;
        match self.presses.get_mut(parameters["callback_query_id"].text()) {
            Some(answer @ None) => *answer = Some(text.into()),
            _ => return Err(bad_request("query is too old and response timeout expired or query ID is invalid")),
        }
        Ok(())
    }
}

fn me() -> Value {
    let abilities = json!({
        "can_join_groups": true, "can_read_all_group_messages": true, "supports_inline_queries": false,
        "can_connect_to_business": false, "has_main_web_app": false, "has_topics_enabled": true,
        "allows_users_to_create_topics": true, "can_manage_bots": false, "supports_join_request_queries": false,
    });
    merged(bot_user(), abilities)
}

fn chat_action(ledger: &mut Ledger, parameters: &Value) -> Result<(), Refusal> {
    let (chat, action) = (integer(parameters, "chat_id")?, parameters["action"].text());
    let known = action == "typing" || action.starts_with("upload_") || action.starts_with("record_");
    require(known, "wrong parameter action in request")?;
    ledger.typing.insert(chat);
    Ok(())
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

fn get_file(ledger: &Ledger, parameters: &Value) -> Result<Value, Refusal> {
    let id = parameters["file_id"].text().strip_prefix("file-").and_then(|id| id.parse().ok());
    let (&id, file) =
        id.and_then(|id| ledger.files.get_key_value(&id)).ok_or_else(|| bad_request("invalid file_id"))?;
    require(file.bytes.len() <= MAX_DOWNLOAD_BYTES, "file is too big")?;
    Ok(merged(file_ids(id, file), json!({ "file_path": format!("files/file_{id}.{}", file.extension()) })))
}

/// Like the real one, it does not tell the file's type.
fn download(ledger: &Ledger, call: &Call) -> Result<Answer, Refusal> {
    let id = call.path.split_once("/files/file_").and_then(|(_, name)| name.split('.').next()?.parse().ok());
    let file = id.and_then(|id| ledger.files.get(&id)).ok_or_else(not_found)?;
    Ok(Answer::File(crate::File { mime: "application/octet-stream".into(), ..file.clone() }))
}

fn success(result: Value) -> Answer {
    Answer::Json(json!({ "ok": true, "result": result }))
}

pub(super) fn integer(parameters: &Value, name: &str) -> Result<i64, Refusal> {
    parameters[name].integer().ok_or_else(|| bad_request(&format!("{name} is empty")))
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(bad_request(otherwise)) }
}

pub(super) fn bad_request(reason: &str) -> Refusal {
    Fault::new(400, 0, format!("Bad Request: {reason}")).into()
}

fn not_found() -> Refusal {
    Fault::new(404, 0, "Not Found").into()
}
