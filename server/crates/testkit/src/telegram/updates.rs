//! The updates that wait for the bot, and the two ways in which they reach it.

use std::collections::HashMap;
use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, StatusCode, Url};
use serde_json::Value;

use super::State;
use super::methods::{Refusal, require};
use crate::wait::Watched;

const MAX_BATCH: u64 = 100;
const REDELIVERY_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, PartialEq)]
pub struct Webhook {
    pub url: String,
    pub secret: Option<String>,
}

#[derive(Default)]
pub(super) struct Queue {
    pub webhook: Option<Webhook>,
    /// The id of each button press, with the bot's answer once it has given one.
    pub presses: HashMap<String, Option<String>>,
    waiting: Vec<Waiting>,
    newest_id: i64,
    /// The kinds of update that the bot asked for. Empty means all.
    allowed: Vec<String>,
    newest_poll: u64,
}

struct Waiting {
    update: Value,
    /// It is on offer again, so no offset confirms it until it has gone out.
    owed: bool,
}

impl Queue {
    pub(super) fn push(&mut self, mut update: Value) -> Value {
        self.newest_id = update["update_id"].as_i64().unwrap_or(self.newest_id + 1);
        update["update_id"] = self.newest_id.into();
        if let Some(id) = update["callback_query"]["id"].as_str() {
            self.presses.insert(id.into(), None);
        }
        if self.allowed.is_empty() || self.allowed.iter().any(|kind| update.get(kind).is_some()) {
            self.waiting.push(Waiting { update: update.clone(), owed: false });
        }
        update
    }

    pub(super) fn push_again(&mut self, update: Value) {
        let place = self.waiting.partition_point(|it| it.update["update_id"].as_i64() <= update["update_id"].as_i64());
        self.waiting.insert(place, Waiting { update, owed: true });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// An empty URL removes the webhook. Where the real API insists on HTTPS, this one insists on loopback.
    pub(super) fn set_webhook(&mut self, parameters: &Value) -> Result<(), Refusal> {
        let url = parameters["url"].as_str().unwrap_or_default();
        let local = Url::parse(url).is_ok_and(|url| url.host_str() == Some("127.0.0.1"));
        require(local || url.is_empty(), "bad webhook: this fake delivers only to 127.0.0.1")?;
        let secret = parameters["secret_token"].as_str();
        let valid = |secret: &str| {
            (1..=256).contains(&secret.len()) && secret.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        };
        require(secret.is_none_or(valid), "secret token contains unallowed characters")?;

        self.webhook = local.then(|| Webhook { url: url.into(), secret: secret.map(Into::into) });
        self.allow(parameters);
        if parameters["drop_pending_updates"] == true {
            self.waiting.clear();
        }
        Ok(())
    }

    /// Forgets what the offset confirms, and returns the poll's number.
    pub(super) fn begin_poll(&mut self, parameters: &Value) -> Result<u64, Refusal> {
        self.newest_poll += 1;
        self.check(self.newest_poll)?;
        self.allow(parameters);
        self.waiting.retain(|it| it.owed || it.update["update_id"].as_i64() >= parameters["offset"].as_i64());
        Ok(self.newest_poll)
    }

    pub(super) fn can_end(&self, poll: u64) -> bool {
        !self.is_empty() || self.check(poll).is_err()
    }

    pub(super) fn end_poll(&mut self, poll: u64, parameters: &Value) -> Result<Value, Refusal> {
        self.check(poll)?;
        let limit = parameters["limit"].as_u64().unwrap_or(MAX_BATCH).clamp(1, MAX_BATCH) as usize;
        let batch = self.waiting.iter_mut().take(limit).map(|waiting| {
            waiting.owed = false;
            waiting.update.clone()
        });
        Ok(batch.collect())
    }

    fn check(&self, poll: u64) -> Result<(), Refusal> {
        let conflict = match self.webhook {
            Some(_) => "can't use getUpdates method while webhook is active; use deleteWebhook to delete it first",
            None if poll != self.newest_poll => "terminated by other getUpdates request",
            None => return Ok(()),
        };
        Err(Refusal::Earned(StatusCode::CONFLICT, format!("Conflict: {conflict}")))
    }

    /// Leaving the list out keeps the previous one.
    fn allow(&mut self, parameters: &Value) {
        if let Some(kinds) = parameters["allowed_updates"].as_array() {
            self.allowed = kinds.iter().filter_map(Value::as_str).map(Into::into).collect();
        }
    }
}

/// Posts updates in order whenever a webhook is set, each until it gets a 2xx.
pub(super) async fn deliver_to_webhook(state: Watched<State>) {
    let client = crate::loopback::client();
    let next = |state: &State| Some((state.updates.webhook.clone()?, state.updates.waiting.first()?.update.clone()));
    loop {
        let (webhook, update) = state.until(next).await;
        if webhook.post(&client, update.to_string()).await.is_ok_and(|status| status.is_success()) {
            state.change(|state| {
                let waiting = &mut state.updates.waiting;
                waiting.iter().position(|it| it.update == update).map(|place| waiting.remove(place))
            });
        } else {
            tokio::time::sleep(REDELIVERY_PAUSE).await;
        }
    }
}

impl Webhook {
    pub(super) async fn post(&self, client: &Client, body: String) -> reqwest::Result<StatusCode> {
        let mut request = client.post(&self.url).header(CONTENT_TYPE, "application/json").body(body);
        if let Some(secret) = &self.secret {
            request = request.header("x-telegram-bot-api-secret-token", secret);
        }
        Ok(request.send().await?.status())
    }
}
