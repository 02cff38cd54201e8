use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::Subscription;

/// Calls the server with one API token, or with none.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    token: Option<String>,
}

impl Client {
    /// An anonymous client of the server at this URL.
    pub fn new(url: String) -> Self {
        Self { http: crate::loopback::client(), url, token: None }
    }

    pub fn with_token(&self, token: Option<&str>) -> Self {
        Self { token: token.map(Into::into), ..self.clone() }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// The value of the operation's one field. Panics on any error.
    pub async fn graphql(&self, query: &str, variables: Value) -> Value {
        only_field(query, self.response(query, variables).await)
    }

    /// The message of the first error. Panics if there is none.
    pub async fn error(&self, query: &str, variables: Value) -> String {
        let response = self.response(query, variables).await;
        let message = response["errors"][0]["message"].as_str();
        message.unwrap_or_else(|| panic!("{query}\nshould have failed, but gave {response:#}")).into()
    }

    /// The whole response, errors included. One that is not JSON becomes an error that gives its status and body.
    pub async fn response(&self, query: &str, variables: Value) -> Value {
        let request = self.http(Method::POST, "/graphql").json(&json!({ "query": query, "variables": variables }));
        let response = request.send().await.unwrap_or_else(|error| panic!("{query}\ngot no answer: {error:?}"));
        let status = response.status();
        let body = response.text().await.unwrap_or_else(|error| panic!("{query}\ngot half an answer: {error:?}"));
        serde_json::from_str(&body)
            .unwrap_or_else(|_| json!({ "errors": [{ "message": format!("HTTP {status}: {body}") }] }))
    }

    /// Starts a subscription. The protocol does not say when it is live, so pass a cursor to be sure of an event.
    pub async fn subscribe(&self, query: &str, variables: Value) -> Subscription {
        Subscription::open(self, query, variables).await
    }

    /// A request with this client's token, which follows no redirect.
    pub fn http(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }
}

pub(super) fn only_field(query: &str, mut response: Value) -> Value {
    assert!(response["errors"].is_null(), "{query}\nfailed with {:#}", response["errors"]);
    match response["data"].as_object_mut() {
        Some(data) if data.len() == 1 => data.values_mut().next().map(Value::take).unwrap_or_default(),
        _ => panic!("{query}\nshould give one field, but gave {response:#}"),
    }
}
