use std::time::Duration;

use muster_domain::approvals::Permit;
use muster_domain::github::Fault;
use muster_domain::jobs::{Change, Setback};
use muster_workbench::SandboxError;

/// Why work cannot go on, by what it takes to go on. Each text is a sentence for a person.
#[derive(Debug)]
pub(crate) enum Halt {
    /// Time.
    Setback(Setback),
    /// A change of a setting or a cap, or this much time. Muster notices either by itself.
    Until(Change, Option<Duration>, String),
    /// Other runs' calls to end, since their reservations are in the way.
    Room,
    /// A person's yes or no, or their answer.
    Permit(Box<Permit>),
    /// Another run: this one is getting nowhere.
    Stuck(String),
    /// A person's attention.
    Person(String),
    /// The server to start again.
    Draining,
}

/// A safety net, should the call that a run waits for never be settled.
pub(crate) const LONGEST_WAIT_FOR_ROOM: Duration = Duration::from_secs(60);
/// Muster cannot see credit being added, a model being installed or a token being given more rights.
pub(crate) const ASK_AGAIN: Duration = Duration::from_secs(10 * 60);
pub(crate) const WAITING_FOR_ROOM: &str = "Waiting for other calls to end, which have reserved what is left of a cap.";

impl Halt {
    pub(crate) fn into_reason(self) -> String {
        match self {
            Self::Setback(setback) => setback.cause,
            Self::Until(_, _, reason) | Self::Stuck(reason) | Self::Person(reason) => reason,
            Self::Room => WAITING_FOR_ROOM.into(),
            Self::Permit(_) => "That needs a person's approval.".into(),
            Self::Draining => "The server is stopping.".into(),
        }
    }
}

impl From<muster_domain::Error> for Halt {
    fn from(error: muster_domain::Error) -> Self {
        if error.is_refusal() { Self::Person(error.to_string()) } else { Self::Setback(error.into()) }
    }
}

impl From<muster_workbench::Error> for Halt {
    fn from(error: muster_workbench::Error) -> Self {
        match error {
            muster_workbench::Error::NoSuchBranch { .. } => {
                Self::Person(format!("{error} Restore it and retry or, if it was the target, give the task another."))
            }
            _ if error.is_transient() => Self::Setback(Setback::new(error)),
            _ => Self::Person(error.to_string()),
        }
    }
}

impl From<SandboxError> for Halt {
    fn from(error: SandboxError) -> Self {
        Self::Person(error.to_string())
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Passing { message, retry_after } => Self::Setback(Setback { cause: message, retry_after }),
            Fault::Refused(message) => Self::Until(Change::Settings, Some(ASK_AGAIN), message),
        }
    }
}
