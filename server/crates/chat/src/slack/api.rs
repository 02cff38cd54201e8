//! Calls of the Web API, which says no with a 200.

use reqwest::{Method, RequestBuilder, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::fault::Fault;
use crate::http::Http;

const BAD_TOKEN: [&str; 6] =
    ["account_inactive", "invalid_auth", "not_allowed_token_type", "not_authed", "token_expired", "token_revoked"];
const PASSING: [&str; 4] = ["fatal_error", "internal_error", "request_timeout", "service_unavailable"];
const BAD_MARKUP: [&str; 4] = ["invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long"];

pub(super) struct Api {
    pub http: Http,
    pub token: SecretString,
}

impl Api {
    pub(super) async fn post(&self, method: &str, arguments: &Value) -> Result<Value, Fault> {
        let request = self.request(method, &self.token).await?;
        let request = request.header("content-type", "application/json; charset=utf-8").body(arguments.to_string());
        self.read(request, "SLACK_BOT_TOKEN").await
    }

    /// For the methods that take no JSON.
    pub(super) async fn post_form(&self, method: &str, arguments: &[(&str, &str)]) -> Result<Value, Fault> {
        self.read(self.request(method, &self.token).await?.form(arguments), "SLACK_BOT_TOKEN").await
    }

    pub(super) async fn open_connection(&self, app_token: &SecretString) -> Result<Value, Fault> {
        let request = self.request("apps.connections.open", app_token).await?;
        self.read(request.form(&[("", ""); 0]), "SLACK_APP_TOKEN").await
    }

    async fn request(&self, method: &str, token: &SecretString) -> Result<RequestBuilder, Fault> {
        Ok(self.http.request(Method::POST, self.http.url([method])).await?.bearer_auth(token.expose_secret()))
    }

    async fn read(&self, request: RequestBuilder, token_name: &str) -> Result<Value, Fault> {
        let reply = self.http.exchange(request).await?;
        let limited = || Fault::limited(reply.seconds("retry-after"), false);
        if reply.status == StatusCode::TOO_MANY_REQUESTS {
            return Err(limited());
        }
        let answer = self.http.json(&reply)?;
        if answer["ok"] == true {
            return Ok(answer);
        }
        let error = answer["error"].as_str().unwrap_or_default();
        let cause = format!("Slack answered {}.", self.http.quote(error));
        Err(match error {
            "ratelimited" | "rate_limited" => limited(),
            "not_in_channel" => Fault::Refused(format!("{cause} Invite the app to that channel.")),
            "missing_scope" => {
                let needed = self.http.quote(answer["needed"].as_str().unwrap_or_default());
                Fault::Refused(format!("{cause} Give the app {needed}, and install it again."))
            }
            _ if BAD_TOKEN.contains(&error) => Fault::Settings(format!("{cause} Check {token_name}.")),
            _ if BAD_MARKUP.contains(&error) => Fault::Markup(cause),
            _ if PASSING.contains(&error) || reply.status.is_server_error() => Fault::Passing(cause),
            _ => Fault::Refused(cause),
        })
    }
}
