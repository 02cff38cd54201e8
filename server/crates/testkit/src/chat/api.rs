//! Answering the bot's calls, and refusing them.

use axum::Json;
use axum::extract::State as Extract;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::File;
use super::call::Call;
use super::ledger::Ledger;
use super::service::{Service, State};
use crate::wait::Watched;

/// A way for a message from the bot to fail, which each platform words differently.
#[derive(Clone, Copy, Debug)]
pub enum SendFailure {
    /// WhatsApp does not tell the seconds.
    TooManyRequests {
        retry_after: u32,
    },
    /// The platform dislikes the message's form.
    BadMarkup,
    /// The person cannot be written to, now or later.
    Blocked,
    ServerError,
}

pub(crate) trait Api: Service {
    /// How many webhooks it posts at once.
    const MAX_CONNECTIONS: usize = 1000;

    /// Checks the credentials, and names the method.
    fn admit(&self, ledger: &Ledger, call: &Call) -> Result<String, Refusal>;

    fn answer(&mut self, ledger: &mut Ledger, method: &str, call: &Call) -> Result<Answer, Refusal>;

    fn staged(failure: SendFailure) -> Fault;

    /// The body that tells of a fault.
    fn error(call: &Call, fault: &Fault) -> Answer;
}

pub(crate) enum Answer {
    Json(Value),
    File(File),
    Empty(StatusCode),
}

/// Why a call fails.
pub(crate) enum Refusal {
    /// The bot did something wrong.
    Earned(Fault),
    /// The bot could not have known.
    Unforeseeable(Fault),
    /// The test asked for it.
    Staged(SendFailure),
}

pub(crate) struct Fault {
    pub status: u16,
    /// The platform's own number for it, if it has any.
    pub code: i64,
    pub reason: String,
    pub retry_after: Option<u32>,
}

impl Fault {
    pub(crate) fn new(status: u16, code: i64, reason: impl Into<String>) -> Self {
        Self { status, code, reason: reason.into(), retry_after: None }
    }

    pub(crate) fn lasting(self, seconds: u32) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    pub(crate) fn unless(self, holds: bool) -> Result<(), Refusal> {
        if holds { Ok(()) } else { Err(self.into()) }
    }
}

impl Refusal {
    pub(crate) fn reason(self) -> String {
        match self {
            Self::Earned(fault) | Self::Unforeseeable(fault) => fault.reason,
            Self::Staged(failure) => format!("{failure:?}"),
        }
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Earned(fault)
    }
}

pub(super) async fn serve<S: Api>(Extract(state): Extract<Watched<State<S>>>, call: Call) -> Response {
    if state.read(|state| state.ledger.is_stalled) {
        let _open = OpenCall::new(Watched::<State>(state.0.clone()));
        state.until(|state| !state.ledger.is_stalled).await;
    }
    state.change(|state| {
        let outcome = state.admit(&call).and_then(|method| {
            let answer = state.service.answer(&mut state.ledger, &method, &call)?;
            if let Answer::Json(body) = &answer {
                state.ledger.emit(&method, body);
            }
            Ok(answer)
        });
        state.respond(&call, outcome)
    })
}

/// Counts as open until it is answered or the bot hangs up.
struct OpenCall(Watched<State>);

impl OpenCall {
    fn new(state: Watched<State>) -> Self {
        state.change(|state| state.ledger.open_calls += 1);
        Self(state)
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.0.change(|state| state.ledger.open_calls -= 1);
    }
}

impl<S: Api> State<S> {
    pub(crate) fn admit(&mut self, call: &Call) -> Result<String, Refusal> {
        let method = self.service.admit(&self.ledger, call)?;
        self.ledger.calls.entry(method.clone()).or_default().push(call.parameters.clone());
        Ok(method)
    }

    pub(crate) fn respond(&mut self, call: &Call, outcome: Result<Answer, Refusal>) -> Response {
        let fault = match outcome {
            Ok(answer) => return answer.into_response(),
            Err(Refusal::Staged(failure)) => S::staged(failure),
            Err(Refusal::Unforeseeable(fault)) => fault,
            Err(Refusal::Earned(fault)) => {
                let method = call.path.rsplit('/').next().unwrap_or_default();
                self.ledger.refusals.push(format!("{method}: {}", fault.reason));
                fault
            }
        };
        let status = StatusCode::from_u16(fault.status).expect("an HTTP status");
        let wait = fault.retry_after.filter(|_| status == StatusCode::TOO_MANY_REQUESTS);
        (status, wait.map(|seconds| [(RETRY_AFTER, seconds)]), S::error(call, &fault)).into_response()
    }
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        match self {
            Self::Json(body) => Json(body).into_response(),
            Self::File(file) => ([(CONTENT_TYPE, file.mime)], file.bytes).into_response(),
            Self::Empty(status) => status.into_response(),
        }
    }
}
