//! Commands and buttons, which must have a first response within three seconds. The answer follows as a message.

use axum::Json;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use ed25519_dalek::Signature;
use muster_domain::chats::{Button, Command, Incoming};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Discord;
use super::intake::{self, Channel, User};
use crate::connection::Connection;
use crate::fault::Fault;
use crate::http::text;
use crate::webhook::{self, Rejection};

const PING: u64 = 1;
const COMMAND: u64 = 2;
const COMPONENT: u64 = 3;
const GROUP_DM: u64 = 3;
const PONG: u32 = 1;
const MESSAGE: u32 = 4;
const DEFERRED_UPDATE: u32 = 6;
const EPHEMERAL: u32 = 1 << 6;

impl Discord {
    pub(super) async fn take_posted(&self, connection: &Connection, request: Request) -> Result<Response, Rejection> {
        let (key, (head, body)) = (self.public_key.as_ref().ok_or(Rejection::NoSecret)?, request.into_parts());
        let time = webhook::header(&head.headers, "x-signature-timestamp")?;
        let signature = webhook::signature(&head.headers, "x-signature-ed25519", "")?;
        let body = webhook::read(body, webhook::USUAL_MAX_BYTES).await?;
        Signature::from_slice(&signature)
            .and_then(|signature| key.verify_strict(&[time.as_bytes(), &body].concat(), &signature))
            .map_err(|_| Rejection::WrongSecret)?;
        webhook::verify_fresh(time)?;
        let interaction = serde_json::from_slice(&body).map_err(|_| Rejection::NotJson)?;
        Ok(Json(take_in(connection, &interaction).await?).into_response())
    }

    pub(super) async fn take_dispatched(&self, connection: &Connection, interaction: &Value) -> Result<(), Fault> {
        let (Ok(id), Ok(token)) = (text(&interaction["id"]), text(&interaction["token"])) else { return Ok(()) };
        let (response, api) = (take_in(connection, interaction).await?, self.api.clone());
        // Aside, since the next event must not wait for it, and one that is replayed can no longer be answered.
        tokio::spawn(async move {
            let respond = async {
                let request = api.request(Method::POST, &["interactions", &id, &token, "callback"]).await?;
                api.call(request.json(&response)).await
            };
            respond.await.inspect_err(|fault| tracing::debug!(%fault, "an interaction got no response"))
        });
        Ok(())
    }
}

/// Gives the first response.
async fn take_in(connection: &Connection, interaction: &Value) -> Result<Value, Fault> {
    let remark = |words: &str| json!({ "type": MESSAGE, "data": { "content": words, "flags": EPHEMERAL } });
    let data = &interaction["data"];
    let (text, pressed, response) = match interaction["type"].as_u64() {
        Some(PING) => return Ok(json!({ "type": PONG })),
        Some(COMMAND) => {
            (Some(Command::typed(data["options"][0]["value"].as_str().unwrap_or_default())), false, remark("Got it."))
        }
        Some(COMPONENT) => {
            let button = data["custom_id"].as_str().and_then(Button::carrying);
            (button.map(Button::command), true, json!({ "type": DEFERRED_UPDATE }))
        }
        _ => (None, false, Value::Null),
    };
    let Some(incoming) = text.and_then(|text| incoming(interaction, text)) else {
        return Ok(remark("I do not know what to do with that."));
    };
    connection.receive(Incoming { pressed, ..incoming }, "").await?;
    Ok(response)
}

fn incoming(interaction: &Value, text: String) -> Option<Incoming> {
    let user = User::deserialize(interaction["member"].get("user").or(interaction.get("user"))?).ok()?;
    let place = &interaction["channel"];
    let channel = place["id"].as_str().or(interaction["channel_id"].as_str())?;
    let incoming = intake::from(user, channel, interaction["id"].as_str()?, text);
    let is_shared = interaction["guild_id"].is_string() || place["type"] == GROUP_DM;
    Some(if is_shared { Channel::deserialize(place).unwrap_or_default().holding(incoming, true) } else { incoming })
}
