//! Socket Mode. Slack offers an envelope again unless it is acknowledged, so that waits until it is stored.

use std::time::Duration;

use secrecy::SecretString;
use serde_json::json;
use tokio::time::timeout;
use url::Url;

use super::Slack;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::http::text;
use crate::socket::{Frame, Socket};
use crate::status::Direction;

/// Slack pings several times within this.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);

impl Slack {
    pub(super) async fn stay_on_socket(&self, connection: &Connection, token: &SecretString) -> Result<(), Fault> {
        let mut socket = self.open_socket(token).await?;
        loop {
            let frame = timeout(SILENCE_LIMIT, socket.next()).await;
            let frame = match frame.map_err(|_| Fault::Passing("Slack has gone silent.".into()))?? {
                Frame::Json(frame) => frame,
                Frame::Other => continue,
                Frame::Closed { .. } => return Ok(()),
            };
            match (frame["type"].as_str(), frame.get("envelope_id")) {
                (Some("hello"), _) => connection.status.works(Direction::Receiving),
                (Some("disconnect"), _) if frame["reason"] == "link_disabled" => {
                    return Err(Fault::Settings("Socket Mode is switched off in the Slack app's settings.".into()));
                }
                // The old one is closed only once the new one is open.
                (Some("disconnect"), _) => socket = self.open_socket(token).await?,
                (_, Some(envelope)) => {
                    self.take_in(connection, &frame["payload"]).await?;
                    socket.send(json!({ "envelope_id": envelope })).await?;
                }
                _ => {}
            }
        }
    }

    async fn open_socket(&self, token: &SecretString) -> Result<Socket<'_>, Fault> {
        let url = Url::parse(&text(&self.api.open_connection(token).await?["url"])?);
        Socket::open(&self.api.http, url.map_err(|error| self.api.http.unreachable(&error))?).await
    }
}
