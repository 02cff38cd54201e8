//! Calls of the Cloud API, whose errors are told apart by a code of their own.

use reqwest::{Method, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

use crate::fault::Fault;
use crate::http::Http;

pub(super) const WINDOW_CLOSED: u64 = 131_047;

pub(super) struct Api {
    pub http: Http,
    pub token: SecretString,
    /// The id of the bot's phone number.
    pub number: String,
}

impl Api {
    pub(super) async fn get(&self, id: &str) -> Result<Value, Fault> {
        self.read(self.request(Method::GET, self.http.url([id])).await?).await
    }

    pub(super) async fn post_message(&self, mut message: Value) -> Result<Value, Fault> {
        message["messaging_product"] = "whatsapp".into();
        self.read(self.post("messages").await?.json(&message)).await
    }

    pub(super) async fn post(&self, edge: &str) -> Result<RequestBuilder, Fault> {
        self.request(Method::POST, self.http.url([&*self.number, edge])).await
    }

    pub(super) async fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, Fault> {
        Ok(self.http.request(method, url).await?.bearer_auth(self.token.expose_secret()))
    }

    pub(super) async fn read(&self, request: RequestBuilder) -> Result<Value, Fault> {
        let reply = self.http.exchange(request).await?;
        let answer = self.http.json(&reply)?;
        if reply.status.is_success() {
            return Ok(answer);
        }
        let cause = self.cause(&answer["error"]);
        Err(match answer["error"]["code"].as_u64() {
            Some(WINDOW_CLOSED) => Fault::WindowClosed,
            // It names no wait. One person may get a message every six seconds, and the quotas are by the hour.
            Some(131_056) => Fault::limited(Some(6.0), false),
            Some(130_429) => Fault::limited(Some(1.0), true),
            Some(4 | 80_007) => Fault::limited(Some(60.0), true),
            Some(0 | 190) => Fault::Settings(format!("{cause} Check WHATSAPP_ACCESS_TOKEN.")),
            Some(3 | 10 | 200..=299) => Fault::Settings(format!("{cause} Check what the token is allowed to do.")),
            Some(1 | 2 | 131_000 | 131_016 | 133_004) | None => Fault::Passing(cause),
            _ if reply.status.is_server_error() => Fault::Passing(cause),
            _ => Fault::Refused(cause),
        })
    }

    /// For an error in an answer or in a status.
    pub(super) fn cause(&self, error: &Value) -> String {
        let words =
            [&error["error_data"]["details"], &error["message"], &error["title"]].into_iter().find_map(Value::as_str);
        format!("WhatsApp answered {}: {}", error["code"], self.http.quote(words.unwrap_or_default()))
    }
}
