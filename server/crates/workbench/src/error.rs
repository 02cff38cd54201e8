//! What can go wrong with repositories and checkouts.

use std::io;
use std::path::{Path, PathBuf};

use crate::{CommitId, SandboxError};

/// The result of an operation on a repository or checkout.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, worded for a person. `words` are git's own, and no field holds a password.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("That is not a repository address: {0}.")]
    InvalidSource(&'static str),
    #[error("That credential cannot be used: {0}.")]
    InvalidCredential(&'static str),
    #[error("{0:?} cannot name a branch.")]
    InvalidBranch(String),
    #[error("{0:?} is not a full commit id.")]
    InvalidCommit(String),
    #[error("{0:?} cannot name a checkout or cache: use up to 100 letters, digits, hyphens and underscores.")]
    InvalidName(String),
    #[error("Could not reach {address}. This may pass by itself. Git said: {words}")]
    Unreachable { address: String, words: String },
    #[error(
        "{address} did not let Muster in. Check its token or key or, if it has none, the credentials of the user that \
         runs Muster. Git said: {words}"
    )]
    Denied { address: String, words: String },
    #[error(
        "{address} redirects to another address, and a token goes only to the one that it was given for. Use the \
         repository's present clone URL, which usually ends in .git."
    )]
    Redirected { address: String },
    #[error(
        "The host key of {address} has changed, so Muster did not connect. If you trust the new key, remove the old \
         one from the file named here. Git said: {words}"
    )]
    HostKeyChanged { address: String, words: String },
    #[error("{address} is not a git repository. Git said: {words}")]
    NotARepository { address: String, words: String },
    #[error("{address} belongs to another user. Run Muster as the folder's owner. Git said: {words}")]
    ForeignFolder { address: String, words: String },
    #[error("{address} has no commits yet. Add a first commit, then try again.")]
    Empty { address: String },
    #[error("{address} names no default branch, and has neither main nor master. Point its HEAD at a branch.")]
    NoDefaultBranch { address: String },
    #[error("{address} has no branch named {branch}.")]
    NoSuchBranch { address: String, branch: String },
    #[error("{address} has no pull request {number}.")]
    NoSuchPullRequest { address: String, number: i64 },
    #[error("Commits {one} and {other} have no history in common.")]
    Unrelated { one: CommitId, other: CommitId },
    #[error("Commit {0} is neither in the repository nor in the saved work. The history may have been rewritten.")]
    MissingCommit(CommitId),
    #[error("Commit {commit} does not build on {target}, so publishing it would discard history.")]
    NotOnTarget { commit: CommitId, target: CommitId },
    #[error(
        "The changed files are too large to save: the limit is {limit_mb} MB. Delete the largest or list them in \
         .gitignore: {}.",
        largest.join(", ")
    )]
    TooLarge { limit_mb: u64, largest: Vec<String> },
    #[error(
        "{path} is a submodule. Muster does not check out or change submodules, so nothing can be saved in its place \
         or inside it. Leave it empty, and say so if the task needs a change there."
    )]
    InSubmodule { path: String },
    #[error("The set-up made files in over {limit} places among the project's own. Have it build into one folder.")]
    Scattered { limit: usize },
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("Could not run git: {0}. Check that it is installed and on the server's PATH.")]
    GitUnavailable(io::Error),
    #[error("git {action} was stopped after {seconds} seconds. This may pass by itself.")]
    TimedOut { action: &'static str, seconds: u64 },
    #[error("git {action} failed: {words}")]
    Git { action: &'static str, words: String },
    #[error("Could not use {}: {cause}.", path.display())]
    Disk { path: PathBuf, cause: io::Error },
}

impl Error {
    /// Whether trying again later may succeed without anyone changing anything.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::TimedOut { .. })
    }

    pub(crate) fn disk(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Disk { path: path.to_owned(), cause }
    }
}
