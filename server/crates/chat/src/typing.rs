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

/// The conversations that are being watched. Each has the id of a message, if one has come since the last look.
#[derive(Default)]
pub(crate) struct Typing(Mutex<HashMap<Origin, Option<String>>>);

impl Typing {
    pub(crate) fn show_while_thinking(self: &Arc<Self>, connection: &Connection, origin: Origin, message: &str) {
        if self.watched().insert(origin.clone(), Some(message.into())).is_none() {
            tokio::spawn(self.clone().watch(connection.clone(), origin));
        }
    }

    async fn watch(self: Arc<Self>, connection: Connection, origin: Origin) {
        let messenger = &connection.messenger;
        loop {
            sleep(DELAY).await;
            let (message, mut shown_until) = (self.take_newest(&origin), None);
            while let Ok(true) = chats::is_thinking_at(connection.store.db(), &origin).await {
                let fades = shown_until.is_none_or(|until| until <= Instant::now() + GLANCE);
                if fades && connection.pauses.left(&origin.chat).is_none() {
                    let Ok(lasts) = messenger.show_typing(&origin, &message).await else { break };
                    shown_until = Some(Instant::now() + lasts);
                }
                sleep(GLANCE).await;
            }
            if shown_until.is_some() {
                drop(messenger.hide_typing(&origin, &message).await);
            }
            if self.leave_unless_written_to(&origin) {
                return;
            }
        }
    }

    fn take_newest(&self, origin: &Origin) -> String {
        self.watched().get_mut(origin).and_then(Option::take).unwrap_or_default()
    }

    fn leave_unless_written_to(&self, origin: &Origin) -> bool {
        let mut watched = self.watched();
        watched.get(origin).is_none_or(Option::is_none) && watched.remove(origin).is_some()
    }

    fn watched(&self) -> MutexGuard<'_, HashMap<Origin, Option<String>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
