//! Calls of the REST API.

use std::sync::Arc;

use muster_domain::chats::Origin;
use reqwest::header::{AUTHORIZATION, HeaderValue};
use reqwest::{Method, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::fault::Fault;
use crate::http::{Http, Reply};
use crate::pauses::Pauses;

pub(super) const WRONG_TOKEN: &str = "Discord does not accept the bot token. Check DISCORD_BOT_TOKEN.";
const INVALID_BODY: u64 = 50_035;

pub(super) struct Api {
    pub http: Http,
    pub token: SecretString,
    pub pauses: Arc<Pauses>,
}

impl Api {
    pub(super) async fn get(&self, path: &[&str]) -> Result<Value, Fault> {
        self.call(self.request(Method::GET, path).await?).await
    }

    pub(super) async fn request(&self, method: Method, path: &[&str]) -> Result<RequestBuilder, Fault> {
        let mut token = HeaderValue::try_from(format!("Bot {}", self.token.expose_secret()))
            .map_err(|_| Fault::Settings(WRONG_TOKEN.into()))?;
        token.set_sensitive(true);
        Ok(self.http.request(method, self.http.url(path.iter().copied())).await?.header(AUTHORIZATION, token))
    }

    pub(super) async fn call(&self, request: RequestBuilder) -> Result<Value, Fault> {
        self.read(&self.http.exchange(request).await?)
    }

    /// [`call`](Self::call), pausing the chat once its bucket is empty. Too many refusals get the server's address blocked.
    pub(super) async fn call_for(&self, to: &Origin, request: RequestBuilder) -> Result<Value, Fault> {
        let reply = self.http.exchange(request).await?;
        if reply.header("x-ratelimit-remaining") == Some("0")
            && let Some(wait) = Fault::limited(reply.seconds("x-ratelimit-reset-after"), false).retry_after()
        {
            self.pauses.begin(Some(&to.chat), wait);
        }
        self.read(&reply)
    }

    fn read(&self, reply: &Reply) -> Result<Value, Fault> {
        if reply.status.is_success() {
            return if reply.body.is_empty() { Ok(Value::Null) } else { self.http.json(reply) };
        }
        let answer = self.http.json(reply).unwrap_or_default();
        let said = self.http.quote(answer["message"].as_str().unwrap_or_default());
        let cause = format!("Discord answered {}: {said}", reply.status.as_u16());
        Err(match reply.status.as_u16() {
            401 => Fault::Settings(WRONG_TOKEN.into()),
            429 => Fault::limited(
                answer["retry_after"].as_f64().or(reply.seconds("retry-after")),
                answer["global"] != false,
            ),
            400 if answer["code"] == INVALID_BODY => Fault::Markup(cause),
            400..500 if answer.get("code").is_some() => Fault::Refused(cause),
            _ => Fault::Passing(cause),
        })
    }
}
