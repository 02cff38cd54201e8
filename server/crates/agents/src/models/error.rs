use std::time::Duration;

use muster_domain::models::Endpoint;
use reqwest::Url;
use secrecy::ExposeSecret;

use super::complaint::{Cause, Complaint};

/// How much of a server's words a message quotes, in characters.
const MAX_QUOTE: usize = 400;
/// Anything shorter is a placeholder for a local server, and blanking it out would mangle ordinary words.
const MIN_SECRET_KEY: usize = 4;

/// No model has a smaller one, so a smaller number means something else.
const MIN_WINDOW: i64 = 1000;

/// Why a model gave no turn. It displays as a message for a person, and never holds the key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ErrorKind,
    pub message: String,
    pub cost: Cost,
}

/// What a call that failed may be charged for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    Nothing,
    /// The connection was lost before any answer began.
    Input,
    /// The model was at work, or may have been.
    Unknown,
}

impl ModelError {
    /// Whether a request with pictures may succeed without them. No API says beforehand which models can see, and
    /// llama.cpp answers with a 500.
    pub fn may_be_about_pictures(&self) -> bool {
        let words = self.message.to_lowercase();
        self.kind == ErrorKind::Rejected || ["image", "vision", "multimodal"].iter().any(|sign| words.contains(sign))
    }

    /// The context window that the server's words name, in tokens.
    pub fn named_window(&self) -> Option<i64> {
        const BEFORE: [&str; 5] =
            ["context length is", "context length of", "context size", "context window", "tokens >"];
        let words = self.message.to_lowercase().replace(',', "");
        let after = BEFORE.iter().find_map(|phrase| Some(words.split_once(phrase)?.1))?;
        let number = after
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(3)
            .find_map(|word| word.parse().ok());
        number.filter(|&tokens| tokens >= MIN_WINDOW)
    }
}

/// What it takes for the call to succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// It may pass by itself. The server may have said how long to wait.
    Transient { retry_after: Option<Duration> },
    /// The transcript has to be shortened.
    ContextFull,
    /// The same request will fail until someone changes a setting or an account.
    NeedsPerson,
    /// The server will not take this request, for a reason of its own. Another may do.
    Rejected,
}

/// What went wrong, before it is put into words.
pub(super) enum Fault {
    BadUrl,
    NoKey,
    UnsendableKey,
    /// This machine could not put the request or the client together.
    Local(String),
    Unreachable(String),
    Silent(Duration),
    HungUp,
    BrokeOff,
    Unreadable(String),
    /// The server found fault with what its model wrote.
    Discarded(String),
    NotAStream(String),
    TooLong,
    Complaint(Complaint),
}

impl Fault {
    pub(super) fn in_stream(mut self) -> Self {
        if let Self::Complaint(complaint) = &mut self {
            complaint.in_stream = true;
        }
        self
    }

    pub(super) fn explain(self, endpoint: &Endpoint) -> ModelError {
        use ErrorKind::NeedsPerson;
        const TRANSIENT: ErrorKind = ErrorKind::Transient { retry_after: None };

        let cost = match &self {
            Self::Silent(_) | Self::BrokeOff | Self::Unreadable(_) | Self::Discarded(_) | Self::TooLong => {
                Cost::Unknown
            }
            Self::Complaint(complaint) if complaint.in_stream => Cost::Unknown,
            Self::HungUp => Cost::Input,
            _ => Cost::Nothing,
        };
        let (kind, happened, words, advice) = match self {
            Self::BadUrl => (NeedsPerson, "has no valid URL".into(), None, "Start it with http:// or https://."),
            Self::NoKey => (NeedsPerson, "needs an API key".into(), None, ADD_KEY),
            Self::UnsendableKey => {
                (NeedsPerson, "cannot be sent an API key with control characters".into(), None, "Enter it again.")
            }
            Self::Local(words) => {
                (NeedsPerson, "could not be called".into(), Some(words), "Check this machine's CA certificates.")
            }
            Self::Unreachable(words) => (TRANSIENT, "could not be reached".into(), Some(words), CHECK_SERVER),
            Self::Silent(limit) => (TRANSIENT, format!("was silent for {limit:?}"), None, CHECK_SERVER),
            Self::HungUp => (TRANSIENT, "hung up without answering".into(), None, TRY_AGAIN),
            Self::BrokeOff => (TRANSIENT, "broke off its answer".into(), None, TRY_AGAIN),
            Self::Unreadable(words) => (TRANSIENT, "sent an unreadable answer".into(), Some(words), TRY_AGAIN),
            Self::Discarded(words) => (TRANSIENT, "threw out a malformed answer".into(), Some(words), TRY_AGAIN),
            Self::NotAStream(words) => (NeedsPerson, "did not stream an answer".into(), Some(words), CHECK_URL),
            Self::TooLong => (NeedsPerson, "sent an answer that is too long to read".into(), None, CHECK_MODEL),
            Self::Complaint(complaint) => {
                let (kind, mut happened, advice) = verdict(&complaint, endpoint);
                if let Some(status) = complaint.status {
                    happened.push_str(&format!(" (HTTP {status})"));
                }
                (kind, happened, Some(complaint.words), advice)
            }
        };
        let quote = words.and_then(|words| quote(&words, endpoint)).unwrap_or_default();
        ModelError { kind, message: format!("{} {happened}{quote}. {advice}", server(endpoint)), cost }
    }
}

