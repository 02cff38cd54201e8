//! Shows people what an agent writes, while it writes.

use std::pin::pin;
use std::time::Duration;

use muster_domain::events::{self, Writing};
use muster_domain::{Store, TaskId};
use tokio::sync::watch;
use tokio::time::sleep;

const PAUSE: Duration = Duration::from_millis(100);

/// Lasts for one call to a model. However that ends, viewers are told that it has.
pub(super) struct LiveText<'a> {
    store: &'a Store,
    task: TaskId,
    agent: &'a str,
    text: watch::Sender<String>,
}

impl<'a> LiveText<'a> {
    pub(super) fn new(store: &'a Store, task: TaskId, agent: &'a str) -> Self {
        Self { store, task, agent, text: watch::Sender::default() }
    }

    pub(super) fn text(&self) -> &watch::Sender<String> {
        &self.text
    }

    pub(super) async fn during<T>(&self, call: impl Future<Output = T>) -> T {
        let (mut call, mut changes) = (pin!(call), self.text.subscribe());
        loop {
            let changed = async {
                // It fails only without a sender, and this holds the sender.
                _ = changes.changed().await;
                sleep(PAUSE).await;
            };
            tokio::select! {
                biased;
                outcome = &mut call => return outcome,
                () = changed => self.tell(&changes.borrow_and_update()),
            }
        }
    }

    fn tell(&self, text: &str) {
        events::tell_writing(self.store, Writing { task: self.task, agent: self.agent.into(), text: text.into() });
    }
}

impl Drop for LiveText<'_> {
    fn drop(&mut self) {
        if !self.text.borrow().is_empty() {
            self.tell("");
        }
    }
}
