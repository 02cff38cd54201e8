use std::error::Error;
use std::iter;
use std::time::Duration;

use muster_domain::github::Fault;
use reqwest::StatusCode;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::text::{clip, one_line};

const MAX_QUOTED_CHARS: usize = 400;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ApiError {
    #[error("GitHub answered {}: “{said}”{}", status.as_u16(), advice(*status, *signed_in))]
    Answered { status: StatusCode, said: String, signed_in: bool },
    #[error("GitHub's rate limit is reached, so Muster waits {} s.", wait.as_secs().max(1))]
    Limited { wait: Duration },
    #[error("GitHub cannot be reached: {0}")]
    Unreachable(String),
    #[error("GitHub is slow to answer earlier requests.")]
    Busy,
    #[error("GitHub's answer cannot be read: {0}.")]
    Unreadable(String),
    #[error("GitHub pointed to {0}, where Muster does not send its token. Check GITHUB_API_URL.")]
    Elsewhere(String),
    #[error("A repository on GitHub is written as owner/name.")]
    BadName,
    #[error("The pull request's description is so long that it leaves no room for the receipt. Shorten it.")]
    NoRoom,
}

impl ApiError {
    pub(crate) fn status(&self) -> Option<StatusCode> {
        if let Self::Answered { status, .. } = self { Some(*status) } else { None }
    }

    /// Whether asking again later may be enough.
    pub(crate) fn is_passing(&self) -> bool {
        match self {
            Self::Answered { status, .. } => status.is_server_error() || *status == StatusCode::REQUEST_TIMEOUT,
            Self::Limited { .. } | Self::Unreachable(_) | Self::Busy => true,
            Self::Unreadable(_) | Self::Elsewhere(_) | Self::BadName | Self::NoRoom => false,
        }
    }
}

impl From<ApiError> for Fault {
    fn from(error: ApiError) -> Self {
        let message = error.to_string();
        match error {
            ApiError::Limited { wait } => Self::Passing { message, retry_after: Some(wait) },
            _ if error.is_passing() => Self::Passing { message, retry_after: None },
            _ => Self::Refused(message),
        }
    }
}

impl From<reqwest::Error> for ApiError {
    fn from(error: reqwest::Error) -> Self {
        // The outer layers only say that a request failed.
        let cause = iter::successors(Some(&error as &dyn Error), |&error| error.source()).last();
        Self::Unreachable(quote(&cause.unwrap_or(&error).to_string()))
    }
}

/// What the body of a refusal says. Each of its `errors` is a sentence, an object with one, or a field and a code.
pub(super) fn complaint(body: &[u8], token: Option<&SecretString>) -> String {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let detail = |error: &Value| match error.as_str().or(error["message"].as_str()) {
        Some(sentence) => Some(sentence.to_owned()),
        None => Some(format!("{} is {}", error["field"].as_str()?, error["code"].as_str()?)),
    };
    let details = body["errors"].as_array().into_iter().flatten().filter_map(detail);
    let message = body["message"].as_str().unwrap_or("No reason given").to_owned();
    let said = iter::once(message).chain(details).collect::<Vec<_>>().join(": ");
    // A proxy's complaint may repeat the request.
    quote(&token.map(|token| said.replace(token.expose_secret(), "…")).unwrap_or(said))
}

pub(super) fn quote(said: &str) -> String {
    clip(&one_line(said), MAX_QUOTED_CHARS)
}

fn advice(status: StatusCode, signed_in: bool) -> &'static str {
    match status.as_u16() {
        401 | 403 | 404 if !signed_in => ". Give the workspace a token, or set GITHUB_TOKEN.",
        401 => ". The token is wrong or has expired.",
        403 => ". Check the token's permissions.",
        404 => ". It does not exist, or the token may not see it.",
        _ => ".",
    }
}
