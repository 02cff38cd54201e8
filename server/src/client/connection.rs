//! Asking the server.

use std::error::Error;
use std::iter;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest::{Client, redirect};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use url::Url;

use super::Result;
use super::failure::{Failure, Kind};
use crate::cli;

const PATIENCE: Duration = Duration::from_secs(30);
/// The most that the server gives.
const PAGE_SIZE: usize = 200;

pub(super) struct Connection {
    http: Client,
    origin: String,
}

/// It sends the token with each request.
pub(super) fn http(url: &Url) -> Result<Client> {
    let token = cli::secret_variable("MUSTER_TOKEN");
    let bearer = token.and_then(|token| HeaderValue::try_from(format!("Bearer {}", token.expose_secret().trim())).ok());
    let missing = "Set MUSTER_TOKEN to an API token. `muster init` prints one, and Settings makes more.";
    let headers = HeaderMap::from_iter([(AUTHORIZATION, bearer.ok_or(Failure::new(Kind::Denied, missing))?)]);
    let mut http =
        Client::builder().default_headers(headers).redirect(redirect::Policy::none()).connect_timeout(PATIENCE);
    if url.scheme() == "http" {
        // A proxy could read the token, and loading certificates would be most of the command's time.
        http = http.no_proxy().tls_certs_only([]);
    }
    http.build().map_err(Failure::other)
}

impl Connection {
    pub(super) fn new(url: &Url) -> Result<Self> {
        Ok(Self { http: http(url)?, origin: url.origin().ascii_serialization() })
    }

    /// The address of a page of the dashboard.
    pub(super) fn link(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    /// Returns the response's `data`.
    pub(super) async fn ask(&self, query: &str, variables: &Value) -> Result<Value> {
        let request = self.http.post(self.link("/graphql")).json(&json!({ "query": query, "variables": variables }));
        let response = request.timeout(PATIENCE).send().await.map_err(|error| self.silence(&error))?;
        let status = response.status();
        let body = response.bytes().await.map_err(|error| self.silence(&error))?;
        let mut body: Value = serde_json::from_slice(&body).unwrap_or_default();
        if let Some(error) = body["errors"].get(0) {
            return Err(Failure::from_error(error));
        }
        body.get_mut("data").map(Value::take).ok_or_else(|| {
            Failure::new(Kind::NoAnswer, format!("{} answered {status}, but not as Muster does.", self.origin))
        })
    }

    /// Up to `limit` nodes of the connection that the query calls `page`, which takes `$first` and `$after`.
    pub(super) async fn list(&self, query: &str, mut variables: Value, limit: usize) -> Result<Listing> {
        let mut listing = Listing { nodes: Vec::new(), more: true };
        while listing.more && listing.nodes.len() < limit {
            variables["first"] = PAGE_SIZE.min(limit - listing.nodes.len()).into();
            let page = &self.ask(query, &variables).await?["page"];
            listing.nodes.extend(page["nodes"].as_array().into_iter().flatten().cloned());
            listing.more = page["pageInfo"]["hasNextPage"] == true;
            variables["after"] = page["pageInfo"]["endCursor"].clone();
        }
        Ok(listing)
    }

    fn silence(&self, error: &dyn Error) -> Failure {
        let cause = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        let message = format!("Muster did not answer at {}: {cause}. Check that it runs, and MUSTER_URL.", self.origin);
        Failure::new(Kind::NoAnswer, message)
    }
}

pub(super) struct Listing {
    pub(super) nodes: Vec<Value>,
    pub(super) more: bool,
}
