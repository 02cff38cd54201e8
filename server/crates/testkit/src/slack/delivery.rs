//! The way of a payload to the app, by webhook or by socket, and of its acknowledgement back.

use serde_json::Value;

use super::App;
use super::ids::{read_channel, read_user};
use super::messages::respond;
use crate::chat::call::Loose;
use crate::chat::courier::Parcel;
use crate::chat::ledger::Ledger;

impl App {
    pub(super) fn send(&mut self, ledger: &mut Ledger, payload: &Value, retries: u32) {
        ledger.emit(kind(payload), payload);
        if let Some(sockets) = &mut self.sockets {
            return sockets.push(payload.clone(), retries);
        }
        let body = match kind(payload) {
            "slash_commands" => serde_urlencoded::to_string(payload).expect("a flat object"),
            "interactive" => serde_urlencoded::to_string([("payload", payload.to_string())]).expect("a pair"),
            _ => payload.to_string(),
        };
        let places = ["/event/channel", "/channel_id", "/channel/id"];
        let chat = places.iter().find_map(|place| read_channel(payload.pointer(place)?.text()));
        ledger.courier.push(chat.unwrap_or_default(), Parcel { event: payload.clone(), body, retries });
    }
}

/// As Socket Mode names it.
pub(super) fn kind(payload: &Value) -> &'static str {
    match payload["type"].as_str() {
        None => "slash_commands",
        Some("block_actions") => "interactive",
        Some(_) => "events_api",
    }
}

/// What a command is acknowledged with is shown as a message.
pub(super) fn acknowledged(ledger: &mut Ledger, payload: &Value, response: &Value) {
    let place = read_channel(payload["channel_id"].text()).zip(read_user(payload["user_id"].text()));
    if let Some((chat, user)) = place
        && (response["text"].fits(usize::MAX) || response["blocks"].is_array())
        && respond(ledger, chat, user, response).is_err()
    {
        ledger.refusals.push(format!("slash_commands: the app answered {response}"));
    }
}