const ADD_KEY: &str = "Add one to the model's settings.";
const CHECK_MODEL: &str = "Check the model's settings, or choose another model.";
const CHECK_SERVER: &str = "Check that it is running and that the model's URL is right.";
const CHECK_URL: &str = "Check the model's URL and provider.";
const TRY_AGAIN: &str = "Try again in a while.";

fn verdict(complaint: &Complaint, endpoint: &Endpoint) -> (ErrorKind, String, &'static str) {
    use ErrorKind::{ContextFull, NeedsPerson};
    let transient = ErrorKind::Transient { retry_after: complaint.retry_after };
    let model = &endpoint.name;

    match complaint.cause() {
        Cause::Key if key(endpoint).is_none() => (NeedsPerson, "needs an API key".into(), ADD_KEY),
        Cause::Key => (NeedsPerson, "refused the API key".into(), "Put a valid one in the model's settings."),
        Cause::Forbidden => (NeedsPerson, "denied access".into(), "Check what the API key is allowed to do."),
        Cause::Money => (NeedsPerson, "will not spend more".into(), "Add credit or raise the account's limit."),
        Cause::NotFound => (NeedsPerson, format!("does not know the model {model}"), "Check the model's name and URL."),
        Cause::Redirect => (NeedsPerson, "redirected the request".into(), "Set the model's URL to the final address."),
        Cause::ContextFull => {
            (ContextFull, format!("cannot fit this much into {model}"), "Ask for less, or choose a larger model.")
        }
        Cause::RateLimit => (transient, "is limiting requests".into(), TRY_AGAIN),
        Cause::Outage => (transient, "is in trouble".into(), TRY_AGAIN),
        Cause::Rejected => (ErrorKind::Rejected, "rejected the request".into(), CHECK_MODEL),
    }
}

/// Names the server by its origin alone, since the rest of a URL may hold credentials.
fn server(endpoint: &Endpoint) -> String {
    match Url::parse(&endpoint.base_url).map(|url| url.origin()) {
        Ok(origin) if origin.is_tuple() => format!("The model server at {}", origin.ascii_serialization()),
        _ => "The model server".into(),
    }
}

/// A server's words on one short line. Some servers repeat the key that they refuse.
fn quote(words: &str, endpoint: &Endpoint) -> Option<String> {
    let words = match key(endpoint) {
        Some(key) if key.len() >= MIN_SECRET_KEY => words.replace(key, "[key]"),
        _ => words.to_owned(),
    };
    let parts = words.split(|c: char| c.is_whitespace() || c.is_control()).filter(|part| !part.is_empty());
    let mut line = parts.collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(MAX_QUOTE) {
        line.replace_range(end.., "…");
    }
    (!line.is_empty()).then(|| format!(": “{line}”"))
}

/// The key as it is sent. Pasted keys often end in a line break.
pub(super) fn key(endpoint: &Endpoint) -> Option<&str> {
    endpoint.key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty())
}
