use muster_domain::jobs::Setback;
use muster_workbench::SandboxError;

use crate::models::{ErrorKind, ModelError};

/// Why work cannot go on, by what it takes to go on. Each holds a sentence for a person.
#[derive(Debug)]
pub(crate) enum Halt {
    /// Time.
    Setback(Setback),
    /// A change to the model's settings.
    Model(String),
    /// A new run, with an empty context.
    ContextFull(String),
    /// A person's decision.
    Person(String),
}

impl Halt {
    pub(crate) fn into_reason(self) -> String {
        match self {
            Self::Setback(setback) => setback.cause,
            Self::Model(reason) | Self::ContextFull(reason) | Self::Person(reason) => reason,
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
        if error.is_transient() { Self::Setback(Setback::new(error)) } else { Self::Person(error.to_string()) }
    }
}

impl From<SandboxError> for Halt {
    fn from(error: SandboxError) -> Self {
        Self::Person(error.to_string())
    }
}

impl From<ModelError> for Halt {
    fn from(ModelError { kind, message }: ModelError) -> Self {
        match kind {
            ErrorKind::Transient { retry_after } => Self::Setback(Setback { cause: message, retry_after }),
            ErrorKind::ContextFull => Self::ContextFull(message),
            ErrorKind::NeedsPerson => Self::Model(message),
        }
    }
}
