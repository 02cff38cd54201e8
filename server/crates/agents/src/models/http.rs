use std::error::Error;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use muster_domain::models::{Endpoint, Provider};
use muster_domain::runs::Turn;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Client, Method, Response, Url, redirect, retry};
use sse_stream::SseStream;
use tokio::sync::{OnceCell, watch};

use super::complaint::Complaint;
use super::error::{Fault, key};
use super::reader::Reader;
use super::{Model, ModelError, Request, anthropic, openai};

const CONNECT_LIMIT: Duration = Duration::from_secs(30);
/// A local model on a CPU says nothing while it reads a long prompt. An answer that keeps coming has no deadline.
const SILENCE_LIMIT: Duration = Duration::from_secs(15 * 60);
/// How long to wait for a finished stream to close, which frees its connection for the next call.
const CLOSE_LIMIT: Duration = Duration::from_millis(100);
/// Each token comes in an event of a few hundred bytes, so this holds 128,000 of them.
const MAX_STREAM_BYTES: usize = 64 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
/// Of a text that is still being written. All of it is sent to each viewer again and again.
const SHOWN_BYTES: usize = 8000;

/// The models behind Anthropic's Messages API and OpenAI-compatible chat completions.
#[derive(Debug)]
pub struct HttpModel {
    /// Built by the first call, since loading the TLS roots would slow down every start.
    client: OnceCell<Client>,
    silence_limit: Duration,
}

impl HttpModel {
    pub fn new() -> Self {
        Self::with_silence_limit(SILENCE_LIMIT)
    }

    /// A client that gives up on a server after this long without a byte.
    pub fn with_silence_limit(silence_limit: Duration) -> Self {
        Self { client: OnceCell::new(), silence_limit }
    }

    /// The HTTP request that [`Model::answer`] sends.
    pub fn prepare(endpoint: &Endpoint, request: Request<'_>) -> Result<reqwest::Request, ModelError> {
        prepare(endpoint, request).map_err(|fault| fault.explain(endpoint))
    }
}

impl Default for HttpModel {
    fn default() -> Self {
        Self::new()
    }
}

#[async_trait]
impl Model for HttpModel {
    async fn answer(&self, endpoint: &Endpoint, request: Request<'_>) -> Result<Turn, ModelError> {
        let (writing, request) = (request.writing, Self::prepare(endpoint, request)?);
        let turn = match endpoint.provider {
            Provider::Anthropic => self.call::<anthropic::Answer>(request, writing).await,
            Provider::OpenAi => self.call::<openai::Answer>(request, writing).await,
        };
        turn.map_err(|fault| fault.explain(endpoint))
    }
}

pub(crate) fn show_writing(text: &str, writing: &watch::Sender<String>) {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(SHOWN_BYTES))..];
    if *writing.borrow() != end {
        writing.send_modify(|shown| end.clone_into(shown));
    }
}

fn prepare(endpoint: &Endpoint, request: Request<'_>) -> Result<reqwest::Request, Fault> {
    let Endpoint { provider, name, base_url, .. } = endpoint;
    let mut url = Url::parse(base_url).map_err(|_| Fault::BadUrl)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Fault::BadUrl);
    }
    let first_party = Url::parse(provider.default_url()).is_ok_and(|own| own.host() == url.host());
    let key = key(endpoint);
    if first_party && key.is_none() {
        return Err(Fault::NoKey);
    }

    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(ACCEPT, HeaderValue::from_static("text/event-stream"));
    let (path, body) = match provider {
        Provider::Anthropic => {
            headers.insert("anthropic-version", HeaderValue::from_static(anthropic::version(first_party)));
            if let Some(key) = key {
                headers.insert("x-api-key", secret_header(key)?);
            }
            (anthropic::PATH, anthropic::body(name, request))
        }
        Provider::OpenAi => {
            if let Some(key) = key {
                headers.insert(AUTHORIZATION, secret_header(&format!("Bearer {key}"))?);
            }
            (openai::PATH, openai::body(name, request, first_party))
        }
    };
    url.path_segments_mut().map_err(|()| Fault::BadUrl)?.pop_if_empty().extend(path);

    let mut prepared = reqwest::Request::new(Method::POST, url);
    *prepared.headers_mut() = headers;
    *prepared.body_mut() = Some(body.map_err(|error| Fault::Local(error.to_string()))?.into());
    Ok(prepared)
}

