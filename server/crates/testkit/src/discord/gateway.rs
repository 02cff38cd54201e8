//! The Gateway: hello, heartbeats, identify and resume.

use std::collections::HashMap;

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::extract::{OriginalUri, State as Extract, WebSocketUpgrade};
use axum::response::Response;
use serde_json::{Value, json};

use super::ids::{APPLICATION, GUILD};
use super::objects::bot;
use super::session::Session;
use super::{Application, Discord};
use crate::chat::call::Loose;
use crate::chat::ledger::Ledger;
use crate::chat::service::State;
use crate::chat::socket::{Line, line};
use crate::wait::Watched;

const HEARTBEAT_MILLISECONDS: u64 = 41_250;
const MAX_FRAME_BYTES: usize = 4096;
/// Members, presences and the content of messages.
const PRIVILEGED_INTENTS: u64 = 1 << 1 | 1 << 8 | 1 << 15;

/// A code to close the socket with, and why.
type Closing = (u16, &'static str);

#[derive(Default)]
pub(super) struct Gateway {
    pub identifies: usize,
    pub heartbeats: usize,
    session: Option<Session>,
    lines: HashMap<u64, Line>,
    sockets: u64,
    /// A code after which a bot must not come back.
    fatal: Option<u16>,
}

pub(super) async fn open(
    Extract(state): Extract<Watched<State<Application>>>,
    OriginalUri(uri): OriginalUri,
    upgrade: WebSocketUpgrade,
) -> Response {
    let asks_for = |pair| uri.query().unwrap_or_default().split('&').any(|given| given == pair);
    let (is_understood, may_resume) =
        (asks_for("v=10") && asks_for("encoding=json"), uri.path().starts_with("/resume"));
    upgrade.on_upgrade(move |socket| serve(state, socket, is_understood, may_resume))
}

async fn serve(state: Watched<State<Application>>, socket: WebSocket, is_understood: bool, may_resume: bool) {
    let (line, pump) = line();
    let number = state.change(|State { ledger, service: Application { gateway, .. } }| {
        gateway.sockets += 1;
        gateway.lines.insert(gateway.sockets, line);
        match gateway.fatal {
            Some(code) => gateway.refuse(ledger, gateway.sockets, (code, "Connected again after a fatal close code")),
            None if !is_understood => gateway.refuse(ledger, gateway.sockets, (4012, "Invalid API version")),
            None => gateway.say(ledger, gateway.sockets, 10, json!({ "heartbeat_interval": HEARTBEAT_MILLISECONDS })),
        }
        gateway.sockets
    });
    let hear = |frame| {
        state.change(|State { ledger, service: Application { gateway, .. } }| {
            if let Err(closing) = gateway.hear(ledger, number, frame, may_resume) {
                gateway.refuse(ledger, number, closing);
            }
        });
    };
    pump.run(socket, hear).await;
    state.change(|state| state.service.gateway.forget(number));
}

impl Gateway {
    /// Without a session, the event is lost.
    pub(super) fn dispatch(&mut self, ledger: &mut Ledger, name: &str, data: Value) {
        if let Some(frame) = self.session.as_mut().and_then(|session| session.add(name, data)) {
            ledger.emit("frame", frame);
        }
        self.flush();
    }

    pub(super) fn tell(&self, frame: &Value) {
        self.lines.values().for_each(|line| line.send(frame));
    }

    /// Sends a last frame, and leaves it to the bot to close the socket.
    pub(super) fn dismiss(&mut self, frame: &Value) {
        self.tell(frame);
        self.session.iter_mut().for_each(|session| session.socket = None);
    }

    pub(super) fn end_session(&mut self) {
        self.tell(&json!({ "op": 9, "d": false, "s": null, "t": null }));
        self.session = None;
    }

    pub(super) fn close_all(&mut self, code: u16) {
        self.fatal = matches!(code, 4004 | 4010..=4014).then_some(code);
        Vec::from_iter(self.lines.keys().copied()).into_iter().for_each(|socket| self.close(socket, (code, "")));
    }

    pub(super) fn cut(&mut self) {
        self.lines.clear();
    }

    pub(super) fn is_connected(&self) -> bool {
        self.session.as_ref().and_then(|session| session.socket).is_some_and(|socket| self.lines.contains_key(&socket))
    }

    pub(super) fn is_settled(&self) -> bool {
        self.session.as_ref().is_none_or(|session| session.sent == session.frames.len())
    }

    fn hear(&mut self, ledger: &mut Ledger, socket: u64, frame: Message, may_resume: bool) -> Result<(), Closing> {
        let is_its_own = |session: &mut Session| session.socket == Some(socket);
        let text = match frame {
            Message::Text(text) => text,
            Message::Close(Some(CloseFrame { code: 1000 | 1001, .. })) => {
                self.session.take_if(|session| is_its_own(session) || session.socket.is_none());
                return Ok(());
            }
            _ => return Ok(()),
        };
        let frame = serde_json::from_str::<Value>(&text).ok().filter(|_| text.len() <= MAX_FRAME_BYTES);
        let frame = frame.ok_or((4002, "Decode error"))?;
        let (data, has_session) = (&frame["d"], self.session.as_mut().is_some_and(is_its_own));
        match frame["op"].as_i64() {
            Some(1) if frame.get("d").is_some_and(|last| last.is_null() || last.is_u64()) => {
                self.heartbeats += 1;
                self.say(ledger, socket, 11, Value::Null);
                Ok(())
            }
            Some(2 | 6) if has_session => Err((4005, "Already authenticated")),
            Some(2 | 6) if data["token"].text().trim_start_matches("Bot ") != Discord::TOKEN => {
                Err((4004, "Authentication failed"))
            }
            Some(2) => self.identify(ledger, socket, data),
            Some(6) => self.resume(ledger, socket, data, may_resume),
            Some(3) if has_session => Ok(()),
            Some(3) => Err((4003, "Not authenticated")),
            _ => Err((4001, "Unknown opcode, or an invalid payload for it")),
        }
    }

    fn identify(&mut self, ledger: &mut Ledger, socket: u64, data: &Value) -> Result<(), Closing> {
        let intents = data["intents"].as_u64().ok_or((4013, "Invalid intents"))?;
        if intents & PRIVILEGED_INTENTS != 0 {
            return Err((4014, "Disallowed intents"));
        }
        if !data["properties"].is_object() {
            return Err((4002, "Decode error"));
        }
        self.identifies += 1;
        let id = format!("session-{}", self.identifies);
        let ready = json!({
            "v": 10, "user": bot(), "guilds": [{ "id": GUILD, "unavailable": true }], "session_id": id,
            "resume_gateway_url": format!("{}/resume", ledger.socket_origin()),
            "application": { "id": APPLICATION, "flags": 0, "flags_new": "0" },
        });
        self.session = Some(Session::new(id, socket, intents));
        self.dispatch(ledger, "READY", ready);
        Ok(())
    }

    /// Only the address that READY gave will do.
    fn resume(&mut self, ledger: &mut Ledger, socket: u64, data: &Value, may_resume: bool) -> Result<(), Closing> {
        let Some(session) = self.session.as_mut().filter(|session| may_resume && data["session_id"] == session.id)
        else {
            self.say(ledger, socket, 9, false.into());
            return Ok(());
        };
        let seen = data["seq"].as_u64().map(|seen| seen as usize).filter(|&seen| seen <= session.frames.len());
        (session.sent, session.socket) = (seen.ok_or((4007, "Invalid seq"))?, Some(socket));
        self.dispatch(ledger, "RESUMED", json!({}));
        Ok(())
    }

    fn flush(&mut self) {
        if let Some(session) = &mut self.session
            && let Some(line) = session.socket.and_then(|socket| self.lines.get(&socket))
        {
            session.frames[session.sent..].iter().for_each(|frame| line.send(frame));
            session.sent = session.frames.len();
        }
    }

    fn say(&self, ledger: &mut Ledger, socket: u64, op: u8, data: Value) {
        let frame = json!({ "op": op, "d": data, "s": null, "t": null });
        ledger.emit("frame", &frame);
        self.lines.get(&socket).inspect(|line| line.send(&frame));
    }

    fn refuse(&mut self, ledger: &mut Ledger, socket: u64, closing: Closing) {
        ledger.refusals.push(format!("gateway: {} {}", closing.0, closing.1));
        self.close(socket, closing);
    }

    fn close(&mut self, socket: u64, (code, reason): Closing) {
        let frame = Message::Close(Some(CloseFrame { code, reason: reason.into() }));
        self.lines.remove(&socket).inspect(|line| line.send_raw(frame));
    }

    fn forget(&mut self, socket: u64) {
        self.lines.remove(&socket);
    }
}
