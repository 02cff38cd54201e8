//! Why a command failed, as a sentence and as an exit code.

use std::process::ExitCode;
use std::{error, fmt};

use serde_json::Value;

use super::terminal::Text;

#[derive(Debug)]
pub(crate) struct Failure {
    pub(super) kind: Kind,
    pub(super) message: String,
}

/// The numbers are the exit codes, on which scripts rely. Clap also exits with 2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Other = 1,
    Invalid = 2,
    NoAnswer = 3,
    Denied = 4,
    NotFound = 5,
    Conflict = 6,
}

impl Failure {
    pub(crate) fn exit_code(&self) -> ExitCode {
        ExitCode::from(self.kind as u8)
    }

    pub(super) fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(super) fn other(message: impl ToString) -> Self {
        Self::new(Kind::Other, message.to_string())
    }

    /// From an entry of a GraphQL response's `errors`.
    pub(super) fn from_error(error: &Value) -> Self {
        let kind = match error["extensions"]["code"].as_str().unwrap_or_default() {
            "UNAUTHENTICATED" => return Self::new(Kind::Denied, "MUSTER_TOKEN is wrong, expired or revoked."),
            "FORBIDDEN" => Kind::Denied,
            "INVALID" | "LIMIT" => Kind::Invalid,
            "NOT_FOUND" => Kind::NotFound,
            "CONFLICT" => Kind::Conflict,
            _ => Kind::Other,
        };
        Self::new(kind, error["message"].as_str().unwrap_or("The server refused, and did not say why."))
    }
}

/// A refusal may quote a task.
impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Text::from(self.message.as_str()).fmt(formatter)
    }
}

impl error::Error for Failure {}
