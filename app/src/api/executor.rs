//! How an operation reaches the server.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::Value;

/// Turns a GraphQL request into its response: in process while the server renders, over HTTP in the browser.
#[derive(Clone)]
pub struct Executor(pub(super) Arc<dyn Fn(Value) -> BoxFuture<'static, Value> + Send + Sync>);

impl Executor {
    pub fn new(execute: impl Fn(Value) -> BoxFuture<'static, Value> + Send + Sync + 'static) -> Self {
        Self(Arc::new(execute))
    }
}
