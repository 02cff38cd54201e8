use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use super::Client;
use super::client::only_field;
use crate::within;

/// One subscription on a `graphql-transport-ws` connection of its own.
pub struct Subscription {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    query: String,
}

impl Subscription {
    /// The next value of the subscription's one field. Panics on an error, and if the subscription ends.
    pub async fn next(&mut self) -> Value {
        self.until("anything", |_| true).await
    }

    /// Skips values until one matches.
    pub async fn until(&mut self, what: &str, matches: impl Fn(&Value) -> bool) -> Value {
        let what = format!("{what} from {}", self.query);
        let search = async {
            loop {
                let mut message = self.receive().await.unwrap_or_else(|| panic!("the socket closed before {what}"));
                assert!(message["type"] == "next", "expected {what}, but got {message:#}");
                let value = only_field(&self.query, message["payload"].take());
                if matches(&value) {
                    return value;
                }
            }
        };
        within(&what, search).await
    }

    /// Waits for the server to end the subscription or close the socket, and returns the messages up to then.
    pub async fn ended(mut self) -> Vec<Value> {
        let mut messages = Vec::new();
        while let Some(message) = within("the subscription to end", self.receive()).await {
            let last = message["type"] != "next";
            messages.push(message);
            if last {
                break;
            }
        }
        messages
    }

    pub(super) async fn open(client: &Client, query: &str, variables: Value) -> Self {
        let uri = format!("{}/graphql", client.url().replacen("http", "ws", 1)).parse().expect("a valid URL");
        let mut request = ClientRequestBuilder::new(uri).with_sub_protocol("graphql-transport-ws");
        if let Some(token) = client.token() {
            request = request.with_header("Authorization", format!("Bearer {token}"));
        }
        let connected = within("a WebSocket", connect_async_with_config(request, None, true)).await;
        let (socket, _) = connected.unwrap_or_else(|error| panic!("{query}\nwas refused a WebSocket: {error}"));

        let mut subscription = Self { socket, query: query.into() };
        subscription.send(json!({ "type": "connection_init" })).await;
        let greeting = within("connection_ack", subscription.receive()).await.unwrap_or_default();
        assert!(greeting["type"] == "connection_ack", "expected connection_ack, but got {greeting}");
        let payload = json!({ "query": query, "variables": variables });
        subscription.send(json!({ "type": "subscribe", "id": "1", "payload": payload })).await;
        subscription
    }

    async fn send(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).await.expect("an open WebSocket");
    }

    /// The next message that is not a keep-alive, or nothing once the socket has closed.
    async fn receive(&mut self) -> Option<Value> {
        loop {
            let Message::Text(text) = self.socket.next().await?.ok()? else { continue };
            let message: Value = serde_json::from_str(&text).expect("the server to send JSON");
            match message["type"].as_str() {
                Some("ping") => self.send(json!({ "type": "pong" })).await,
                Some("pong") => {}
                _ => return Some(message),
            }
        }
    }
}
