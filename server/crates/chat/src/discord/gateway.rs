//! The Gateway. A session is stored, so that a restart resumes it and gets the messages that it has missed.

use std::time::Duration;

use muster_domain::chats::{Platform, bookmarks};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep, timeout};
use url::Url;

use super::Discord;
use super::api::WRONG_TOKEN;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::http::{ANSWER_LIMIT, text};
use crate::socket::{Frame, Socket};
use crate::status::Direction;

const DISPATCH: u64 = 0;
const HEARTBEAT: u64 = 1;
const IDENTIFY: u64 = 2;
const RESUME: u64 = 6;
const RECONNECT: u64 = 7;
const INVALID_SESSION: u64 = 9;
const HEARTBEAT_ACK: u64 = 11;
/// Messages in servers and direct ones. Without the privileged intent, only those that mention the bot have content.
const INTENTS: u32 = 1 << 9 | 1 << 12;
/// Discord resets the token of a bot that uses up its daily identifies.
const SPARE_IDENTIFIES: u64 = 100;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Session {
    id: String,
    url: String,
    /// Of the last event that has been dealt with.
    sequence: u64,
    bot: String,
    /// Tells whether the token has been changed since.
    token_hash: String,
}

impl Discord {
    pub(super) async fn recall_session(&self, connection: &Connection) {
        let stored = bookmarks::get(connection.store.db(), Platform::Discord).await.ok().flatten();
        let session = stored.and_then(|json| serde_json::from_str::<Session>(&json).ok());
        *self.session.lock().await = session.filter(|session| session.token_hash == self.token_hash());
    }

    pub(super) async fn stay_on_gateway(&self, connection: &Connection) -> Result<(), Fault> {
        let mut session = self.session.lock().await;
        let (mut socket, beat) = match self.greet(session.as_ref()).await {
            // If the session's own address fails where the usual one works, that session is over.
            Err(_) if session.is_some() => self.greet(None).await.inspect(|_| *session = None)?,
            greeted => greeted?,
        };
        let mut beats = interval_at(Instant::now() + beat.mul_f64(rand::random()), beat);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut stored, mut is_answered) = (session.clone(), true);
        loop {
            let heartbeat = json!({ "op": HEARTBEAT, "d": session.as_ref().map(|session| session.sequence) });
            let frame = tokio::select! {
                // What has arrived comes first, since the answer to the last beat may be among it.
                biased;
                frame = socket.next() => frame?,
                _ = beats.tick() => {
                    if !std::mem::take(&mut is_answered) {
                        return Err(Fault::Passing("Discord has gone silent.".into()));
                    }
                    socket.send(heartbeat).await?;
                    remember(connection, &session, &mut stored).await?;
                    continue;
                }
            };
            let frame = match frame {
                Frame::Json(frame) => frame,
                Frame::Other => continue,
                Frame::Closed { code } => return closed(code, &mut session),
            };
            match frame["op"].as_u64() {
                Some(DISPATCH) => {
                    self.dispatch(connection, &frame, &mut session).await?;
                    if frame["t"] == "READY" {
                        remember(connection, &session, &mut stored).await?;
                    }
                }
                Some(HEARTBEAT) => socket.send(heartbeat).await?,
                Some(HEARTBEAT_ACK) => is_answered = true,
                Some(RECONNECT) => return Ok(()),
                Some(INVALID_SESSION) => {
                    session.take_if(|_| frame["d"] != true);
                    sleep(Duration::from_secs(1)).await;
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    /// Resumes the session, or begins one. Also gives the time between heartbeats.
    async fn greet(&self, session: Option<&Session>) -> Result<(Socket<'_>, Duration), Fault> {
        let (http, token) = (&self.api.http, self.api.token.expose_secret());
        let (url, greeting) = match session {
            Some(Session { id, url, sequence, .. }) => {
                (url.clone(), json!({ "op": RESUME, "d": { "token": token, "session_id": id, "seq": sequence } }))
            }
            None => {
                let properties = json!({ "os": std::env::consts::OS, "browser": "muster", "device": "muster" });
                let identity = json!({ "token": token, "intents": INTENTS, "properties": properties });
                (self.address().await?, json!({ "op": IDENTIFY, "d": identity }))
            }
        };
        let mut url = Url::parse(&url).map_err(|error| http.unreachable(&error))?;
        url.set_query(Some("v=10&encoding=json"));
        let mut socket = Socket::open(http, url).await?;
        let hello = timeout(ANSWER_LIMIT, socket.next()).await.map_err(|silence| http.unreachable(&silence))??;
        let beat = if let Frame::Json(hello) = hello { hello["d"]["heartbeat_interval"].as_u64() } else { None };
        let beat =
            beat.filter(|&millis| millis > 0).ok_or_else(|| Fault::Passing("Discord did not say hello.".into()))?;
        socket.send(greeting).await.map(|()| (socket, Duration::from_millis(beat)))
    }

    async fn address(&self) -> Result<String, Fault> {
        let gateway = self.api.get(&["gateway", "bot"]).await?;
        let limit = &gateway["session_start_limit"];
        if limit["remaining"].as_u64().is_some_and(|remaining| remaining <= SPARE_IDENTIFIES) {
            return Err(Fault::limited(limit["reset_after"].as_f64().map(|millis| millis / 1000.0), true));
        }
        text(&gateway["url"])
    }

    /// The sequence moves on only once the event is stored. If that fails, resuming brings it again.
    async fn dispatch(
        &self,
        connection: &Connection,
        frame: &Value,
        session: &mut Option<Session>,
    ) -> Result<(), Fault> {
        let data = &frame["d"];
        match (frame["t"].as_str().unwrap_or_default(), &*session) {
            ("READY", _) => {
                let (id, url) = (text(&data["session_id"])?, text(&data["resume_gateway_url"])?);
                *session = Some(Session {
                    id,
                    url,
                    sequence: 0,
                    bot: text(&data["user"]["id"])?,
                    token_hash: self.token_hash(),
                });
                connection.status.works(Direction::Receiving);
            }
            ("RESUMED", _) => connection.status.works(Direction::Receiving),
            ("MESSAGE_CREATE", Some(Session { bot, .. })) => self.take_message(connection, data, bot).await?,
            ("INTERACTION_CREATE", _) => self.take_dispatched(connection, data).await?,
            _ => {}
        }
        if let Some((session, sequence)) = session.as_mut().zip(frame["s"].as_u64()) {
            session.sequence = sequence;
        }
        Ok(())
    }

    fn token_hash(&self) -> String {
        hex::encode(Sha256::digest(self.api.token.expose_secret()))
    }
}

/// What came after the stored sequence comes again after a restart, and is recognised.
async fn remember(
    connection: &Connection,
    session: &Option<Session>,
    stored: &mut Option<Session>,
) -> Result<(), Fault> {
    if session != stored {
        let place = json!(session).to_string();
        connection.store.write(async move |tx| bookmarks::set(&tx, Platform::Discord, place).await).await?;
        stored.clone_from(session);
    }
    Ok(())
}

fn closed(code: u16, session: &mut Option<Session>) -> Result<(), Fault> {
    match code {
        4004 => Err(Fault::Settings(WRONG_TOKEN.into())),
        4010..=4014 => Err(Fault::Settings(format!("Discord refuses this bot a connection, with code {code}."))),
        _ => {
            session.take_if(|_| matches!(code, 4003 | 4007 | 4009));
            Err(Fault::Passing(format!("Discord closed the connection, with code {code}.")))
        }
    }
}
