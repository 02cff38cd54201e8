//! The job queue. A job is a row that says "this needs attention"; its handler reads what to do from the records.
//!
//! So a job is safe to repeat, and there is at most one of each: enqueueing it again only wakes it, and if it is
//! running it runs once more afterwards. That makes a job a lock on its subject too.

mod lease;
mod queue;
mod record;
mod worker;

use std::time::Duration;

pub use lease::Lease;
pub use queue::enqueue;
pub(crate) use queue::{
    announce, cancel, enqueue_after, enqueue_ranked, forget, is_live, live_claims, recall, recall_agents, rerank,
    running, wake,
};
pub use record::{Change, Lane};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use worker::{DRAIN, Worker};

use crate::{Error, Result, Tx};

pub trait Job: Serialize + DeserializeOwned + Clone + Send + Sync + 'static {
    /// Stored with the job, so it must never change.
    const KIND: &'static str;
    /// Failures in a row after which it is given up. The waits between them double from one second to five minutes.
    const MAX_FAILURES: i32;

    fn lane(&self) -> Lane;

    /// Records that it has failed this many times in a row, and will be tried again.
    fn note_setback(&self, _tx: &Tx, _cause: &str, _failures: i32) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Records that it was given up, where a person will see it.
    fn give_up(&self, tx: &Tx, cause: &str) -> impl Future<Output = Result<()>> + Send;
}

/// How a handler leaves its job. Waiting is not failing, and holds no worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// Run again after this long.
    Snooze(Duration),
    /// Run again when it is next enqueued or the change comes, and at the latest after this long.
    Park(Change, Option<Duration>),
}

/// A failure that may pass by itself.
#[derive(Clone, Debug)]
pub struct Setback {
    /// A sentence for a person.
    pub cause: String,
    /// The least time to wait, where a service has named one.
    pub retry_after: Option<Duration>,
}

impl Setback {
    pub fn new(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), retry_after: None }
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}
