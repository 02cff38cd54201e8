//! What the rest of the process hears once a write is committed. This is why nothing polls.

use tokio::sync::{Notify, broadcast};

use crate::events::{Event, Progress};

/// How far a listener may fall behind before it has to read from the database.
const BACKLOG: usize = 256;

pub(crate) enum Signal {
    JobDue,
    JobCancelled,
    Event(Event),
    Progress(Progress),
}

pub(crate) struct Signals {
    pub job_due: Notify,
    pub job_cancelled: Notify,
    pub events: broadcast::Sender<Event>,
    pub progress: broadcast::Sender<Progress>,
}

impl Signals {
    pub(super) fn new() -> Self {
        Self {
            job_due: Notify::new(),
            job_cancelled: Notify::new(),
            events: broadcast::Sender::new(BACKLOG),
            progress: broadcast::Sender::new(BACKLOG),
        }
    }

    pub(super) fn send(&self, signal: Signal) {
        // A broadcast fails only when nobody listens.
        match signal {
            Signal::JobDue => self.job_due.notify_one(),
            Signal::JobCancelled => self.job_cancelled.notify_one(),
            Signal::Event(event) => drop(self.events.send(event)),
            Signal::Progress(progress) => drop(self.progress.send(progress)),
        }
    }
}
