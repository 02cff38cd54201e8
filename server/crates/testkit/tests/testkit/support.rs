use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use futures::{SinkExt, StreamExt};
use muster_testkit::{Chat, File, Loopback, within};
use reqwest::RequestBuilder;
use reqwest::multipart::Part;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

pub(crate) fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build().expect("an HTTP client")
}

/// Null if the answer is not JSON.
pub(crate) async fn answer(request: RequestBuilder) -> Value {
    request.send().await.unwrap().json().await.unwrap_or_default()
}

pub(crate) async fn bytes(request: RequestBuilder) -> Vec<u8> {
    request.send().await.unwrap().bytes().await.unwrap().into()
}

pub(crate) fn part(file: &File) -> Part {
    Part::bytes(file.bytes.to_vec()).file_name(file.name.clone()).mime_str(&file.mime).unwrap()
}

/// A bot that only takes webhooks.
pub(crate) struct Hook {
    _server: Loopback,
    posts: Arc<Mutex<Vec<Value>>>,
}

impl Hook {
    /// It answers with these statuses, and then always with the last.
    pub(crate) async fn on(chat: &Chat, statuses: &'static [u16]) -> Self {
        let posts = Arc::new(Mutex::new(Vec::new()));
        let seen = posts.clone();
        let receive = move |headers: HeaderMap, body: String| {
            let mut seen = seen.lock().unwrap();
            let status = statuses[seen.len().min(statuses.len() - 1)];
            let headers =
                Value::from_iter(headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap())));
            seen.push(json!({ "headers": headers, "body": body }));
            std::future::ready(StatusCode::from_u16(status).unwrap())
        };
        let server = Loopback::serve(Router::new().fallback(receive)).await;
        chat.install(server.url());
        Self { _server: server, posts }
    }

    /// The `headers` and the `body` of each.
    pub(crate) fn posts(&self) -> Vec<Value> {
        self.posts.lock().unwrap().clone()
    }

    pub(crate) fn events(&self) -> Vec<Value> {
        self.posts().iter().map(|post| serde_json::from_str(post["body"].as_str().unwrap()).unwrap()).collect()
    }
}

pub(crate) struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    pub(crate) async fn open(url: &str) -> Option<Self> {
        tokio_tungstenite::connect_async(url).await.ok().map(|(socket, _)| Self(socket))
    }

    pub(crate) async fn send(&mut self, frame: Value) {
        self.0.send(Message::text(frame.to_string())).await.unwrap();
    }

    /// The next frame. Once the socket has ended, its close code or null.
    pub(crate) async fn next(&mut self) -> Value {
        loop {
            match within("a frame", self.0.next()).await {
                Some(Ok(Message::Text(text))) => return serde_json::from_str(&text).unwrap(),
                Some(Ok(Message::Close(Some(close)))) => return u16::from(close.code).into(),
                Some(Ok(_)) => {}
                _ => return Value::Null,
            }
        }
    }
}
