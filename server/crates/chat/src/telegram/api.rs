//! Calls of the Bot API. The token is in their URL, so every error is made here, without it.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use reqwest::{Client, Response, StatusCode, redirect};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use tokio::sync::OnceCell;
use url::{Host, Url};

use super::settings::Token;

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// On top of the time that a long poll asks for.
const ANSWER_LIMIT: Duration = Duration::from_secs(30);
/// A batch of 100 updates has over 300 kB for each.
const MAX_ANSWER_BYTES: usize = 32 << 20;
const MAX_QUOTED_CHARS: usize = 300;

pub(super) struct Api {
    url: Url,
    token: Token,
    /// Built by the first call, since loading the TLS roots would slow down every start.
    client: OnceCell<Client>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum ApiError {
    #[error("Telegram does not accept the bot token. Get it from @BotFather, set TELEGRAM_BOT_TOKEN and restart.")]
    WrongToken,
    #[error("Telegram answered {code}: {description}")]
    Refused { code: u16, description: String, retry_after: Option<Duration> },
    #[error("Telegram cannot be reached: {0}")]
    Unreachable(String),
    #[error("Telegram's address gave an answer that is not the Bot API's, with status {0}.")]
    Unreadable(StatusCode),
}

#[derive(Deserialize)]
struct Answer<T> {
    ok: bool,
    result: Option<T>,
    error_code: Option<u16>,
    description: Option<String>,
    parameters: Option<Advice>,
}

#[derive(Deserialize)]
struct Advice {
    retry_after: Option<u64>,
}

impl Api {
    pub(super) fn new(url: Url, token: Token) -> Self {
        Self { url, token, client: OnceCell::new() }
    }

    pub(super) fn bot_id(&self) -> u64 {
        self.token.bot_id
    }

    pub(super) async fn ask<T: DeserializeOwned>(&self, method: &str, parameters: Value) -> Result<T, ApiError> {
        let mut url = self.url.clone();
        let (base, Token { bot_id, key }) = (self.url.path().trim_end_matches('/'), &self.token);
        url.set_path(&format!("{base}/bot{bot_id}:{}/{method}", key.expose_secret()));
        let limit = ANSWER_LIMIT + Duration::from_secs(parameters["timeout"].as_u64().unwrap_or_default());
        let request = self.client().await?.post(url).json(&parameters).timeout(limit);
        self.read(request.send().await.map_err(|error| self.unreachable(&error.without_url()))?).await
    }

    /// For a call whose result is of no use.
    pub(super) async fn tell(&self, method: &str, parameters: Value) -> Result<(), ApiError> {
        self.ask::<IgnoredAny>(method, parameters).await.map(drop)
    }

    /// For a call that nothing should wait for or depend on.
    pub(super) fn tell_aside(self: &Arc<Self>, method: &'static str, parameters: Value) {
        let api = self.clone();
        tokio::spawn(async move {
            if let Err(error) = api.tell(method, parameters).await {
                tracing::debug!(method, %error, "a courtesy call to Telegram failed");
            }
        });
    }

    async fn client(&self) -> Result<&Client, ApiError> {
        let build = async || {
            let mut builder = Client::builder().connect_timeout(CONNECT_LIMIT).redirect(redirect::Policy::none());
            if is_on_this_machine(&self.url) && self.url.scheme() == "http" {
                builder = builder.no_proxy().tls_certs_only([]);
            }
            let built = tokio::task::spawn_blocking(|| builder.build()).await;
            built.map_err(|error| self.unreachable(&error))?.map_err(|error| self.unreachable(&error))
        };
        self.client.get_or_try_init(build).await
    }

    async fn read<T: DeserializeOwned>(&self, mut response: Response) -> Result<T, ApiError> {
        let (status, mut body) = (response.status(), Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unreachable(&error.without_url()))? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_ANSWER_BYTES {
                return Err(ApiError::Unreadable(status));
            }
        }
        let answer: Answer<T> =
            serde_json::from_str(&String::from_utf8_lossy(&body)).map_err(|_| ApiError::Unreadable(status))?;
        match answer.error_code.unwrap_or(status.as_u16()) {
            _ if answer.ok => answer.result.ok_or(ApiError::Unreadable(status)),
            // It answers 404 to a token of the wrong shape.
            401 | 404 => Err(ApiError::WrongToken),
            code => Err(ApiError::Refused {
                code,
                description: self.quote(&answer.description.unwrap_or_default()),
                retry_after: answer.parameters.and_then(|advice| advice.retry_after).map(Duration::from_secs),
            }),
        }
    }

    fn unreachable(&self, error: &dyn Error) -> ApiError {
        // The outer layers only say that a request failed.
        error.source().map_or_else(|| ApiError::Unreachable(self.quote(&error.to_string())), |it| self.unreachable(it))
    }

    /// A proxy's complaint may repeat the URL.
    fn quote(&self, said: &str) -> String {
        let said = said.replace(self.token.key.expose_secret(), "…");
        said.chars().filter(|c| !c.is_control()).take(MAX_QUOTED_CHARS).collect()
    }
}

impl ApiError {
    pub(super) fn retry_after(&self) -> Option<Duration> {
        if let Self::Refused { retry_after, .. } = self { *retry_after } else { None }
    }
}

fn is_on_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
