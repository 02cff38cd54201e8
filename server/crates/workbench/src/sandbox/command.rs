//! What to run, and how it ended.

use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use super::MAX_SCRIPT_BYTES;
use crate::FileError;

/// A command that prints more than this is stopped.
pub const FLOOD_BYTES: usize = 16_000_000;

/// A shell command. Start from [`Command::new`] and change what differs.
#[derive(Clone, Debug)]
pub struct Command {
    /// Given to `sh -c`.
    pub script: String,
    /// A folder of the checkout to start in. By default its root.
    pub cwd: Option<String>,
    /// By default writable.
    pub access: Access,
    /// By default two minutes, which is too short for most builds.
    pub deadline: Duration,
    /// How much output is kept, half from the start and half from the end. By default 30,000 bytes.
    pub max_output_bytes: usize,
}

/// Whether a command may change the checkout. Its own `/tmp` and home are always writable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Writable,
    ReadOnly,
}

/// The result of a command that ran.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    /// Stdout and stderr in the order written, without NUL characters.
    pub output: String,
    /// Whether the middle of `output` was replaced by a note.
    pub cut: bool,
    pub duration: Duration,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With this exit code, which is 128 plus the signal's number if one killed it.
    Exited(i32),
    /// It was stopped at its deadline.
    TimedOut,
    /// It was stopped for printing more than [`FLOOD_BYTES`].
    Flooded,
}

/// Why a command did not run, or the sandbox cannot be trusted, and how to mend it.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error(transparent)]
    Cwd(#[from] FileError),
    #[error("A command may have at most {MAX_SCRIPT_BYTES} bytes and no NUL character. Put long text in a file.")]
    InvalidScript,
    #[error(
        "Commands cannot run, because bubblewrap is not on the server's PATH. Install it: on Debian and Ubuntu, \
         `sudo apt-get install bubblewrap`."
    )]
    NotInstalled,
    #[error("Commands cannot run, because the sandbox did not start. {remedy} Bubblewrap said: {words}")]
    Setup { remedy: &'static str, words: String },
    #[error("The sandbox does not confine commands: {0}. Reinstall bubblewrap from your distribution.")]
    Leaks(String),
    #[error("The sandbox could not be run: {0}.")]
    Io(#[from] io::Error),
}

impl Command {
    pub fn new(script: impl Into<String>) -> Self {
        Self {
            script: script.into(),
            cwd: None,
            access: Access::Writable,
            deadline: Duration::from_secs(120),
            max_output_bytes: 30_000,
        }
    }
}

impl Outcome {
    /// Whether the command exited with code 0.
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

impl Ending {
    pub(super) fn of(status: ExitStatus) -> Self {
        Self::Exited(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()))
    }
}

impl SandboxError {
    /// Whether the command itself was wrong, so that its author can put it right. Otherwise the machine needs mending.
    pub fn is_bad_command(&self) -> bool {
        matches!(self, Self::Cwd(_) | Self::InvalidScript)
    }

    pub(super) fn launch(error: io::Error) -> Self {
        if error.kind() == ErrorKind::NotFound { Self::NotInstalled } else { Self::Io(error) }
    }

    pub(super) fn setup(words: String) -> Self {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let remedy = if says(&["uid map", "RTM_NEWADDR"]) {
            "AppArmor probably denies it user namespaces, as on Ubuntu 24.04: give bwrap a profile with the `userns` \
             rule, as docs/sandbox.md shows."
        } else if says(&["namespace"]) {
            "User namespaces are denied: set the sysctls `user.max_user_namespaces` above 0 and, if it exists, \
             `kernel.unprivileged_userns_clone` to 1. In Docker, add `--security-opt seccomp=unconfined`."
        } else if says(&["mount proc", "make / slave"]) {
            "Mounting is denied: in Docker, add `--security-opt apparmor=unconfined \
             --security-opt systempaths=unconfined`."
        } else {
            "See docs/sandbox.md for what it needs."
        };
        Self::Setup { remedy, words }
    }
}
