//! The one `graphql-transport-ws` socket that brings word of changes.

use std::{pin::pin, time::Duration};

use futures::{
    SinkExt, StreamExt,
    channel::mpsc::{self, UnboundedReceiver},
    future::{Either, select},
};
use gloo_net::websocket::{Message, futures::WebSocket};
use leptos::{prelude::*, task::spawn_local};
use muster_app::{Change, Live, Writing, sleep, subscriptions};
use serde_json::{Value, json};

use crate::http;

/// After this much silence the server is pinged.
const QUIET: Duration = Duration::from_secs(15);
/// A server that owes an answer for this long counts as gone.
const PATIENCE: Duration = Duration::from_secs(8);
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(8);
/// Begins the id of a subscription to what an agent writes.
const WRITING: &str = "writing-";

pub(crate) fn connect_when_wanted(live: Live) {
    let (turn, turns) = mpsc::unbounded();
    Effect::new(move || {
        live.watched.track();
        _ = turn.unbounded_send(());
    });
    let mut turns = Some(turns);
    Effect::new(move || {
        if let Some(turns) = turns.take_if(|_| live.wanted.get()) {
            spawn_local(stay_connected(live, turns));
        }
    });
}

/// `turns` says when the reader has turned to another task.
async fn stay_connected(live: Live, mut turns: UnboundedReceiver<()>) {
    let mut pause = FIRST_RETRY;
    loop {
        if let Some(mut socket) = connect().await {
            live.offline.set(false);
            // Covers all that happened since the page was rendered, or while it was offline.
            live.announce(&Change::Anything);
            relay(&mut socket, live, &mut turns).await;
            live.writing.set(None);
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

/// Ends when the connection is lost.
async fn relay(socket: &mut WebSocket, live: Live, turns: &mut UnboundedReceiver<()>) -> Option<()> {
    // Each has an id of its own, so that what is still on its way from the last task is not taken for the next one's.
    for watch in 0.. {
        let id = format!("{WRITING}{watch}");
        while turns.try_recv().is_ok() {}
        live.writing.set(None);
        let watched = live.watched.get_untracked();
        if let Some(task) = watched.clone() {
            send(socket, json!({ "type": "subscribe", "id": id, "payload": Writing::subscription(task) })).await?;
        }
        while let Either::Right(message) = next(socket, turns).await? {
            let data = &message["payload"]["data"];
            match message["type"].as_str()? {
                "ping" => send(socket, json!({ "type": "pong" })).await?,
                _ if message["id"] == id => live.writing.set(Writing::from_data(data)),
                "next" if !is_of_writing(&message) => live.announce(&Change::from_data(data)),
                _ => {}
            }
        }
        if watched.is_some() {
            send(socket, json!({ "type": "complete", "id": id })).await?;
        }
    }
    None
}

/// A turn or a message, whichever comes first.
async fn next(socket: &mut WebSocket, turns: &mut UnboundedReceiver<()>) -> Option<Either<(), Value>> {
    for limit in [QUIET, PATIENCE] {
        let heard = within(limit, async {
            match select(turns.next(), pin!(receive(socket))).await {
                Either::Left((turn, _)) => turn.map(Either::Left),
                Either::Right((message, _)) => message.map(Either::Right),
            }
        });
        match heard.await {
            Some(heard) => return heard,
            None => send(socket, json!({ "type": "ping" })).await?,
        }
    }
    None
}

async fn send(socket: &mut WebSocket, message: Value) -> Option<()> {
    socket.send(Message::Text(message.to_string())).await.ok()
}

/// A subscription to changes that has ended is as bad as a closed socket.
async fn receive(socket: &mut WebSocket) -> Option<Value> {
    let Message::Text(text) = socket.next().await?.ok()? else { return None };
    serde_json::from_str::<Value>(&text)
        .ok()
        .filter(|message| is_of_writing(message) || (message["type"] != "error" && message["type"] != "complete"))
}

fn is_of_writing(message: &Value) -> bool {
    message["id"].as_str().is_some_and(|id| id.starts_with(WRITING))
}

async fn within<T>(limit: Duration, future: impl Future<Output = T>) -> Option<T> {
    match select(pin!(future), pin!(sleep(limit))).await {
        Either::Left((output, _)) => Some(output),
        Either::Right(_) => None,
    }
}
