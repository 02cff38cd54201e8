//! JSON-RPC calls of the daemon, which says no with a 200.

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use super::Signal;
use crate::fault::Fault;
use crate::http::{FILE_LIMIT, text};

impl Signal {
    pub(super) async fn call(&self, method: &str, mut parameters: Value) -> Result<Value, Fault> {
        // A daemon that serves several accounts needs it, and one that serves a single one passes it over.
        if method != "version" {
            parameters["account"] = self.account.as_str().into();
        }
        let request = self.http.request(Method::POST, self.http.url(["api", "v1", "rpc"])).await?;
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters });
        let reply = self.http.exchange(request.json(&call).timeout(FILE_LIMIT)).await?;
        check_host(reply.status)?;
        let mut answer = self.http.json(&reply)?;
        let Some(error) = answer.get("error") else { return Ok(answer["result"].take()) };
        let cause = format!("signal-cli answered: {}", self.http.quote(error["message"].as_str().unwrap_or_default()));
        Err(failure(&error["data"]["response"]).unwrap_or(match error["code"].as_i64() {
            Some(-5) => Fault::limited(Some(60.0), true),
            Some(-6) => Fault::Settings(format!(
                "{cause} Signal wants a captcha solved: see signal-cli's submitRateLimitChallenge."
            )),
            Some(-32602) if cause.contains("account") => Fault::Settings(format!("{cause} Check SIGNAL_ACCOUNT.")),
            Some(-1) if cause.contains("textStyle") => Fault::Markup(cause),
            Some(-3 | -32603) => Fault::Passing(cause),
            _ => Fault::Refused(cause),
        }))
    }

    pub(super) async fn send_message(&self, parameters: Value) -> Result<String, Fault> {
        let sent = self.call("send", parameters).await?;
        failure(&sent).map_or_else(|| text(&sent["timestamp"]), Err)
    }
}

pub(super) fn check_host(status: StatusCode) -> Result<(), Fault> {
    let advice = "signal-cli answers only under the address that it was started with. Put that in SIGNAL_API_URL.";
    if status == StatusCode::MISDIRECTED_REQUEST { Err(Fault::Settings(advice.into())) } else { Ok(()) }
}

/// Why a message reached nobody, if so. One that reached some of a group is not sent again.
fn failure(sent: &Value) -> Option<Fault> {
    let results =
        sent["results"].as_array().filter(|results| results.iter().all(|result| result["type"] != "SUCCESS"))?;
    let first = results.first()?;
    Some(match first["type"].as_str().unwrap_or_default() {
        "RATE_LIMIT_FAILURE" => Fault::limited(first["retryAfterSeconds"].as_f64(), true),
        "NETWORK_FAILURE" => Fault::Passing("signal-cli cannot reach Signal.".into()),
        "UNREGISTERED_FAILURE" => Fault::Refused("That account is no longer on Signal.".into()),
        "IDENTITY_FAILURE" => {
            Fault::Refused("Their safety number has changed. Trust the new one in signal-cli.".into())
        }
        _ => Fault::Refused("Signal did not take the message.".into()),
    })
}
