//! The server-sent events. They have no ids, so what goes down a dead stream is lost.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use axum::extract::State as Extract;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{Daemon, OTHER_ACCOUNT, Signal};
use crate::chat::api::{Fault, Refusal};
use crate::chat::call::Call;
use crate::chat::service::State;
use crate::wait::Watched;

const KEEP_ALIVE: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Subscribers {
    /// Each with the only account that it asked for, if any.
    streams: HashMap<u64, (Option<String>, UnboundedSender<Value>)>,
    waiting: Vec<Value>,
    serial: u64,
}

/// Leaves the subscribers when the response is dropped.
struct Subscription {
    number: u64,
    events: UnboundedReceiver<Value>,
    state: Watched<State<Daemon>>,
}

pub(super) async fn subscribe(Extract(state): Extract<Watched<State<Daemon>>>, call: Call) -> Response {
    let (sender, events) = unbounded_channel();
    let number = match state.change(|state| join(state, &call, sender)) {
        Ok(number) => number,
        Err(refusal) => return state.change(|state| state.respond(&call, Err(refusal))),
    };
    let events = futures::stream::unfold(Subscription { number, events, state }, async |mut subscription| {
        let event = Event::default().event("receive").data(subscription.events.recv().await?.to_string());
        Some((Ok::<_, Infallible>(event), subscription))
    });
    Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE)).into_response()
}

fn join(state: &mut State<Daemon>, call: &Call, sender: UnboundedSender<Value>) -> Result<u64, Refusal> {
    state.admit(call)?;
    let account = call.parameters["account"].as_str().filter(|_| state.service.has_many_accounts);
    Fault::new(400, 0, "No such account")
        .unless(account.is_none_or(|it| [Signal::ACCOUNT, OTHER_ACCOUNT].contains(&it)))?;
    let subscribers = &mut state.service.subscribers;
    subscribers.serial += 1;
    subscribers.streams.insert(subscribers.serial, (account.map(Into::into), sender));
    std::mem::take(&mut subscribers.waiting).into_iter().for_each(|event| subscribers.push(event));
    Ok(subscribers.serial)
}

impl Subscribers {
    pub(super) fn push(&mut self, event: Value) {
        if self.streams.is_empty() {
            return self.waiting.push(event);
        }
        for (account, stream) in self.streams.values() {
            if account.as_ref().is_none_or(|account| event["account"] == *account) {
                let _ = stream.send(event.clone());
            }
        }
    }

    pub(super) fn cut(&mut self) {
        self.streams.clear();
    }

    pub(super) fn is_connected(&self) -> bool {
        !self.streams.is_empty()
    }

    pub(super) fn is_settled(&self) -> bool {
        self.waiting.is_empty()
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.state.change(|state| state.service.subscribers.streams.remove(&self.number));
    }
}
