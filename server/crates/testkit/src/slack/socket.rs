//! Socket Mode: each payload goes in an envelope, and an event goes again until the app acknowledges it.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Query, State as Extract, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::App;
use super::delivery::{acknowledged, kind};
use super::ids::APP;
use crate::chat::call::Loose;
use crate::chat::service::State;
use crate::chat::socket::{Line, line};
use crate::wait::Watched;

/// How long an envelope may go unacknowledged, and the pause between pings.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Sockets {
    /// An address is good for one connection.
    tickets: HashSet<u64>,
    /// By ticket. Envelopes go down the newest.
    lines: BTreeMap<u64, Line>,
    /// The newest ticket whose socket the app has been told to replace.
    retired: u64,
    unacknowledged: BTreeMap<u64, Envelope>,
    serial: u64,
}

struct Envelope {
    payload: Value,
    retries: u32,
    /// Down which line, and when.
    sent: Option<(u64, Instant)>,
}

impl Sockets {
    pub(super) fn ticket(&mut self, origin: &str) -> String {
        self.serial += 1;
        self.tickets.insert(self.serial);
        format!("{origin}/link/?ticket={}&app_id={APP}", self.serial)
    }

    pub(super) fn push(&mut self, payload: Value, retries: u32) {
        self.serial += 1;
        let mut envelope = Envelope { payload, retries, sent: None };
        envelope.send(self.serial, &self.lines);
        self.unacknowledged.insert(self.serial, envelope);
    }

    pub(super) fn ask_for_refresh(&mut self) {
        self.retired = self.serial;
        self.lines.values().for_each(|line| line.send(&json!({ "type": "disconnect", "reason": "refresh_requested" })));
    }

    pub(super) fn cut(&mut self) {
        self.lines.clear();
    }

    pub(super) fn is_connected(&self) -> bool {
        self.lines.keys().any(|&ticket| ticket > self.retired)
    }

    pub(super) fn is_settled(&self) -> bool {
        self.unacknowledged.is_empty()
    }

    fn send_what_is_due(&mut self) {
        for (&id, envelope) in &mut self.unacknowledged {
            let is_lost = |(line, sent): (u64, Instant)| !self.lines.contains_key(&line) || sent.elapsed() >= PATIENCE;
            if envelope.sent.is_none_or(|sent| kind(&envelope.payload) == "events_api" && is_lost(sent)) {
                envelope.send(id, &self.lines);
            }
        }
    }
}

impl Envelope {
    fn send(&mut self, id: u64, lines: &BTreeMap<u64, Line>) {
        let Some((&ticket, line)) = lines.last_key_value() else { return };
        self.retries += u32::from(self.sent.replace((ticket, Instant::now())).is_some());
        let kind = kind(&self.payload);
        let mut frame = json!({
            "envelope_id": format!("envelope-{id}"), "type": kind, "payload": self.payload,
            "accepts_response_payload": kind == "slash_commands",
        });
        if kind == "events_api" {
            frame["retry_attempt"] = self.retries.into();
            frame["retry_reason"] = if self.retries > 0 { "timeout" } else { "" }.into();
        }
        line.send(&frame);
    }
}

pub(super) async fn open(
    Extract(state): Extract<Watched<State<App>>>,
    Query(query): Query<Value>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let ticket = query["ticket"].text().parse().unwrap_or_default();
    if with_sockets(&state, |sockets| sockets.tickets.remove(&ticket)) == Some(true) {
        return upgrade.on_upgrade(move |socket| serve(state, ticket, socket));
    }
    state.change(|state| state.ledger.refusals.push("link: the ticket is unknown or used".into()));
    StatusCode::UNAUTHORIZED.into_response()
}

async fn serve(state: Watched<State<App>>, ticket: u64, socket: WebSocket) {
    let (line, pump) = line();
    with_sockets(&state, |sockets| {
        let count = sockets.lines.len() + 1;
        line.send(&json!({ "type": "hello", "num_connections": count, "connection_info": { "app_id": APP } }));
        sockets.lines.insert(ticket, line);
    });
    let keep_up = async {
        loop {
            with_sockets(&state, |sockets| {
                sockets.send_what_is_due();
                sockets.lines.get(&ticket).inspect(|line| line.send_raw(Message::Ping("Ping".into())));
            });
            tokio::time::sleep(PATIENCE).await;
        }
    };
    let hear = |frame| {
        if let Message::Text(text) = frame {
            state.change(|state| take_acknowledgement(state, &text));
        }
    };
    tokio::select! {
        () = pump.run(socket, hear) => {}
        () = keep_up => {}
    }
    with_sockets(&state, |sockets| {
        sockets.lines.remove(&ticket);
        sockets.send_what_is_due();
    });
}

fn take_acknowledgement(State { ledger, service }: &mut State<App>, text: &str) {
    let frame: Value = serde_json::from_str(text).unwrap_or_default();
    let Some(id) = frame["envelope_id"].text().strip_prefix("envelope-").and_then(|id| id.parse().ok()) else {
        return ledger.refusals.push(format!("link: not an acknowledgement: {text}"));
    };
    if let Some(envelope) = service.sockets.as_mut().and_then(|sockets| sockets.unacknowledged.remove(&id)) {
        acknowledged(ledger, &envelope.payload, &frame["payload"]);
    }
}

fn with_sockets<R>(state: &Watched<State<App>>, change: impl FnOnce(&mut Sockets) -> R) -> Option<R> {
    state.change(|state| state.service.sockets.as_mut().map(change))
}
