//! What to run, and how it ended.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};

use super::Limits;
use crate::network::is_proxy_variable;
use crate::{FileError, Network, Refused};

/// Linux takes no longer argument than 128 KiB.
const MAX_SCRIPT_BYTES: usize = 100_000;
/// Names and values together.
const MAX_VARIABLES_BYTES: usize = 100_000;
const MAX_FILES: usize = 100;
const MAX_PATH_BYTES: usize = 255;
/// The sandbox sets these, or the shell will not have them set.
const RESERVED_VARIABLES: [&str; 8] = ["HOME", "TMPDIR", "PWD", "OPTIND", "PPID", "UID", "EUID", "SHELLOPTS"];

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
    pub limits: Limits,
    /// By default none.
    pub network: Network,
    /// More variables, by name. `HOME`, `TMPDIR` and those that choose a proxy are refused.
    pub variables: BTreeMap<String, SecretString>,
    /// Untracked files, by their path in the checkout. They are in place when the command starts, unless a tracked file
    /// or a link is in the way, and stay until a command comes without them. They are never part of a snapshot.
    pub files: BTreeMap<String, SecretString>,
    /// By default sandboxed.
    pub confinement: Confinement,
}

/// Whether a command runs in the sandbox. Nothing but the caller ever chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confinement {
    Sandboxed,
    /// With all the files and network of the server's user, so only on a person's word. [`Access`] has no effect, and
    /// [`Network`] binds only programs that choose to use the proxy. The rest of the command holds.
    Unconfined,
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
    /// What the proxy refused, each once and in order, up to 32.
    pub refused: Vec<Refused>,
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
    /// It was stopped for using more than [`Limits::memory_bytes`].
    OutOfMemory,
    /// It was stopped for having more than [`Limits::processes`].
    TooManyProcesses,
}

/// Why a command did not run, or the sandbox cannot be trusted, and how to mend it.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error(transparent)]
    Cwd(#[from] FileError),
    #[error("A command may have at most {MAX_SCRIPT_BYTES} bytes and no NUL character. Put long text in a file.")]
    InvalidScript,
    #[error("The variable {name:?} cannot be given to commands: {cause}.")]
    InvalidVariable { name: String, cause: &'static str },
    #[error("The file {path:?} cannot be given to commands: {cause}.")]
    InvalidFile { path: String, cause: &'static str },
    #[error("The folder {} cannot be shown to a program: {cause}.", path.display())]
    InvalidFolder { path: PathBuf, cause: &'static str },
    #[error("Commands cannot use the network, because the server could not find its own executable.")]
    NoBridge,
    #[error(
        "Commands cannot run, because bubblewrap is not on the server's PATH. Install it: on Debian and Ubuntu, \
         `sudo apt-get install bubblewrap`."
    )]
    NotInstalled,
    #[error("Commands cannot run, because the sandbox did not start. {remedy} It said: {words}")]
    Setup { remedy: &'static str, words: String },
    #[error("The sandbox does not confine commands: {0}. On Linux, reinstall bubblewrap from your distribution.")]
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
            limits: Limits::default(),
            network: Network::None,
            variables: BTreeMap::new(),
            files: BTreeMap::new(),
            confinement: Confinement::Sandboxed,
        }
    }

    /// Whether the script, variables and files are fit to run. Running checks this too.
    pub fn check(&self) -> Result<(), SandboxError> {
        if self.script.len() > MAX_SCRIPT_BYTES || self.script.contains('\0') {
            return Err(SandboxError::InvalidScript);
        }
        let mut total = 0;
        for (name, value) in &self.variables {
            total += name.len() + value.expose_secret().len();
            if let Some(cause) = variable_fault(name, value.expose_secret(), total) {
                return Err(SandboxError::InvalidVariable { name: name.clone(), cause });
            }
        }
        match self.files.keys().enumerate().find_map(|(index, path)| Some((path, file_fault(path, index)?))) {
            Some((path, cause)) => Err(SandboxError::InvalidFile { path: path.clone(), cause }),
            None => Ok(()),
        }
    }
}

impl Outcome {
    /// Whether the command exited with code 0.
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

impl SandboxError {
    /// Whether the command itself was wrong, so that its author can put it right. Otherwise the machine needs mending.
    pub fn is_bad_command(&self) -> bool {
        matches!(self, Self::Cwd(_) | Self::InvalidScript)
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
        } else if says(&["sandbox_apply"]) {
            "Seatbelt cannot start inside another sandbox: run Muster from an ordinary terminal."
        } else {
            "See docs/sandbox.md for what it needs."
        };
        Self::Setup { remedy, words }
    }
}

fn variable_fault(name: &str, value: &str, total_bytes: usize) -> Option<&'static str> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_plain || name.bytes().next().is_none_or(|first| first.is_ascii_digit()) {
        Some("a name is letters, digits and underscores, and does not start with a digit")
    } else if RESERVED_VARIABLES.contains(&name) || is_proxy_variable(name) {
        Some("the sandbox sets it")
    } else if value.contains('\0') {
        Some("its value has a NUL character")
    } else {
        (total_bytes > MAX_VARIABLES_BYTES).then_some("together the variables have over 100,000 bytes")
    }
}

pub(super) fn file_fault(path: &str, index: usize) -> Option<&'static str> {
    if path.split('/').any(|part| matches!(part, "" | "." | "..")) || path.contains(char::is_control) {
        Some("its path must lead straight down from the repository's root, like config/test.env")
    } else if path.split('/').any(|part| part.eq_ignore_ascii_case(".git")) {
        Some("it is inside .git")
    } else if path.len() > MAX_PATH_BYTES {
        Some("its path has over 255 bytes")
    } else {
        (index >= MAX_FILES).then_some("there are over 100 files")
    }
}
