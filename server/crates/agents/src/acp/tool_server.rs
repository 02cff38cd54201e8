//! Muster's tools for a program, over MCP. A call only becomes an event: its run carries it out.

use std::sync::Arc;

use futures::{StreamExt, stream};
use muster_domain::runs::ToolSpec;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::io::AsyncReadExt;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{mpsc, oneshot};

use super::Call;
use crate::mcp::wire;
use crate::tools::Report;

/// What programs know the server, and Muster, by.
pub(super) const NAME: &str = "muster";
/// A program has tools of its own for these.
const ON_CHECKOUT: [&str; 7] =
    ["read_file", "list_directory", "search_files", "git_diff", "write_file", "edit_file", "execute_command"];
const MAX_CONNECTIONS: usize = 8;
/// All that one connection may send, which also bounds a single message.
const MAX_RECEIVED_BYTES: u64 = 128 << 20;

#[derive(Clone)]
struct ToolServer {
    tools: Arc<[Tool]>,
    calls: mpsc::Sender<Call>,
}

/// Serves those of a run's tools that a program lacks, until it is dropped.
pub(super) fn serve(
    listener: UnixListener,
    offered: &[ToolSpec],
    calls: mpsc::Sender<Call>,
) -> impl Future<Output = ()> + Send + use<> {
    let server = ToolServer { tools: served(offered).map(wire::tool).collect(), calls };
    let clients = stream::unfold(listener, async |listener| Some((listener.accept().await.ok()?.0, listener)));
    clients.for_each_concurrent(MAX_CONNECTIONS, move |client| server.clone().attend(client))
}

/// Whether this is a program's own name for a call to one of them, such as `mcp__muster__ask_human` or `ask_human(…)`.
pub(crate) fn is_served(offered: &[ToolSpec], title: &str) -> bool {
    let name = title.split('(').next().unwrap_or_default().trim_end();
    served(offered).any(|tool| name == tool.name || name.contains(NAME) && name.ends_with(&tool.name))
}

fn served(offered: &[ToolSpec]) -> impl Iterator<Item = &ToolSpec> {
    offered.iter().filter(|tool| !ON_CHECKOUT.contains(&tool.name.as_str()))
}

impl ToolServer {
    async fn attend(self, client: UnixStream) {
        let (incoming, outgoing) = client.into_split();
        if let Ok(running) = self.serve((incoming.take(MAX_RECEIVED_BYTES), outgoing)).await {
            drop(running.waiting().await);
        }
    }
}

impl ServerHandler for ToolServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(NAME, env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.to_vec()).with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name.into_owned();
        if self.tools.iter().all(|tool| tool.name != name) {
            return Err(ErrorData::invalid_params("There is no tool of that name.", None));
        }
        let (arguments, (reply, replied)) =
            (Value::Object(request.arguments.unwrap_or_default()).to_string(), oneshot::channel());
        let ended = Report::refusal(&name, "Your turn is being ended, so this was not done.");
        drop(self.calls.send(Call { name, arguments, id: None, reply, abandoned: context.ct }).await);
        Ok(wire::result(replied.await.unwrap_or(ended)).into())
    }
}
