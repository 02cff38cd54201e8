//! How an operation reaches the server, and what comes back.

use std::sync::Arc;

use cynic::Operation;
use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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

pub(super) fn request<Q, V: Serialize>(operation: Operation<Q, V>) -> Value {
    fn join(query: String, name: Option<&str>, variables: Option<Value>) -> Value {
        json!({ "query": query, "operationName": name, "variables": variables })
    }
    join(operation.query, operation.operation_name.as_deref(), serde_json::to_value(&operation.variables).ok())
}
