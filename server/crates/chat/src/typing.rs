//! Showing a person that their answer is being worked on. It is a courtesy, so no failure is reported.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use muster_domain::chats::{self, Origin};
use tokio::time::{Instant, sleep};

use crate::connection::Connection;

/// An answer that comes sooner than this needs no announcement.
const DELAY: Duration = Duration::from_millis(300);
/// How often it looks whether the answer has come.
const GLANCE: Duration = Duration::from_secs(1);

/// The conversations that are being watched, each with the id of its newest message.
#[derive(Default)]
pub(crate) struct Typing(Mutex<HashMap<Origin, String>>);

impl Typing {
    pub(crate) fn show_while_thinking(self: &Arc<Self>, connection: &Connection, origin: Origin, message: &str) {
        if self.watched().insert(origin.clone(), message.into()).is_none() {
            tokio::spawn(self.clone().watch(connection.clone(), origin));
        }
    }

    async fn watch(self: Arc<Self>, connection: Connection, origin: Origin) {
        let (messenger, mut shown) = (&connection.messenger, None);
        sleep(DELAY).await;
        while let Ok(true) = chats::is_thinking_at(connection.store.db(), &origin).await {
            let fades = shown.as_ref().is_none_or(|(_, until)| *until <= Instant::now() + GLANCE);
            if fades && connection.pauses.left(&origin.chat).is_none() {
                let message = self.watched().get(&origin).cloned().unwrap_or_default();
                let Ok(lasts) = messenger.show_typing(&origin, &message).await else { break };
                shown = Some((message, Instant::now() + lasts));
            }
            sleep(GLANCE).await;
        }
        self.watched().remove(&origin);
        if let Some((message, _)) = shown {
            drop(messenger.hide_typing(&origin, &message).await);
        }
    }

    fn watched(&self) -> MutexGuard<'_, HashMap<Origin, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
