//! The one `graphql-transport-ws` socket that brings word of changes.

use std::{pin::pin, time::Duration};

use futures::{
    SinkExt, StreamExt,
    future::{Either, select},
};
use gloo_net::websocket::{Message, futures::WebSocket};
use leptos::{prelude::*, task::spawn_local};
use muster_app::{Change, Live, sleep, subscriptions};
use serde_json::{Value, json};

use crate::http;

/// After this much silence the server is pinged.
const QUIET: Duration = Duration::from_secs(15);
/// A server that owes an answer for this long counts as gone.
const PATIENCE: Duration = Duration::from_secs(8);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(8);

pub(crate) fn connect_when_wanted(live: Live) {
    Effect::new(move |started: Option<bool>| {
        let wanted = live.wanted.get();
        if wanted && started != Some(true) {
            spawn_local(stay_connected(live));
        }
        wanted
    });
}

async fn stay_connected(live: Live) {
    let mut pause = FIRST_RETRY;
    loop {
        if let Some(mut socket) = connect().await {
            live.offline.set(false);
            // Covers all that happened since the page was rendered, or while it was offline.
            live.announce(&Change::Anything);
            while let Some(change) = next_change(&mut socket).await {
                live.announce(&change);
            }
            pause = FIRST_RETRY;
        } else {
            // A browser does not say why a socket was refused. If the login has ended, this finds out.
            spawn_local(async { _ = http::execute(json!({ "query": "query { viewer { id } }" })).await });
            pause = LONGEST_RETRY.min(pause * 2);
        }
        live.offline.set(true);
        sleep(pause).await;
    }
}

async fn connect() -> Option<WebSocket> {
    let address = window().location().origin().ok()?.replacen("http", "ws", 1) + "/graphql";
    let mut socket = WebSocket::open_with_protocol(&address, "graphql-transport-ws").ok()?;
    within(PATIENCE, subscribe(&mut socket)).await??;
    Some(socket)
}

async fn subscribe(socket: &mut WebSocket) -> Option<()> {
    send(socket, json!({ "type": "connection_init" })).await?;
    receive(socket).await.filter(|message| message["type"] == "connection_ack")?;
    for (id, payload) in subscriptions().into_iter().enumerate() {
        send(socket, json!({ "type": "subscribe", "id": id.to_string(), "payload": payload })).await?;
    }
    // Subscriptions are not acknowledged, but the pong shows that the server has read them.
    send(socket, json!({ "type": "ping" })).await?;
    while receive(socket).await?["type"] != "pong" {}
    Some(())
}

/// `None` when the connection is lost.
async fn next_change(socket: &mut WebSocket) -> Option<Change> {
    loop {
        let message = match within(QUIET, receive(socket)).await {
            Some(message) => message?,
            None => {
                send(socket, json!({ "type": "ping" })).await?;
                within(PATIENCE, receive(socket)).await??
            }
        };
        match message["type"].as_str()? {
            "next" => return Some(Change::from_data(&message["payload"]["data"])),
            "ping" => send(socket, json!({ "type": "pong" })).await?,
            _ => {}
        }
    }
}

async fn send(socket: &mut WebSocket, message: Value) -> Option<()> {
    socket.send(Message::Text(message.to_string())).await.ok()
}

/// A subscription that has ended is as bad as a closed socket.
async fn receive(socket: &mut WebSocket) -> Option<Value> {
    let Message::Text(text) = socket.next().await?.ok()? else { return None };
    serde_json::from_str::<Value>(&text)
        .ok()
        .filter(|message| message["type"] != "error" && message["type"] != "complete")
}

async fn within<T>(limit: Duration, future: impl Future<Output = T>) -> Option<T> {
    match select(pin!(future), pin!(sleep(limit))).await {
        Either::Left((output, _)) => Some(output),
        Either::Right(_) => None,
    }
}
