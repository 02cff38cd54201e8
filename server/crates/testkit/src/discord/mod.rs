//! Discord's HTTP API, Gateway and interactions, for a bot in one guild.

mod events;
mod gateway;
mod ids;
mod interactions;
mod messages;
mod methods;
mod objects;
mod session;

use std::collections::HashMap;

use axum::Router;
use axum::routing::get;
use ed25519_dalek::SigningKey;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use messages::read;

use crate::chat::is_a_chat;
use crate::chat::service::State;
use crate::wait::Watched;
use crate::{Chat, Mode};

/// What the application's key pair is made from.
const SEED: &str = "made-up-signing-seed";

/// The privileged intent for the content of messages is off, as it is for a new application.
pub struct Discord {
    chat: Chat,
    state: Watched<State<Application>>,
}

is_a_chat!(Discord);

/// What Discord knows of the application.
#[derive(Default)]
struct Application {
    has_endpoint: bool,
    gateway: gateway::Gateway,
    /// Those that wait for a response, by id.
    interactions: HashMap<String, Value>,
    /// The chat and the message that each nonce was first sent with.
    nonces: HashMap<String, (i64, i64)>,
}

impl Discord {
    pub const TOKEN: &str = "made-up.bot.token";

    pub async fn start(mode: Mode) -> Self {
        let application = Application { has_endpoint: mode == Mode::DiscordWebhook, ..Application::default() };
        let doors = ["/gateway", "/gateway/", "/resume", "/resume/"];
        let routes = doors.into_iter().fold(Router::new(), |routes, door| routes.route(door, get(gateway::open)));
        let (chat, state) = Chat::start(mode, application, routes).await;
        Self { chat, state }
    }

    /// In hex.
    pub fn public_key() -> String {
        hex::encode(key(SEED).verifying_key().as_bytes())
    }

    /// Waits until the bot answers a request for a heartbeat.
    pub async fn ask_for_heartbeat(&self) {
        let before = self.with_gateway(|gateway| {
            gateway.tell(&json!({ "op": 1, "d": null, "s": null, "t": null }));
            gateway.heartbeats
        });
        let beaten = |state: &State<Application>| state.service.gateway.heartbeats > before;
        self.state.expect("a heartbeat", beaten, |state| state.ledger.summary(self.mode)).await;
    }

    /// Op 7: the bot should connect again and resume.
    pub fn ask_to_reconnect(&self) {
        self.with_gateway(|gateway| gateway.dismiss(&json!({ "op": 7, "d": null, "s": null, "t": null })));
    }

    /// Op 9: the session is over, and the bot has to identify afresh.
    pub fn end_session(&self) {
        self.with_gateway(gateway::Gateway::end_session);
    }

    /// After 4004, or one of 4010 to 4014, a bot that connects again is refused.
    pub fn close_gateway(&self, code: u16) {
        self.with_gateway(|gateway| gateway.close_all(code));
    }

    /// How often the bot has identified, which it may do only a thousand times a day.
    pub fn identifies(&self) -> usize {
        self.with_gateway(|gateway| gateway.identifies)
    }

    fn with_gateway<R>(&self, change: impl FnOnce(&mut gateway::Gateway) -> R) -> R {
        self.state.change(|state| change(&mut state.service.gateway))
    }
}

fn key(seed: &str) -> SigningKey {
    SigningKey::from_bytes(&Sha256::digest(seed).into())
}
