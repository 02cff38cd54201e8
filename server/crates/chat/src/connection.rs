use std::sync::Arc;
use std::time::Duration;

use muster_domain::chats::{self, Incoming, Origin};
use muster_domain::{Result, Store};

use crate::messenger::Messenger;
use crate::status::Status;

/// An answer that comes sooner than this needs no announcement.
const TYPING_DELAY: Duration = Duration::from_millis(300);

/// A configured platform, joined to the rest of Muster.
#[derive(Clone)]
pub(crate) struct Connection {
    pub store: Store,
    pub messenger: Arc<dyn Messenger>,
    pub status: Arc<Status>,
}

impl Connection {
    /// Stores a verified message and acts on it. Acknowledge it if this succeeds, and only then.
    pub(crate) async fn receive(&self, incoming: Incoming) -> Result<()> {
        // PostgreSQL refuses NUL, and a message that can never be stored would hold up all behind it.
        let [text, sender_name] = [&incoming.text, &incoming.sender_name].map(|text| text.replace('\0', "\u{fffd}"));
        let (origin, incoming) = (incoming.origin.clone(), Incoming { text, sender_name, ..incoming });
        self.store.write(async move |tx| chats::receive(&tx, incoming).await).await?;
        tokio::spawn(self.clone().show_typing_if_slow(origin));
        Ok(())
    }

    async fn show_typing_if_slow(self, origin: Origin) {
        tokio::time::sleep(TYPING_DELAY).await;
        if let Ok(true) = chats::is_thinking_at(self.store.db(), &origin).await {
            self.messenger.show_typing(&origin);
        }
    }
}
