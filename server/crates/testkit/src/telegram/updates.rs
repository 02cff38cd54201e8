//! The updates that wait for the bot, and the two ways in which they reach it.

use reqwest::Url;
use serde_json::{Value, json};

use super::methods::require;
use crate::chat::api::{Fault, Refusal};
use crate::chat::courier::{Courier, Parcel};

const MAX_BATCH: u64 = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Webhook {
    pub url: String,
    pub secret: Option<String>,
}

#[derive(Default)]
pub(super) struct Queue {
    pub webhook: Option<Webhook>,
    /// For a poll. While a webhook is set, the courier has them.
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
    pub(super) fn push(&mut self, courier: &mut Courier, mut update: Value) -> Value {
        self.newest_id = update["update_id"].as_i64().unwrap_or(self.newest_id + 1);
        update["update_id"] = self.newest_id.into();
        if self.allowed.is_empty() || self.allowed.iter().any(|kind| update.get(kind).is_some()) {
            match self.webhook {
                Some(_) => post(courier, &update),
                None => self.waiting.push(Waiting { update: update.clone(), owed: false }),
            }
        }
        update
    }

    pub(super) fn push_again(&mut self, courier: &mut Courier, update: Value) {
        if self.webhook.is_some() {
            return post(courier, &update);
        }
        let place = self.waiting.partition_point(|it| it.update["update_id"].as_i64() <= update["update_id"].as_i64());
        self.waiting.insert(place, Waiting { update, owed: true });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The result of `getWebhookInfo`.
    pub(super) fn info(&self) -> Value {
        let url = self.webhook.as_ref().map_or("", |webhook| &webhook.url);
        json!({ "url": url, "has_custom_certificate": false, "pending_update_count": self.waiting.len() })
    }

    /// An empty URL removes the webhook. Where the real API insists on HTTPS, this one insists on loopback.
    pub(super) fn set_webhook(&mut self, courier: &mut Courier, parameters: &Value) -> Result<(), Refusal> {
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
        courier.address = local.then(|| url.into());
        let mut pending = courier.recall();
        pending.extend(self.waiting.drain(..).map(|waiting| waiting.update));
        if parameters["drop_pending_updates"] != true {
            pending.into_iter().for_each(|update| self.push_again(courier, update));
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
        Err(Fault::new(409, 0, format!("Conflict: {conflict}")).into())
    }

    /// Leaving the list out keeps the previous one.
    fn allow(&mut self, parameters: &Value) {
        if let Some(kinds) = parameters["allowed_updates"].as_array() {
            self.allowed = kinds.iter().filter_map(Value::as_str).map(Into::into).collect();
        }
    }
}

/// Each chat's updates go in order.
fn post(courier: &mut Courier, update: &Value) {
    let places = ["/message/chat/id", "/edited_message/chat/id", "/callback_query/message/chat/id"];
    let chat = places.iter().find_map(|place| update.pointer(place)?.as_i64());
    courier.push(chat.unwrap_or_default(), Parcel::json(update));
}
