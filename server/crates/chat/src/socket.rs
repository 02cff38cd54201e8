//! A WebSocket that carries JSON, opened with the same client, and so the same proxy and certificates, as all else.

use futures::{SinkExt, StreamExt};
use reqwest_websocket::{Message, Upgrade, WebSocket};
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use crate::fault::Fault;
use crate::http::{ANSWER_LIMIT, Http};

pub(crate) struct Socket<'a> {
    http: &'a Http,
    stream: WebSocket,
}

pub(crate) enum Frame {
    Json(Value),
    /// Only a sign of life, such as a ping.
    Other,
    Closed {
        code: u16,
    },
}

impl<'a> Socket<'a> {
    pub(crate) async fn open(http: &'a Http, url: Url) -> Result<Self, Fault> {
        let request = http.client(&url).await?.get(url).upgrade();
        let opening = timeout(ANSWER_LIMIT, async { request.send().await?.into_websocket().await });
        let stream = opening.await.map_err(|silence| http.unreachable(&silence))?;
        Ok(Self { http, stream: stream.map_err(|error| lost(http, error))? })
    }

    /// Nothing is lost if this is cancelled.
    pub(crate) async fn next(&mut self) -> Result<Frame, Fault> {
        let message = self.stream.next().await.ok_or_else(|| Fault::Passing(format!("{} hung up.", self.http.name)))?;
        Ok(match message.map_err(|error| lost(self.http, error))? {
            Message::Text(text) => serde_json::from_str(&text).map_or(Frame::Other, Frame::Json),
            Message::Close { code, .. } => Frame::Closed { code: code.into() },
            _ => Frame::Other,
        })
    }

    pub(crate) async fn send(&mut self, json: Value) -> Result<(), Fault> {
        let sending = timeout(ANSWER_LIMIT, self.stream.send(json.to_string().into()));
        sending.await.map_err(|silence| self.http.unreachable(&silence))?.map_err(|error| lost(self.http, error))
    }
}

fn lost(http: &Http, error: reqwest_websocket::Error) -> Fault {
    match error {
        reqwest_websocket::Error::Reqwest(error) => http.lost(error),
        other => http.unreachable(&other),
    }
}
