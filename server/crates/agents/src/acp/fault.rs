//! What goes wrong with programs, and what it takes to go on.

use std::time::Duration;

use chrono::{DateTime, Utc};
use muster_domain::jobs::{Change, Setback};
use muster_domain::programs::Login;
use muster_workbench::{Ending, Process};

use super::protocol::Secrets;
use crate::halt::{ASK_AGAIN, Halt};

/// The shell's exit code for a command that does not exist.
const NOT_FOUND: i32 = 127;
/// A program that names a later reset is asked again after this long.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

/// Why a program gave no answer. Each text is in its own words.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fault {
    NotSignedIn(String),
    UsageLimit(String, Option<DateTime<Utc>>),
    Failed(String),
    /// Its process has ended.
    Gone,
    /// It does not keep to the protocol. These words are Muster's, and go on from its name.
    Broken(String),
}

impl Fault {
    /// `reason` is its [account](Self::account), as a whole sentence.
    pub(crate) fn into_halt(self, reason: String) -> Halt {
        let Self::UsageLimit(_, Some(reset)) = self else { return for_admin(reason) };
        match (reset - Utc::now()).to_std() {
            Ok(wait) => {
                let reason = format!("{reason} (It is reset on {} UTC.)", reset.format("%Y-%m-%d at %H:%M"));
                Halt::Until(Change::Settings, Some(wait.min(LONGEST_WAIT)), reason)
            }
            // By this machine's clock it is over already.
            Err(_) => Halt::Setback(Setback::new(reason)),
        }
    }

    /// Stops the process, and says what went wrong in words that go on from the program's name.
    pub(super) async fn account(&self, process: &mut Process, login: &Login) -> String {
        let exit = process.stop().await;
        let mut account = match (self, exit.ending) {
            (Self::NotSignedIn(words), _) => format!("is not signed in. Give it a login in Settings. It says: {words}"),
            (Self::UsageLimit(words, _), _) => return format!("has reached its usage limit. It says: {words}"),
            (Self::Failed(words), _) => format!("failed, and says: {words}"),
            (Self::Broken(what), _) => format!("{what}."),
            (Self::Gone, Ending::OutOfMemory) => "was stopped for using too much memory.".into(),
            (Self::Gone, Ending::TooManyProcesses) => "was stopped for starting too many processes.".into(),
            (Self::Gone, Ending::Exited(NOT_FOUND)) => {
                "was not found. Put it on the server's PATH, and restart Muster.".into()
            }
            (Self::Gone, Ending::Exited(code)) => format!("ended without an answer, with exit code {code}."),
            (Self::Gone, _) => "ended without an answer.".into(),
        };
        if matches!(self, Self::Gone | Self::Broken(_)) && !exit.last_words.is_empty() {
            account += &format!(" Its last words: {}", Secrets::of(login).hide(exit.last_words));
        }
        let refused: Vec<_> = process.refused().iter().map(|it| format!("{}:{}", it.host, it.port)).collect();
        if !refused.is_empty() {
            account += &format!(" (Not among its hosts, and so refused: {}.)", refused.join(", "));
        }
        account
    }
}

/// Muster cannot see a program being installed or a plan being renewed, so it also tries again by itself.
pub(super) fn for_admin(reason: String) -> Halt {
    Halt::Until(Change::Settings, Some(ASK_AGAIN), reason)
}
