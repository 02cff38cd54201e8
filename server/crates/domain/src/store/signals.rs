//! What the rest of the process hears once a write is committed. This is why nothing polls.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::{Notify, broadcast, watch};

use crate::WorkspaceId;
use crate::events::{Event, Progress, Writing};
use crate::messages::Party;

/// How far a listener may fall behind before it has to read from the database.
const BACKLOG: usize = 256;

pub(crate) enum Signal {
    JobDue,
    JobCancelled,
    /// Someone may see more or less than before. Send it before the event that says so.
    AccessChanged,
    Event(Event),
    Progress(Progress),
    Mail(Party),
    /// One that has no agent may have become ready.
    FreeTask(WorkspaceId),
}

pub(crate) struct Signals {
    pub job_due: Notify,
    pub job_cancelled: Notify,
    pub events: broadcast::Sender<Event>,
    pub progress: broadcast::Sender<Progress>,
    pub writing: broadcast::Sender<Writing>,
    pub free_tasks: broadcast::Sender<WorkspaceId>,
    access_changes: AtomicU64,
    /// One for each reader, so that a message wakes nobody else.
    mail: Mutex<HashMap<Party, watch::Sender<()>>>,
}

impl Signals {
    pub(super) fn new() -> Self {
        Self {
            job_due: Notify::new(),
            job_cancelled: Notify::new(),
            events: broadcast::Sender::new(BACKLOG),
            progress: broadcast::Sender::new(BACKLOG),
            writing: broadcast::Sender::new(BACKLOG),
            free_tasks: broadcast::Sender::new(BACKLOG),
            access_changes: AtomicU64::new(0),
            mail: Mutex::default(),
        }
    }

    /// While this stays the same, an actor that was read before still holds.
    pub fn access_changes(&self) -> u64 {
        self.access_changes.load(Ordering::SeqCst)
    }

    /// Changes with each message that the reader gets from now on.
    pub fn mail_for(&self, reader: Party) -> watch::Receiver<()> {
        self.mail().entry(reader).or_default().subscribe()
    }

    pub fn send(&self, signal: Signal) {
        // A broadcast fails only when nobody listens.
        match signal {
            Signal::JobDue => self.job_due.notify_one(),
            Signal::JobCancelled => self.job_cancelled.notify_one(),
            Signal::AccessChanged => drop(self.access_changes.fetch_add(1, Ordering::SeqCst)),
            Signal::Event(event) => drop(self.events.send(event)),
            Signal::Progress(progress) => drop(self.progress.send(progress)),
            Signal::FreeTask(workspace) => drop(self.free_tasks.send(workspace)),
            Signal::Mail(reader) => drop(self.mail().get(&reader).map(|bell| bell.send(()))),
        }
    }

    fn mail(&self) -> MutexGuard<'_, HashMap<Party, watch::Sender<()>>> {
        self.mail.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
