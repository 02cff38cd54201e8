//! WhatsApp's Cloud API, for one business number.

mod events;
mod messages;
mod methods;

use std::collections::{HashMap, HashSet};

use axum::Router;
use reqwest::StatusCode;

pub use messages::read;

use crate::chat::is_a_chat;
use crate::chat::service::State;
use crate::wait::Watched;
use crate::{Chat, Mode};

const VERSION: &str = "v26.0";

/// Each message from the bot comes back as the statuses sent, delivered and read.
pub struct WhatsApp {
    chat: Chat,
    state: Watched<State<Business>>,
}

is_a_chat!(WhatsApp);

/// How the bot learns that a person's 24-hour window has closed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Closed {
    /// Its call fails.
    AtOnce,
    /// Its call succeeds, and the status "failed" follows.
    ByStatus,
}

#[derive(Default)]
struct Business {
    /// Until they write again.
    closed: HashMap<i64, Closed>,
    /// The people who go by a username.
    hidden: HashSet<i64>,
}

impl WhatsApp {
    pub const ACCESS_TOKEN: &str = "made-up-access-token";
    pub const APP_SECRET: &str = "made-up-app-secret";
    pub const VERIFY_TOKEN: &str = "made-up-verify-token";
    pub const PHONE_NUMBER_ID: &str = "106540352242922";
    /// The only approved template, which has no parameters. Its message reads as its name.
    pub const TEMPLATE: &str = "muster_has_news";

    pub async fn start() -> Self {
        let (chat, state) = Chat::start(Mode::WhatsApp, Business::default(), Router::new()).await;
        Self { chat, state }
    }

    /// As if this person had been silent for a day.
    pub fn close_window(&self, user: i64, closed: Closed) {
        self.state.change(|state| state.service.closed.insert(user, closed));
    }

    /// From now on the bot is told only this person's user id.
    pub fn hide_number(&self, user: i64) {
        self.state.change(|state| state.service.hidden.insert(user));
    }

    /// Asks the webhook to prove itself, and returns its answer.
    pub async fn handshake(&self, verify_token: &str, challenge: &str) -> (StatusCode, String) {
        let address = self.expect("a webhook", |state| state.ledger.courier.address.clone()).await;
        let query = [("hub.mode", "subscribe"), ("hub.verify_token", verify_token), ("hub.challenge", challenge)];
        let url = format!("{address}?{}", serde_urlencoded::to_string(query).expect("pairs"));
        let response = crate::loopback::client().get(url).send().await.expect("the webhook to answer");
        (response.status(), response.text().await.expect("a whole answer"))
    }
}

fn phone(user: i64) -> String {
    format!("1555{user:07}")
}

fn read_phone(phone: &str) -> Option<i64> {
    phone.strip_prefix("1555")?.parse().ok()
}

fn user_id(user: i64) -> String {
    format!("US.{user:020}")
}

fn read_user_id(id: &str) -> Option<i64> {
    id.strip_prefix("US.")?.parse().ok()
}

fn wamid(id: i64) -> String {
    format!("wamid.HBgLMTU1NT{id:012}AA==")
}

fn read_wamid(wamid: &str) -> Option<i64> {
    wamid.strip_prefix("wamid.HBgLMTU1NT")?.strip_suffix("AA==")?.parse().ok()
}
