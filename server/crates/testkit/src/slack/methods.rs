//! The Web API. Nearly every failure is a 200 whose body says `ok: false`.

use axum::http::{Method, StatusCode};
use serde_json::{Value, json};

use super::ids::{APP, BOT, BOT_USER, TEAM, read_channel, read_ts, read_user};
use super::messages::respond;
use super::{App, Slack, files};
use crate::chat::api::{Answer, Api, Fault, Refusal};
use crate::chat::call::{Call, Encoding, Loose};
use crate::chat::ledger::Ledger;
use crate::chat::service::merged;
use crate::{File, SendFailure};

/// These do not look at a JSON body.
const FORM_ONLY: [&str; 3] = ["users.info", "conversations.info", "files.getUploadURLExternal"];

impl Api for App {
    fn admit(&self, _: &Ledger, call: &Call) -> Result<String, Refusal> {
        let method = match call.segments()[..] {
            ["api", method] => method,
            [door @ ("upload" | "respond"), ..] if call.method == Method::POST => return Ok(door.into()),
            ["files-pri", ..] => "download",
            _ => return Err(Fault::new(404, 0, "not_found").into()),
        };
        let in_form = call.parameters["token"].as_str().filter(|_| call.encoding == Encoding::Form);
        let token = call.bearer().or(in_form).ok_or_else(|| error("not_authed"))?;
        require([Slack::BOT_TOKEN, Slack::APP_TOKEN].contains(&token), "invalid_auth")?;
        require((token == Slack::APP_TOKEN) == (method == "apps.connections.open"), "not_allowed_token_type")?;
        require(call.encoding != Encoding::Other, "invalid_post_type")?;
        require(call.encoding != Encoding::Json || !FORM_ONLY.contains(&method), "invalid_arguments")?;
        Ok(method.into())
    }

    fn answer(&mut self, ledger: &mut Ledger, method: &str, call: &Call) -> Result<Answer, Refusal> {
        let parameters = &call.parameters;
        let result = match method {
            "download" => return files::download(ledger, call),
            "upload" => return self.take_upload(call).map(|()| Answer::Empty(StatusCode::OK)),
            "respond" => {
                let ["respond", channel, user] = call.segments()[..] else { return Err(error("invalid_url")) };
                let (chat, user) = read_channel(channel).zip(read_user(user)).ok_or_else(|| error("invalid_url"))?;
                respond(ledger, chat, user, parameters).map(|()| Value::Null)
            }
            "auth.test" => Ok(json!({
                "url": "https://made-up.slack.example/", "team": "Made Up", "user": "muster", "team_id": TEAM,
                "user_id": BOT_USER, "bot_id": BOT, "app_id": APP, "is_enterprise_install": false,
            })),
            "apps.connections.open" => match &mut self.sockets {
                Some(sockets) => Ok(json!({ "url": sockets.ticket(&ledger.socket_origin()) })),
                None => Err(error("invalid_auth: Socket Mode is off")),
            },
            "users.info" => user_info(parameters["user"].text()),
            "conversations.info" => chat(ledger, &parameters["channel"]).map(|chat| channel_info(chat, parameters)),
            "chat.postMessage" => self.post(ledger, parameters),
            "chat.update" => self.update(ledger, parameters),
            "reactions.add" => self.react(ledger, parameters, true),
            "reactions.remove" => self.react(ledger, parameters, false),
            "files.getUploadURLExternal" => self.begin_upload(ledger, parameters),
            "files.completeUploadExternal" => self.complete_upload(ledger, parameters),
            _ => Err(error("unknown_method")),
        };
        Ok(Answer::Json(merged(json!({ "ok": true }), result?)))
    }

    fn staged(failure: SendFailure) -> Fault {
        match failure {
            SendFailure::TooManyRequests { retry_after } => Fault::new(429, 0, "ratelimited").lasting(retry_after),
            SendFailure::BadMarkup => Fault::new(200, 0, "invalid_blocks"),
            SendFailure::Blocked => Fault::new(200, 0, "channel_not_found"),
            SendFailure::ServerError => Fault::new(200, 0, "internal_error"),
        }
    }

    /// A reason is the error's name, perhaps with details after a colon.
    fn error(call: &Call, fault: &Fault) -> Answer {
        if call.path.starts_with("/files-pri/") {
            return Answer::File(File::document("", "text/html", "<!DOCTYPE html><title>Sign in | Slack</title>"));
        }
        Answer::Json(match fault.reason.split_once(": ") {
            Some((name, details)) => {
                json!({ "ok": false, "error": name, "response_metadata": { "messages": [details] } })
            }
            None => json!({ "ok": false, "error": fault.reason }),
        })
    }
}

impl App {
    fn react(&mut self, ledger: &Ledger, parameters: &Value, add: bool) -> Result<Value, Refusal> {
        let (chat, name) = (chat(ledger, &parameters["channel"])?, parameters["name"].text());
        let id = read_ts(parameters["timestamp"].text()).filter(|&id| ledger.knows_message(chat, id));
        let reaction = (id.ok_or_else(|| error("message_not_found"))?, name.to_owned());
        require(!name.is_empty() && !name.contains(':'), "invalid_name")?;
        let reactions = self.reactions.entry(chat).or_default();
        let (changed, otherwise) = if add {
            (reactions.insert(reaction), "already_reacted")
        } else {
            (reactions.remove(&reaction), "no_reaction")
        };
        // A bot that has restarted cannot know which reactions it left.
        if changed { Ok(Value::Null) } else { Err(Refusal::Unforeseeable(Fault::new(200, 0, otherwise))) }
    }
}

fn user_info(user: &str) -> Result<Value, Refusal> {
    let id = read_user(user).ok_or_else(|| error("user_not_found"))?;
    let name = format!("User {id}");
    Ok(json!({ "user": {
        "id": user, "team_id": TEAM, "name": format!("user{id}"), "real_name": name, "is_bot": false, "deleted": false,
        "profile": { "real_name": name, "display_name": "" },
    } }))
}

fn channel_info(chat: i64, parameters: &Value) -> Value {
    let about = match chat {
        0.. => json!({ "is_im": true }),
        _ => json!({ "name": "team", "is_channel": true, "is_im": false, "is_mpim": false, "is_member": true }),
    };
    json!({ "channel": merged(json!({ "id": parameters["channel"] }), about) })
}

pub(super) fn chat(ledger: &Ledger, channel: &Value) -> Result<i64, Refusal> {
    read_channel(channel.text()).filter(|&chat| ledger.knows_chat(chat)).ok_or_else(|| error("channel_not_found"))
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    Fault::new(200, 0, otherwise).unless(holds)
}

pub(super) fn error(reason: &str) -> Refusal {
    Fault::new(200, 0, reason).into()
}
