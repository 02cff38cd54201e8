//! Long polling. A poll's offset confirms the updates before it for good, so it moves only once they are stored.

use std::time::Duration;

use serde_json::json;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep_until};

use super::{Telegram, update};
use crate::backoff::Backoff;
use crate::connection::Connection;
use crate::fault::Fault;
use crate::status::Direction;

/// The longest that Telegram holds a poll open.
const PATIENCE_SECONDS: u64 = 50;
/// A poll that brings nothing new takes at least this long, even if the server answers at once.
const SHORTEST_IDLE_POLL: Duration = Duration::from_millis(500);
/// Telegram keeps no update for longer. An older offset could only do harm, as ids start anew after a quiet week.
const OFFSET_LIFETIME: Duration = Duration::from_secs(24 * 3600);

const RIVAL: &str = "Another program is receiving this bot's messages. Stop it, or give each Muster a bot of its own.";

impl Telegram {
    pub(super) async fn poll(&self, connection: &Connection) {
        let (mut offset, mut moved) = (None, Instant::now());
        let (mut backoff, mut patience) = (Backoff::default(), PATIENCE_SECONDS);
        loop {
            let began = Instant::now();
            offset = offset.filter(|_| moved.elapsed() < OFFSET_LIFETIME);
            match self.poll_once(connection, offset, patience).await {
                Ok(next) => {
                    connection.status.works(Direction::Receiving);
                    (backoff, patience) = (Backoff::default(), PATIENCE_SECONDS);
                    if next.is_some() && next != offset {
                        (offset, moved) = (next, Instant::now());
                    } else {
                        sleep_until(began + SHORTEST_IDLE_POLL).await;
                    }
                }
                Err(error) => {
                    connection.status.fails(Direction::Receiving, error.to_string());
                    // A quick poll shows a recovery at once. But it would succeed between two polls of a rival.
                    patience = if error.to_string() == RIVAL { PATIENCE_SECONDS } else { 0 };
                    backoff.wait(error.retry_after()).await;
                }
            }
        }
    }

    /// Stores a batch in order, and returns the offset that confirms it.
    async fn poll_once(
        &self,
        connection: &Connection,
        offset: Option<i64>,
        patience: u64,
    ) -> Result<Option<i64>, Fault> {
        let parameters =
            json!({ "offset": offset.unwrap_or_default(), "timeout": patience, "allowed_updates": update::KINDS });
        let batch: Vec<Box<RawValue>> = match self.api.ask("getUpdates", parameters).await {
            Err(Fault::Refused(conflict)) if conflict.contains("webhook") => {
                self.api.tell("deleteWebhook", json!({})).await?;
                tracing::info!("the bot's webhook was deleted, since TELEGRAM_WEBHOOK_SECRET is not set");
                Vec::new()
            }
            Err(Fault::Refused(conflict)) if conflict.contains("Conflict") => return Err(Fault::Passing(RIVAL.into())),
            answer => answer?,
        };
        for update in &batch {
            self.take_in(connection, update).await?;
        }
        Ok(batch.iter().rev().find_map(|update| update::id(update)).map(|last| last.saturating_add(1)))
    }
}
