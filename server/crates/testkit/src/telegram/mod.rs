//! A Telegram Bot API that refuses what the real one would, and people to talk to the bot.

mod html;
mod methods;
mod person;
mod sent;
mod updates;

use reqwest::StatusCode;
use serde_json::Value;
use tokio::task::AbortHandle;

pub use html::read as read_html;
pub use person::Person;
pub use sent::{Button, Sent};
pub use updates::Webhook;

use crate::Loopback;
use crate::wait::Watched;

/// Updates reach the bot by long polling until it sets a webhook. Calls must have JSON bodies.
pub struct Telegram {
    server: Loopback,
    state: Watched<State>,
    courier: AbortHandle,
}

/// A way for `sendMessage` to fail.
#[derive(Clone, Copy, Debug)]
pub enum SendFailure {
    /// 429.
    TooManyRequests { retry_after: u32 },
    /// 400, "can't parse entities".
    BadMarkup,
    /// 403.
    Blocked,
    /// 500.
    ServerError,
}

#[derive(Default)]
struct State {
    updates: updates::Queue,
    messages: sent::Messages,
    calls: Vec<(String, Value)>,
    refusals: Vec<String>,
}

impl Telegram {
    /// The only token that is accepted.
    pub const TOKEN: &str = "123456:made-up-bot-token";
    pub const BOT_NAME: &str = "muster_bot";

    pub async fn start() -> Self {
        let state = Watched::<State>::default();
        let courier = tokio::spawn(updates::deliver_to_webhook(state.clone())).abort_handle();
        Self { server: Loopback::serve(methods::router(state.clone())).await, state, courier }
    }

    /// The value for `TELEGRAM_API_URL`.
    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// Someone in their private chat with the bot, which has the same id as they do.
    pub fn user(&self, id: i64) -> Person {
        Person::new(self.state.clone(), id)
    }

    /// Queues any update, giving it an `update_id` if it has none. Returns it as the bot will get it.
    pub fn offer(&self, update: Value) -> Value {
        self.state.change(|state| state.updates.push(update))
    }

    /// Delivers an update once more, as if the bot's acknowledgement had been lost.
    pub fn offer_again(&self, update: &Value) {
        self.state.change(|state| state.updates.push_again(update.clone()));
    }

    /// Waits until the bot has acknowledged every update, by a later offset or a 2xx from its webhook.
    pub async fn await_acknowledged(&self) {
        self.state.expect("the bot to acknowledge all updates", |state| state.updates.is_empty(), State::summary).await;
    }

    /// The webhook that is set now.
    pub fn webhook(&self) -> Option<Webhook> {
        self.state.read(|state| state.updates.webhook.clone())
    }

    pub async fn await_webhook(&self) -> Webhook {
        self.state.expect("a webhook to be set", |state| state.updates.webhook.clone(), State::summary).await
    }

    /// Posts anything straight to the webhook, once, with a secret of the test's choosing.
    pub async fn post(&self, body: impl ToString, secret: Option<&str>) -> StatusCode {
        let webhook = Webhook { secret: secret.map(Into::into), ..self.await_webhook().await };
        webhook.post(&crate::loopback::client(), body.to_string()).await.expect("the webhook to answer")
    }

    /// Makes the next valid `sendMessage` fail. Failures queue up.
    pub fn fail_next_send(&self, failure: SendFailure) {
        self.state.change(|state| state.messages.failures.push_back(failure));
    }

    /// What the bot has sent to all chats, oldest first, with its edits applied.
    pub fn sent(&self) -> Vec<Sent> {
        self.state.read(|state| state.messages.sent.clone())
    }

    /// The parameters of every call of a method that had the right token, whether or not it succeeded.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        self.state.read(|state| state.calls_of(method).cloned().collect())
    }

    /// The parameters of the first call of a method, past or future.
    pub async fn await_call(&self, method: &str) -> Value {
        let first = |state: &State| state.calls_of(method).next().cloned();
        self.state.expect(&format!("a call of {method}"), first, State::summary).await
    }

    /// Why calls were refused, oldest first. Failures that the test asked for are not among them.
    pub fn refusals(&self) -> Vec<String> {
        self.state.read(|state| state.refusals.clone())
    }

    pub(crate) fn summary(&self) -> String {
        self.state.read(State::summary)
    }
}

impl Drop for Telegram {
    fn drop(&mut self) {
        self.courier.abort();
    }
}

impl State {
    fn calls_of(&self, method: &str) -> impl Iterator<Item = &Value> {
        self.calls.iter().filter(move |(name, _)| name == method).map(|(_, parameters)| parameters)
    }

    fn summary(&self) -> String {
        let sent: Vec<_> = self.messages.sent.iter().map(|sent| format!("{}: {:.300}", sent.chat, sent.text)).collect();
        format!("The bot sent {sent:#?}\nTelegram refused {:#?}", self.refusals)
    }
}
