//! Saying what went wrong with a server.

use std::error::Error;
use std::iter;
use std::time::Duration;

use muster_domain::abridge;
use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

use super::Redactor;
use super::connection::MAX_MESSAGE_BYTES;
use super::program::{Program, Remains};

const DETAIL_CHARS: usize = 1000;
const STDERR_BYTES: usize = 2000;

#[derive(Clone, Debug)]
pub(super) enum Fault {
    Silent(Duration),
    /// rmcp also reports a bad event in an HTTP stream as this.
    HungUp,
    Malformed,
    TooLarge,
    Unauthorised,
    Other(String),
}

impl Fault {
    /// In the words of its deepest cause.
    pub(super) fn other(error: impl Error + 'static) -> Self {
        Self::Other(deepest(&error))
    }

    /// Kills the program, and quotes the end of what it printed.
    pub(super) async fn explain(self, program: Option<Program>, redactor: &Redactor) -> String {
        let Remains { fault, exit_code, stderr } = match program {
            Some(program) => program.kill().await,
            None => Remains::default(),
        };
        let mebibytes = MAX_MESSAGE_BYTES >> 20;
        let what = match (fault.unwrap_or(self), exit_code) {
            (Self::Silent(limit), _) => format!("The server did not answer within {} s.", limit.as_secs()),
            (Self::HungUp, Some(code)) => format!("The server ended with exit code {code} before it answered."),
            (Self::HungUp, None) => format!(
                "No answer could be read. The server hung up, or sent one that was malformed or over {mebibytes} MiB."
            ),
            (Self::Malformed, _) => "The server sent a malformed message.".into(),
            (Self::TooLarge, _) => format!("The server sent a message of more than {mebibytes} MiB."),
            (Self::Unauthorised, _) => {
                "The server refused the credentials. Muster sends fixed headers, and cannot sign in with OAuth.".into()
            }
            (Self::Other(detail), _) => {
                format!("The request failed: {}", abridge(&redactor.text(&detail), DETAIL_CHARS))
            }
        };
        let stderr = redactor.text(&stderr);
        match stderr[stderr.ceil_char_boundary(stderr.len().saturating_sub(STDERR_BYTES))..].trim() {
            "" => what,
            end => format!("{what} It printed:\n{end}"),
        }
    }
}

impl From<ClientInitializeError> for Fault {
    fn from(error: ClientInitializeError) -> Self {
        match error {
            ClientInitializeError::LegacyFallbackFailed { fallback, .. } => Self::from(*fallback),
            ClientInitializeError::TransportError { error, .. } => error.into(),
            ClientInitializeError::ConnectionClosed(_) => Self::HungUp,
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<ServiceError> for Fault {
    fn from(error: ServiceError) -> Self {
        match error {
            ServiceError::TransportSend(error) => error.into(),
            ServiceError::TransportClosed => Self::HungUp,
            ServiceError::UnexpectedResponse => Self::Malformed,
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<DynamicTransportError> for Fault {
    fn from(error: DynamicTransportError) -> Self {
        match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
            Some(StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_)) => {
                Self::Unauthorised
            }
            Some(StreamableHttpError::ResponseBodyTooLarge { .. }) => Self::TooLarge,
            Some(StreamableHttpError::Client(cause)) => Self::Other(deepest(cause)),
            Some(other) => Self::Other(other.to_string()),
            // A write to a program fails only if that has closed its input.
            None => Self::HungUp,
        }
    }
}

fn deepest(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
