//! How an operation reaches the server, and what comes back.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

/// Turns a GraphQL request into its response: in process while the server renders, over HTTP in the browser.
#[derive(Clone)]
pub struct Executor(Arc<dyn Fn(Value) -> BoxFuture<'static, Value> + Send + Sync>);

/// A response's `data`, or its first error.
pub(super) type Answer = Result<Value, Failure>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Failure {
    /// A sentence fit to show.
    pub(crate) message: String,
    /// The input field at fault.
    pub(crate) field: Option<String>,
}

impl Executor {
    pub fn new(execute: impl Fn(Value) -> BoxFuture<'static, Value> + Send + Sync + 'static) -> Self {
        Self(Arc::new(execute))
    }

    pub(super) async fn run(self, request: Value) -> Answer {
        let mut response = (self.0)(request).await;
        let error = &response["errors"][0];
        if let Some(message) = error["message"].as_str() {
            let field = error["extensions"]["field"].as_str().map(Into::into);
            return Err(Failure { message: message.into(), field });
        }
        Ok(response.get_mut("data").map(Value::take).unwrap_or_default())
    }
}

pub(super) fn decode<T: DeserializeOwned>(answer: Answer) -> Result<T, Failure> {
    T::deserialize(&answer?).map_err(|error| Failure {
        message: format!("The server's answer does not fit this page ({error}). Reload the page."),
        field: None,
    })
}