fn secret_header(text: &str) -> Result<HeaderValue, Fault> {
    let mut value = HeaderValue::from_str(text).map_err(|_| Fault::UnsendableKey)?;
    value.set_sensitive(true);
    Ok(value)
}

impl HttpModel {
    async fn call<R: Reader>(
        &self,
        request: reqwest::Request,
        writing: Option<&watch::Sender<String>>,
    ) -> Result<Turn, Fault> {
        let response = self.client().await?.execute(request).await.map_err(|error| match self.lost(error) {
            Fault::BrokeOff => Fault::HungUp,
            other => other,
        })?;
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        if !response.status().is_success() || !kind.starts_with("text/event-stream") {
            return Err(refusal(response).await);
        }

        let mut received = 0;
        let chunks = response.bytes_stream().map(|chunk| {
            let chunk = chunk.map_err(Interruption::Network)?;
            received += chunk.len();
            if received > MAX_STREAM_BYTES { Err(Interruption::TooLong) } else { Ok(chunk) }
        });
        let mut events = std::pin::pin!(SseStream::from_bytes_stream(chunks));
        let mut reader = R::default();
        while let Some(event) = events.next().await {
            let data = event.map_err(|error| self.interrupted(error))?.data.unwrap_or_default();
            if !data.trim().is_empty() && reader.read(&data).map_err(Fault::in_stream)?.is_break() {
                let _ = tokio::time::timeout(CLOSE_LIMIT, events.next()).await;
                break;
            }
            if let Some(writing) = writing {
                show_writing(reader.text(), writing);
            }
        }
        reader.finish().map_err(Fault::in_stream)
    }

    async fn client(&self) -> Result<&Client, Fault> {
        let builder = || {
            Client::builder()
                .user_agent(concat!("muster/", env!("CARGO_PKG_VERSION")))
                // `x-api-key` would go along to wherever a redirect points.
                .redirect(redirect::Policy::none())
                .retry(retry::never())
                .connect_timeout(CONNECT_LIMIT)
                .read_timeout(self.silence_limit)
        };
        let build = || async {
            let builder = builder();
            let built = tokio::task::spawn_blocking(|| builder.build()).await;
            built.map_err(|error| Fault::Local(error.to_string()))?.map_err(|error| Fault::Local(root_cause(&error)))
        };
        self.client.get_or_try_init(build).await
    }

    fn lost(&self, error: reqwest::Error) -> Fault {
        if error.is_connect() {
            Fault::Unreachable(root_cause(&error.without_url()))
        } else if error.is_timeout() {
            Fault::Silent(self.silence_limit)
        } else {
            Fault::BrokeOff
        }
    }

    fn interrupted(&self, error: sse_stream::Error) -> Fault {
        let sse_stream::Error::Body(error) = error else { return Fault::Unreadable(error.to_string()) };
        match error.downcast().map(|interruption| *interruption) {
            Ok(Interruption::Network(error)) => self.lost(error),
            Ok(Interruption::TooLong) => Fault::TooLong,
            Err(_) => Fault::BrokeOff,
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum Interruption {
    #[error(transparent)]
    Network(reqwest::Error),
    #[error("the stream is too long")]
    TooLong,
}

/// Reads a response that is not a stream.
async fn refusal(mut response: Response) -> Fault {
    let mut body = Vec::new();
    while body.len() < MAX_ERROR_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    let body = String::from_utf8_lossy(&body);
    Complaint::in_response(response.status(), response.headers(), &body)
        .map_or_else(|| Fault::NotAStream(body.into_owned()), Fault::Complaint)
}

/// The outer layers only say that a request failed.
fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
