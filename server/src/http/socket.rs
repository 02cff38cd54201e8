//! GraphQL over a WebSocket, with the `graphql-transport-ws` protocol.
//!
//! The caller's credential is checked again before each operation and each message, which needs no timer.

use std::future::ready;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_graphql::http::{WebSocketProtocols, WsMessage};
use async_graphql::{Data, Executor, Request, Response};
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use futures::stream::{self, BoxStream};
use futures::{SinkExt, StreamExt};
use muster_domain::{Actor, Error, Result};
use muster_graphql::refusal;
use serde_json::Value;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::timeout;

use super::Site;
use super::credential::Credential;
use super::graphql::Refusal;
use super::nulls::Nulls;

const PROTOCOL: WebSocketProtocols = WebSocketProtocols::GraphQLWS;
/// Close codes that the protocol defines.
const BAD_MESSAGE: u16 = 4400;
const NOT_GREETED: u16 = 4401;
const FORBIDDEN: u16 = 4403;
const TOO_LATE: u16 = 4408;
/// How long a socket may stay open without saying `connection_init`.
const GREETING_PATIENCE: Duration = Duration::from_secs(10);
/// Of a message. The longest description fits, however it is escaped.
const MAX_BYTES: usize = 4 * 1024 * 1024;
/// At once, on one socket.
const MAX_OPERATIONS: usize = 100;
/// Clients say little, and the default would hold 128 KiB for each of them.
const READ_BUFFER_BYTES: usize = 4096;

/// A socket without a token in its headers is let in, since its `connection_init` may still bring one.
pub(super) async fn accept(
    site: Arc<Site>,
    from_headers: Credential,
    upgrade: WebSocketUpgrade,
) -> Result<axum::response::Response, Refusal> {
    if matches!(from_headers, Credential::Token(_)) {
        from_headers.actor(&site.store).await?;
    }
    let upgrade = upgrade.protocols([PROTOCOL.sec_websocket_protocol()]);
    if upgrade.selected_protocol().is_none() {
        return Err(Error::invalid("", "Ask for the WebSocket subprotocol graphql-transport-ws.").into());
    }
    let room = Semaphore::new(MAX_OPERATIONS);
    let caller = Caller(Arc::new(Connection { site, from_headers, from_greeting: OnceLock::new(), room }));
    let upgrade = upgrade.max_message_size(MAX_BYTES).max_frame_size(MAX_BYTES).read_buffer_size(READ_BUFFER_BYTES);
    Ok(upgrade.on_upgrade(|socket| converse(socket, caller)))
}

async fn converse(socket: WebSocket, caller: Caller) {
    let (mut outgoing, incoming) = socket.split();
    let incoming = incoming.take_while(|message| ready(message.is_ok())).filter_map(|message| {
        ready(message.ok().filter(|message| matches!(message, Message::Text(_) | Message::Binary(_))))
    });
    let greeted = caller.clone();
    let mut replies = async_graphql::http::WebSocket::new(caller.clone(), incoming.map(Message::into_data), PROTOCOL)
        .on_connection_init(move |payload| {
            greeted.0.from_greeting.get_or_init(|| token_in(&payload));
            ready(Ok(Data::default()))
        });
    let mut reply = timeout(GREETING_PATIENCE, replies.next())
        .await
        .unwrap_or_else(|_| Some(WsMessage::Close(TOO_LATE, "Connection initialisation timeout".into())));
    let (code, reason) = loop {
        match reply {
            Some(WsMessage::Text(text)) => match caller.actor().await {
                Ok(_) if outgoing.send(Message::text(text)).await.is_ok() => reply = replies.next().await,
                Ok(_) => return,
                Err(refused @ Error::Unauthenticated) => break (FORBIDDEN, refused.to_string()),
                Err(error) => {
                    tracing::error!(%error, "a socket's credential could not be checked");
                    break (close_code::ERROR, String::new());
                }
            },
            // For these two, async-graphql has codes of its own choosing.
            Some(WsMessage::Close(close_code::PROTOCOL, reason)) => break (BAD_MESSAGE, reason),
            Some(WsMessage::Close(close_code::ERROR, reason)) => break (NOT_GREETED, reason),
            Some(WsMessage::Close(code, reason)) => break (code, reason),
            None => break (close_code::NORMAL, String::new()),
        }
    };
    // A close frame has room for 123 bytes of reason.
    let reason = reason[..reason.floor_char_boundary(123)].into();
    drop(outgoing.send(Message::Close(Some(CloseFrame { code, reason }))).await);
}

fn token_in(payload: &Value) -> Option<Credential> {
    let given = ["Authorization", "authorization", "token"].iter().find_map(|name| payload[name].as_str())?;
    Some(Credential::bearer(given).unwrap_or_else(|| Credential::Token(given.into())))
}

#[derive(Clone)]
struct Caller(Arc<Connection>);

struct Connection {
    site: Arc<Site>,
    from_headers: Credential,
    from_greeting: OnceLock<Option<Credential>>,
    room: Semaphore,
}

impl Caller {
    async fn actor(&self) -> Result<Actor> {
        let Connection { site, from_headers, from_greeting, .. } = &*self.0;
        from_greeting.get().and_then(Option::as_ref).unwrap_or(from_headers).actor(&site.store).await
    }

    async fn operate(self, request: Request, responses: &mpsc::Sender<Response>) -> Result<()> {
        let _place = self.0.room.try_acquire().map_err(|_| Error::Limit {
            field: "",
            message: format!("A socket may run {MAX_OPERATIONS} operations at once."),
        })?;
        let nulls = Nulls::of(&request);
        let mut results = self.0.site.api.stream(request.data(self.actor().await?));
        while let Some(response) = results.next().await
            && responses.send(nulls.fill(response)).await.is_ok()
        {}
        Ok(())
    }
}

impl Executor for Caller {
    async fn execute(&self, request: Request) -> Response {
        self.execute_stream(request, None).next().await.unwrap_or_default()
    }

    /// Each operation is a task of its own. Otherwise one that is halfway through a query would hold a database
    /// connection for as long as the socket waits for a slow reader.
    fn execute_stream(&self, request: Request, _: Option<Arc<Data>>) -> BoxStream<'static, Response> {
        let (responses, mut receiver) = mpsc::channel(1);
        let caller = self.clone();
        tokio::spawn(async move {
            tokio::select! {
                outcome = caller.operate(request, &responses) => if let Err(error) = outcome {
                    drop(responses.send(refusal(error)).await);
                },
                () = responses.closed() => {}
            }
        });
        stream::poll_fn(move |context| receiver.poll_recv(context)).boxed()
    }
}
