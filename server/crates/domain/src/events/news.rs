//! For work that goes on in a process of its own, and so has no next step before which to look at the records.

use tokio::sync::broadcast::Receiver;

use super::Event;
use crate::{Store, TaskId};

/// Of what is not the task's own, these may stop it.
const TOPICS: [&str; 4] = ["agents", "cap", "program", "workspace"];

/// Word of whatever may bear on one task, from now on.
pub struct News {
    task: TaskId,
    events: Receiver<Event>,
}

impl News {
    pub fn about(store: &Store, task: TaskId) -> Self {
        Self { task, events: store.signals().events.subscribe() }
    }

    /// Ends when the records are worth reading again. That includes when some events were missed.
    pub async fn next(&mut self) {
        while let Ok(event) = self.events.recv().await {
            if event.task_id.map_or(TOPICS.contains(&event.topic.as_str()), |task| task == self.task) {
                return;
            }
        }
    }
}
