//! The repository's webhook. A delivery is tried once.

use std::collections::VecDeque;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{GitHub, State};
use crate::wait::Watched;

#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    pub event: &'static str,
    /// `None` if nobody answered.
    pub status: Option<u16>,
}

#[derive(Default)]
pub(super) struct Hook {
    url: Option<String>,
    due: VecDeque<Event>,
    made: Vec<Delivery>,
}

#[derive(Clone)]
struct Event {
    name: &'static str,
    url: String,
    guid: String,
    body: String,
}

/// The value for `X-Hub-Signature-256`.
pub fn sign(secret: &str, body: &[u8]) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("a key of any length");
    format!("sha256={}", hex::encode(mac.chain_update(body).finalize().into_bytes()))
}

impl GitHub {
    /// From now on events go to the Muster at this address, starting with a ping.
    pub fn add_webhook(&self, muster: &str) {
        self.state.change(|state| {
            state.hook.url = Some(format!("{muster}/webhooks/github"));
            state.tell("ping", json!({ "zen": "Keep it logically awesome.", "hook_id": 1 }));
        });
    }

    /// Waits until no event is left to send, and returns all that were.
    pub async fn deliveries(&self) -> Vec<Delivery> {
        let made = |state: &State| state.hook.due.is_empty().then(|| state.hook.made.clone());
        self.state.expect("the webhook's deliveries", made, State::summary).await
    }
}

impl State {
    pub(super) fn tell(&mut self, name: &'static str, mut payload: Value) {
        let Some(url) = self.hook.url.clone() else { return };
        payload["repository"] = self.repository();
        let guid = format!("72d3162e-cc78-11e3-81ab-{:012x}", self.next_id());
        self.hook.due.push_back(Event { name, url, guid, body: payload.to_string() });
    }
}

pub(super) async fn deliver(state: Watched<State>) {
    let client = crate::loopback::client();
    loop {
        let Event { name, url, guid, body } = state.until(|state| state.hook.due.front().cloned()).await;
        let request = client.post(url).header("content-type", "application/json").header("x-github-event", name);
        let request = request.header("x-hub-signature-256", sign(GitHub::WEBHOOK_SECRET, body.as_bytes()));
        let answer = request.header("x-github-delivery", guid).body(body).send().await;
        state.change(|state| {
            state.hook.due.pop_front();
            state.hook.made.push(Delivery { event: name, status: answer.ok().map(|it| it.status().as_u16()) });
        });
    }
}
