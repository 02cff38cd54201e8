//! The MCP server, for both eras of the protocol.
//!
//! One `handler` speaks the protocol, and asks a [`Source`] for all that depends on who calls. Behind `/mcp` that is
//! the `local` records. For `muster mcp` it is a `remote` server's `/mcp`.

mod handler;
mod http;
mod local;
mod prompts;
mod remote;
mod resources;
mod visitor;
pub(crate) mod wire;

use futures::stream::BoxStream;
pub use http::{MAX_BYTES, Service, service};
pub use prompts::skill;
pub use remote::serve_stdio;
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResult, ReadResourceResult, Tool};
pub use visitor::Visitor;

/// The context of one request.
type Request = rmcp::service::RequestContext<rmcp::RoleServer>;
type Answer<T> = Result<T, ErrorData>;

#[async_trait::async_trait]
trait Source: Send + Sync {
    async fn tools(&self, request: &Request) -> Answer<Vec<Tool>>;

    async fn call(&self, request: &Request, call: CallToolRequestParams) -> Answer<CallToolResult>;

    async fn read(&self, request: &Request, uri: String) -> Answer<ReadResourceResult>;

    /// Each of the resources whenever it may have changed, for as long as the caller may see it.
    async fn changes(&self, request: &Request, uris: Vec<String>) -> Answer<BoxStream<'static, String>>;
}
