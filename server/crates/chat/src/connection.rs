use std::sync::Arc;

use muster_domain::chats::{self, Incoming, Origin, accounts, groups};
use muster_domain::{Result, Store};

use crate::backoff::{Backoff, persist};
use crate::fault::Fault;
use crate::messenger::Messenger;
use crate::pauses::Pauses;
use crate::repeats::Repeats;
use crate::status::{Direction, Status};
use crate::typing::Typing;

/// A platform that is set up, joined to the rest of Muster.
#[derive(Clone)]
pub(crate) struct Connection {
    pub store: Store,
    pub messenger: Arc<dyn Messenger>,
    pub status: Arc<Status>,
    pub pauses: Arc<Pauses>,
    typing: Arc<Typing>,
    /// The senders and the groups whose names have been asked for lately.
    named: Arc<Repeats<String>>,
}

impl Connection {
    pub(crate) fn new(store: Store, messenger: Arc<dyn Messenger>, status: Arc<Status>, pauses: Arc<Pauses>) -> Self {
        Self { store, messenger, status, pauses, typing: Arc::default(), named: Arc::default() }
    }

    pub(crate) async fn listen(self) {
        let greet = async {
            let introduced = persist(&self.status, Direction::Greeting, || self.messenger.introduce());
            let Some(name) = introduced.await else { return };
            self.status.name_bot(&name);
            self.register_commands().await;
        };
        tokio::join!(self.messenger.listen(&self), greet);
    }

    /// Stores a verified message, whose id is `message`, and acts on it. Acknowledge it if this succeeds, and only then.
    pub(crate) async fn receive(&self, incoming: Incoming, message: &str) -> Result<()> {
        if incoming.is_chatter() {
            return Ok(());
        }
        let origin = incoming.origin.clone();
        let lacks_sender = incoming.sender_name.is_none();
        let lacks_group = incoming.group.as_ref().is_some_and(|group| group.name.is_none());
        self.store.write(async move |tx| chats::receive(&tx, incoming).await).await?;
        let [sender, group] = [(lacks_sender, &origin.sender), (lacks_group, &origin.chat)]
            .map(|(lacks, id)| lacks && self.named.is_first(id.clone()));
        if sender || group {
            tokio::spawn(self.clone().look_up_names(origin.clone(), sender, group));
        }
        self.typing.show_while_thinking(self, origin, message);
        Ok(())
    }

    /// The commands can be typed without a menu, so the platform is not down while this fails.
    async fn register_commands(&self) {
        let mut backoff = Backoff::default();
        while let Err(fault) = self.messenger.register_commands().await {
            self.status.note_error(format!("Its commands could not be registered. {fault}"));
            if !matches!(fault, Fault::Passing(_) | Fault::Limited { .. }) {
                return;
            }
            backoff.wait(fault.retry_after()).await;
        }
    }

    /// After the acknowledgement, which has a deadline. Until then, and if this fails, the id stands for the name.
    async fn look_up_names(self, of: Origin, sender: bool, group: bool) {
        let sender = if sender { self.messenger.name_of_sender(&of).await.ok().flatten() } else { None };
        let group = if group { self.messenger.name_of_group(&of).await.ok().flatten() } else { None };
        if sender.is_none() && group.is_none() {
            return;
        }
        let store = self.store.write(async move |tx| {
            if let Some(name) = sender {
                accounts::rename(&tx, &of, &name).await?;
            }
            if let Some(name) = group {
                groups::rename(&tx, of.platform, &of.chat, &name).await?;
            }
            Ok(())
        });
        if let Err(error) = store.await {
            tracing::warn!(%error, "a name could not be stored");
        }
    }
}
