//! What the fakes of the chat platforms share, so that one test runs against any of them.
//!
//! Tests know people, chats, threads and messages by small numbers, which each fake spells in its platform's way.

pub(crate) mod api;
pub(crate) mod call;
pub(crate) mod courier;
mod file;
pub(crate) mod ledger;
mod markup;
mod mode;
mod person;
mod sent;
pub(crate) mod service;
pub(crate) mod socket;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use reqwest::StatusCode;
use serde_json::Value;
use tokio::task::JoinSet;

pub use api::SendFailure;
pub use courier::Seal;
pub use file::{File, FileKind};
pub use markup::Dialect;
pub use mode::Mode;
pub use person::Person;
pub use sent::{Button, Ping, Sent};

use self::api::Api;
use self::ledger::Ledger;
use self::service::{Service, State};
use crate::wait::Watched;
use crate::{Finding, Loopback};

/// Any of the fake platforms. It stops when its last clone is dropped.
#[derive(Clone)]
pub struct Chat {
    pub mode: Mode,
    state: Watched<State>,
    running: Arc<(Loopback, JoinSet<()>)>,
}

impl Chat {
    /// `routes` are for calls that stay open. The service answers all others.
    pub(crate) async fn start<S: Api>(
        mode: Mode,
        service: S,
        routes: Router<Watched<State<S>>>,
    ) -> (Self, Watched<State<S>>) {
        let own = Watched::new(State { ledger: Ledger::default(), service });
        let server = Loopback::serve(routes.fallback(api::serve::<S>).with_state(own.clone())).await;
        own.change(|state| state.ledger.origin = server.url().into());
        let state = Watched::<State>(own.0.clone());
        let courier = JoinSet::from_iter([courier::run(state.clone(), S::MAX_CONNECTIONS)]);
        (Self { mode, state, running: Arc::new((server, courier)) }, own)
    }

    /// Without a path.
    pub fn url(&self) -> &str {
        self.running.0.url()
    }

    /// Sets the platform up for the Muster at this address, and returns the variables that connect Muster to it.
    pub fn install(&self, muster: &str) -> Vec<(&'static str, String)> {
        self.change(|service, ledger| service.install(ledger, muster))
    }

    /// Someone in their private chat with the bot, which has the same number as they do.
    pub fn user(&self, id: i64) -> Person {
        Person::new(self.clone(), id)
    }

    /// Delivers any event, and returns it as the bot will get it.
    pub fn offer(&self, event: Value) -> Value {
        self.change(|service, ledger| service.deliver(ledger, event))
    }

    /// Delivers an event once more, as if the bot's acknowledgement had been lost.
    pub fn offer_again(&self, event: &Value) {
        self.change(|service, ledger| service.deliver_again(ledger, event.clone()));
    }

    /// Waits until every event has gone out and, where the platform expects it, has been acknowledged.
    pub async fn await_acknowledged(&self) {
        let settled = |state: &State| state.ledger.courier.is_idle() && state.service.is_settled();
        self.expect("the bot to acknowledge all events", settled).await;
    }

    /// How long the bot took over each webhook that it answered, apart from those about its own messages.
    pub fn acknowledgements(&self) -> Vec<Duration> {
        self.state.read(|state| state.ledger.courier.times.clone())
    }

    /// Posts anything straight to the webhook, once, and returns the answer.
    pub async fn post_sealed(&self, body: impl ToString, seal: Seal) -> reqwest::Result<(StatusCode, String)> {
        let address = self.expect("a webhook", |state| state.ledger.courier.address.clone()).await;
        let body = body.to_string();
        let headers = self.state.read(|state| state.service.headers(&body, seal, 0));
        courier::post(&crate::loopback::client(), &address, headers, body).await
    }

    /// Waits until the bot listens. Discord loses what is said before the bot's first session.
    pub async fn await_connected(&self) {
        self.expect("the bot to connect", |state| state.service.is_connected().unwrap_or(true)).await;
    }

    /// Waits until the platform has noticed that the bot is gone. Signal loses what is said before then.
    pub async fn await_disconnected(&self) {
        self.expect("the bot to disconnect", |state| state.service.is_connected() != Some(true)).await;
    }

    /// Cuts the bot's socket or stream without a word, if it has one.
    pub fn drop_connection(&self) {
        self.change(|service, _| service.drop_connection());
    }

    /// Makes the next valid message from the bot fail. Failures queue up.
    pub fn fail_next_send(&self, failure: SendFailure) {
        self.change(|_, ledger| ledger.failures.push_back(failure));
    }

    /// Leaves the bot's calls unanswered until [`Chat::recover`]. Events still go out.
    pub fn stall(&self) {
        self.change(|_, ledger| ledger.is_stalled = true);
    }

    /// Waits until a call is being left unanswered.
    pub async fn await_stalled_call(&self) {
        self.expect("a call to stall", |state| state.ledger.open_calls > 0).await;
    }

    /// Waits until the bot has hung up on all such calls, which then have no effect.
    pub async fn await_no_stalled_call(&self) {
        self.expect("the bot to hang up", |state| state.ledger.open_calls == 0).await;
    }

    pub fn recover(&self) {
        self.change(|_, ledger| ledger.is_stalled = false);
    }

    /// What the bot has sent to all chats, oldest first, with its edits applied.
    pub fn sent(&self) -> Vec<Sent> {
        self.state.read(|state| state.ledger.all_sent().to_vec())
    }

    /// The parameters of every call of a method that had the right token, whether or not it succeeded.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        self.state.read(|state| state.ledger.calls.get(method).cloned().unwrap_or_default())
    }

    /// The parameters of the first call of a method, past or future.
    pub async fn await_call(&self, method: &str) -> Value {
        self.expect(&format!("a call of {method}"), |state| state.ledger.calls.get(method)?.first().cloned()).await
    }

    /// Why calls were refused, oldest first. Failures that the test asked for are not among them.
    pub fn refusals(&self) -> Vec<String> {
        self.state.read(|state| state.ledger.refusals.clone())
    }

    /// All the JSON that the platform has made, each with the kind of event or the method that it answers.
    pub fn emitted(&self) -> Vec<(String, Value)> {
        self.state.read(|state| state.ledger.emitted.clone())
    }

    pub(crate) fn summary(&self) -> String {
        self.state.read(|state| state.ledger.summary(self.mode))
    }

    pub(crate) async fn expect<F: Finding>(&self, what: &str, probe: impl FnMut(&State) -> F) -> F::Found {
        self.state.expect(what, probe, |state| state.ledger.summary(self.mode)).await
    }

    fn change<R>(&self, change: impl FnOnce(&mut dyn Service, &mut Ledger) -> R) -> R {
        self.state.change(|state| change(&mut state.service, &mut state.ledger))
    }
}

/// Lets a platform's own handle, which has a field `chat`, be used as a [`Chat`].
macro_rules! is_a_chat {
    ($platform:ty) => {
        impl std::ops::Deref for $platform {
            type Target = crate::Chat;

            fn deref(&self) -> &crate::Chat {
                &self.chat
            }
        }
    };
}
pub(crate) use is_a_chat;
