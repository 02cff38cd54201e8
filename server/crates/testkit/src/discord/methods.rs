//! The HTTP API.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::ids::{APPLICATION, read_channel};
use super::objects::{bot, channel};
use super::{Application, Discord, interactions};
use crate::SendFailure;
use crate::chat::api::{Answer, Api, Fault, Refusal};
use crate::chat::call::{Call, Encoding};
use crate::chat::ledger::Ledger;

const DAILY_IDENTIFIES: usize = 1000;

impl Api for Application {
    fn admit(&self, _: &Ledger, call: &Call) -> Result<String, Refusal> {
        let segments = call.segments();
        let route = match &segments[..] {
            ["attachments", ..] => {
                // The real one is on another host, which has no business seeing the token.
                Fault::new(400, 0, "An attachment needs no token").unless(call.header("authorization").is_empty())?;
                return Ok("download".into());
            }
            ["api", "v10", route @ ..] => route,
            _ => return Err(not_found()),
        };
        let method = match (call.method.as_str(), route) {
            ("GET", ["users", "@me"]) => "user",
            ("GET", ["applications", "@me"]) => "application",
            ("GET", ["gateway", "bot"]) => "gateway",
            ("GET", ["channels", _]) => "channel",
            ("PUT", ["applications", APPLICATION, "commands"]) => "commands",
            ("POST", ["channels", _, "messages"]) => "send",
            ("PATCH", ["channels", _, "messages", _]) => "edit",
            ("POST", ["channels", _, "typing"]) => "typing",
            ("POST", ["interactions", id, token, "callback"]) if *token == interactions::token(id) => "callback",
            _ => return Err(not_found()),
        };
        let has_token = call.header("authorization").strip_prefix("Bot ") == Some(Discord::TOKEN);
        Fault::new(401, 0, "401: Unauthorized").unless(has_token || method == "callback")?;
        Fault::new(403, 40_333, "The User-Agent is not a bot's")
            .unless(call.header("user-agent").starts_with("DiscordBot ("))?;
        Fault::new(400, 50_109, "The request body contains invalid JSON.").unless(call.encoding != Encoding::Other)?;
        Ok(method.into())
    }

    fn answer(&mut self, ledger: &mut Ledger, method: &str, call: &Call) -> Result<Answer, Refusal> {
        let (segments, done) = (call.segments(), Answer::Empty(StatusCode::NO_CONTENT));
        let place = segments.get(3).and_then(|id| read_channel(id)).filter(|place| ledger.places.contains(place));
        let place = place.ok_or_else(|| Fault::new(404, 10_003, "Unknown Channel"));
        Ok(Answer::Json(match method {
            "download" => {
                let file = segments.get(1).and_then(|id| ledger.files.get(&id.parse().ok()?));
                let file = file.filter(|_| call.parameters["hm"] == "signed").ok_or_else(not_found)?;
                return Ok(Answer::File(file.clone()));
            }
            "typing" => {
                ledger.typing.insert(place?.0);
                return Ok(done);
            }
            "callback" => return self.respond(ledger, segments[3], &call.parameters).map(|()| done),
            "user" => bot(),
            "application" => self.describe(ledger),
            "gateway" => self.gateway_address(ledger),
            "channel" => place.map(|(chat, thread)| channel(chat, thread))?,
            "commands" => interactions::register(&call.parameters)?,
            "send" => self.send(ledger, place?, call)?,
            _ => self.edit_message(ledger, place?, segments[5], &call.parameters)?,
        }))
    }

    fn staged(failure: SendFailure) -> Fault {
        match failure {
            SendFailure::TooManyRequests { retry_after } => {
                Fault::new(429, 0, "You are being rate limited.").lasting(retry_after)
            }
            SendFailure::BadMarkup => Fault::new(400, 50_035, "Invalid Form Body"),
            SendFailure::Blocked => Fault::new(403, 50_007, "Cannot send messages to this user"),
            SendFailure::ServerError => Fault::new(500, 0, "500: Internal Server Error"),
        }
    }

    fn error(_: &Call, fault: &Fault) -> Answer {
        Answer::Json(match fault.retry_after {
            Some(seconds) => json!({ "message": fault.reason, "retry_after": f64::from(seconds), "global": false }),
            None => json!({ "message": fault.reason, "code": fault.code }),
        })
    }
}

impl Application {
    fn describe(&self, ledger: &Ledger) -> Value {
        json!({
            "id": APPLICATION, "name": "Muster", "icon": null, "description": "", "summary": "", "bot": bot(),
            "bot_public": false, "bot_require_code_grant": false, "verify_key": Discord::public_key(), "team": null,
            "flags": 0, "flags_new": "0",
            "interactions_endpoint_url": ledger.courier.address.as_ref().filter(|_| self.has_endpoint),
        })
    }

    fn gateway_address(&self, ledger: &Ledger) -> Value {
        let remaining = DAILY_IDENTIFIES.saturating_sub(self.gateway.identifies);
        let limit = json!({ "total": DAILY_IDENTIFIES, "remaining": remaining, "reset_after": 86_400_000, "max_concurrency": 1 });
        json!({ "url": format!("{}/gateway", ledger.socket_origin()), "shards": 1, "session_start_limit": limit })
    }
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(invalid(otherwise)) }
}

pub(super) fn invalid(why: &str) -> Refusal {
    Fault::new(400, 50_035, format!("Invalid Form Body: {why}")).into()
}

fn not_found() -> Refusal {
    Fault::new(404, 0, "404: Not Found").into()
}
