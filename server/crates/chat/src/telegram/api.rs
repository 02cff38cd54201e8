//! Calls of the Bot API, whose token is in their URL.

use std::sync::Arc;
use std::time::Duration;

use reqwest::multipart::Form;
use reqwest::{Method, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::fault::Fault;
use crate::http::{ANSWER_LIMIT, FILE_LIMIT, Http};

pub(super) struct Api {
    pub http: Http,
    pub bot_id: i64,
    pub key: SecretString,
}

#[derive(Deserialize)]
struct Answer<T> {
    ok: bool,
    result: Option<T>,
    error_code: Option<u16>,
    #[serde(default)]
    description: String,
    #[serde(default)]
    parameters: Value,
}

impl Api {
    pub(super) async fn ask<T: DeserializeOwned>(&self, method: &str, parameters: Value) -> Result<T, Fault> {
        let limit = ANSWER_LIMIT + Duration::from_secs(parameters["timeout"].as_u64().unwrap_or_default());
        self.read(self.request(method).await?.json(&parameters).timeout(limit)).await
    }

    /// For a call whose result is of no use.
    pub(super) async fn tell(&self, method: &str, parameters: Value) -> Result<(), Fault> {
        self.ask::<Value>(method, parameters).await.map(drop)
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

    pub(super) async fn upload(&self, method: &str, form: Form) -> Result<Value, Fault> {
        self.read(self.request(method).await?.multipart(form).timeout(FILE_LIMIT)).await
    }

    pub(super) async fn download(&self, path: &str) -> Result<Vec<u8>, Fault> {
        let url = self.http.url(["file", &self.bot()].into_iter().chain(path.split('/')));
        Ok(self.http.download(self.http.request(Method::GET, url).await?).await?.body)
    }

    async fn request(&self, method: &str) -> Result<RequestBuilder, Fault> {
        self.http.request(Method::POST, self.http.url([&*self.bot(), method])).await
    }

    fn bot(&self) -> String {
        format!("bot{}:{}", self.bot_id, self.key.expose_secret())
    }

    async fn read<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Fault> {
        let reply = self.http.exchange(request).await?;
        let unreadable = || self.http.unreadable(&reply);
        let answer: Answer<T> =
            serde_json::from_str(&String::from_utf8_lossy(&reply.body)).map_err(|_| unreadable())?;
        if answer.ok {
            // The call has had its effect, so a missing result is no failure where none is needed.
            return answer.result.or_else(|| T::deserialize(Value::Null).ok()).ok_or_else(unreadable);
        }
        let code = answer.error_code.unwrap_or(reply.status.as_u16());
        let cause = format!("Telegram answered {code}: {}", self.http.quote(&answer.description));
        Err(match code {
            // It answers 404 to a token of the wrong shape.
            401 | 404 => Fault::Settings(
                "Telegram does not accept the bot token. Get it from @BotFather, and set TELEGRAM_BOT_TOKEN.".into(),
            ),
            429 => Fault::limited(answer.parameters["retry_after"].as_f64(), false),
            // Its complaints about markup have many wordings, none of them documented.
            400 | 413 => Fault::Markup(cause),
            403 | 409 => Fault::Refused(cause),
            _ => Fault::Passing(cause),
        })
    }
}
