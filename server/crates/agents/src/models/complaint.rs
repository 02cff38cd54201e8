//! Reads the errors that model servers send, in all their shapes.

use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

/// The longest wait that a server can ask for.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60 * 60);

const MONEY_CODES: &[&str] =
    &["billing_error", "contract_spend_limit_reached", "enforced_spend_limit_reached", "insufficient_quota"];
const CONTEXT_CODES: &[&str] = &["context_length_exceeded", "exceed_context_size_error", "request_too_large"];
/// Most servers have no code for a full context.
const CONTEXT_PHRASES: &[&str] = &[
    "context length",
    "context limit",
    "context size",
    "context window",
    "maximum number of tokens allowed",
    "prompt is too long",
];

/// An error in a server's own terms.
#[derive(Default)]
pub(super) struct Complaint {
    /// Missing when the error came inside a successful response and gave none.
    pub status: Option<u16>,
    pub words: String,
    /// It came after the answer had begun.
    pub in_stream: bool,
    pub retry_after: Option<Duration>,
    codes: Vec<String>,
    should_retry: Option<bool>,
}

pub(super) enum Cause {
    Key,
    Forbidden,
    Money,
    NotFound,
    Redirect,
    ContextFull,
    RateLimit,
    Outage,
    Rejected,
}

impl Complaint {
    /// The error in a response that is not a stream. Only a successful one can be without.
    pub(super) fn in_response(status: StatusCode, headers: &HeaderMap, body: &str) -> Option<Self> {
        let json = serde_json::from_str::<Value>(body).unwrap_or_default();
        // Gemini wraps its errors in an array.
        let json = json.get(0).unwrap_or(&json);
        let mut complaint = match &json["error"] {
            Value::Null if status.is_success() => return None,
            Value::Null if json["message"].is_string() => Self::read(json),
            Value::Null => Self { words: body.to_owned(), ..Self::default() },
            error => Self::read(error),
        };
        if !status.is_success() {
            complaint.status = Some(status.as_u16());
        }
        complaint.retry_after = retry_after(headers);
        complaint.should_retry = header(headers, "x-should-retry").and_then(|value| value.parse().ok());
        Some(complaint)
    }

    /// Reads the value of an `error` field.
    pub(super) fn read(error: &Value) -> Self {
        let mut words = error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), Into::into);
        // OpenRouter's own message says little. This is what the provider behind it said.
        if let Some(upstream) = error["metadata"]["raw"].as_str() {
            words = format!("{words}: {upstream}");
        }
        let codes = [&error["details"]["error_code"], &error["code"], &error["type"]];
        Self {
            status: error["code"]
                .as_u64()
                .and_then(|code| code.try_into().ok())
                .filter(|code| (400..600).contains(code)),
            words,
            codes: codes.into_iter().filter_map(Value::as_str).map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// The context filled up while the model was writing.
    pub(super) fn context_full(words: &str) -> Self {
        Self { words: words.into(), codes: vec![CONTEXT_CODES[0].into()], ..Self::default() }
    }

    pub(super) fn cause(&self) -> Cause {
        let status = self.status.or_else(|| self.codes.iter().find_map(|code| usual_status(code)));
        let words = self.words.to_lowercase();
        let sounds_full = CONTEXT_PHRASES.iter().any(|phrase| words.contains(phrase));
        match status {
            _ if self.has_code(MONEY_CODES) => Cause::Money,
            _ if self.has_code(CONTEXT_CODES) => Cause::ContextFull,
            // Anthropic says the first with a 400, and Gemini the second.
            Some(400) if words.contains("credit balance") => Cause::Money,
            Some(400) if words.contains("api key") => Cause::Key,
            Some(413) => Cause::ContextFull,
            None | Some(400 | 422 | 500) if sounds_full => Cause::ContextFull,
            Some(429) if self.should_retry != Some(false) => Cause::RateLimit,
            _ if self.should_retry == Some(true) => Cause::Outage,
            Some(300..400) => Cause::Redirect,
            Some(401) => Cause::Key,
            Some(402) => Cause::Money,
            Some(403) => Cause::Forbidden,
            Some(404) => Cause::NotFound,
            None | Some(408 | 409 | 500..) if self.should_retry.is_none() => Cause::Outage,
            _ => Cause::Rejected,
        }
    }

    fn has_code(&self, wanted: &[&str]) -> bool {
        self.codes.iter().any(|code| wanted.contains(&code.as_str()))
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds =
        |name, unit: f64| Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / unit).ok();
    let date = || {
        let date = DateTime::parse_from_rfc2822(header(headers, "retry-after")?).ok()?;
        (date.to_utc() - Utc::now()).to_std().ok()
    };
    let wait = seconds("retry-after-ms", 1000.0).or_else(|| seconds("retry-after", 1.0)).or_else(date)?;
    Some(wait.min(MAX_RETRY_AFTER))
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The status that an error inside a stream would have had on its own.
fn usual_status(code: &str) -> Option<u16> {
    match code {
        "invalid_request_error" => Some(400),
        "authentication_error" | "invalid_api_key" => Some(401),
        "permission_error" => Some(403),
        "not_found_error" | "model_not_found" => Some(404),
        "rate_limit_error" | "rate_limit_exceeded" => Some(429),
        _ => None,
    }
}
