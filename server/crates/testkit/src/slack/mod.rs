//! Slack's Web API, Events API and Socket Mode, for an app with one slash command.

mod blocks;
mod delivery;
mod events;
mod files;
mod ids;
mod messages;
mod methods;
mod socket;

use std::collections::{HashMap, HashSet};

use axum::Router;
use axum::routing::get;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

pub use messages::read;

use crate::chat::is_a_chat;
use crate::chat::service::State;
use crate::wait::Watched;
use crate::{Chat, Mode};

/// The bot is in every channel, and subscribes to both messages and mentions.
pub struct Slack {
    chat: Chat,
    state: Watched<State<App>>,
}

is_a_chat!(Slack);

/// What Slack knows of the app.
#[derive(Default)]
struct App {
    /// `None` if events go by webhook.
    sockets: Option<socket::Sockets>,
    /// By chat: each message that has a reaction from the bot, and its name.
    reactions: HashMap<i64, HashSet<(i64, String)>>,
    uploads: HashMap<i64, files::Upload>,
    /// By message and value, since a press tells both the value and the action's id.
    action_ids: HashMap<(i64, String), String>,
    events: u64,
}

impl Slack {
    pub const BOT_TOKEN: &str = "xoxb-made-up-bot-token";
    pub const APP_TOKEN: &str = "xapp-made-up-app-token";
    pub const SIGNING_SECRET: &str = "made-up-signing-secret";

    pub async fn start(mode: Mode) -> Self {
        let app = App { sockets: (mode == Mode::SlackSocket).then(Default::default), ..App::default() };
        let (chat, state) = Chat::start(mode, app, Router::new().route("/link/", get(socket::open))).await;
        Self { chat, state }
    }

    /// Tells the app to replace its socket, as Slack does every few hours.
    pub fn ask_for_refresh(&self) {
        self.state.change(|state| state.service.sockets.as_mut().expect("Socket Mode").ask_for_refresh());
    }
}

/// The value for `X-Slack-Signature`.
pub fn sign(secret: &str, timestamp: i64, body: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("a key of any length");
    format!("v0={}", hex::encode(mac.chain_update(format!("v0:{timestamp}:{body}")).finalize().into_bytes()))
}
