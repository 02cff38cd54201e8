//! Why a file operation was refused.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::MAX_FILE_BYTES;

/// A refusal, worded for a model. It names paths within the checkout, never on the server.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0} leads outside the checkout. Use a path relative to its root, with no link that points out of it.")]
    Outside(PathBuf),
    #[error("{0} is inside .git, which is off limits. Muster makes the commits.")]
    InsideGit(PathBuf),
    #[error("{0} does not exist.")]
    NotFound(PathBuf),
    #[error("{0} is a folder, not a file.")]
    IsFolder(PathBuf),
    #[error("{0} is not a folder, or lies under something that is not.")]
    NotAFolder(PathBuf),
    #[error("{0} is a pipe, socket or device, not a regular file.")]
    Special(PathBuf),
    #[error("{0} is binary, or text that is not UTF-8. Use a command to work on it.")]
    Binary(PathBuf),
    #[error("{0} exceeds the file tools' limit of {MAX_FILE_BYTES} bytes. Use a command to work on it.")]
    TooLarge(PathBuf),
    #[error("{path} has only {lines} lines.")]
    PastEnd { path: PathBuf, lines: usize },
    #[error("The text to replace is empty. To create or overwrite a file, write it instead.")]
    NothingToReplace,
    #[error("The old and the new text are the same, so nothing would change.")]
    SameText,
    #[error("The text to replace is not in {0}. Read the file again and copy the text exactly.")]
    NoMatch(PathBuf),
    #[error(
        "The text to replace is not in {path}, but line {line} starts a passage that differs only in indentation or \
         line endings. Copy it exactly."
    )]
    NearMatch { path: PathBuf, line: usize },
    #[error(
        "The text to replace occurs {count} times in {path}, first at lines {lines:?}. Include more of the surrounding \
         text, or replace all of them."
    )]
    SeveralMatches { path: PathBuf, count: usize, lines: Vec<usize> },
    #[error("The search pattern is not valid: {0}")]
    InvalidPattern(String),
    #[error("Could not use {path}: {cause}.")]
    Io { path: PathBuf, cause: io::Error },
}

impl FileError {
    pub(super) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| {
            let path = path.to_owned();
            match cause.kind() {
                // cap-std's own refusal is the only one that does not come from the system.
                ErrorKind::PermissionDenied if cause.raw_os_error().is_none() => Self::Outside(path),
                ErrorKind::NotFound => Self::NotFound(path),
                ErrorKind::IsADirectory => Self::IsFolder(path),
                ErrorKind::NotADirectory | ErrorKind::AlreadyExists => Self::NotAFolder(path),
                _ => Self::Io { path, cause },
            }
        }
    }
}
