//! A server on rmcp that speaks only the revision without a handshake.

use std::borrow::Cow;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use muster_testkit::Loopback;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult, PaginatedRequestParams,
    ProtocolVersion, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use tokio::net::TcpListener;

use super::note;
use crate::Shop;

struct Newest;

impl ServerHandler for Newest {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        vec![ProtocolVersion::LATEST].into()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let schema =
            json!({ "type": "object", "properties": { "text": { "type": "string", "x-mcp-header": "Text" } } });
        Ok(ListToolsResult::with_all_items(vec![Tool::new(
            "note",
            "Writes a note.",
            schema.as_object().unwrap().clone(),
        )]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let said = format!("{} in {}", request.arguments.unwrap()["text"], context.protocol_version().unwrap());
        Ok(CallToolResult::success(vec![ContentBlock::text(said)]).into())
    }
}

async fn assert_works(field: &str, address: &str) {
    let shop = Shop::open().await;
    shop.connect(&json!({ "name": "book", field: address })).await;
    shop.grant_all(&["coder"], true).await;
    assert_eq!(shop.results_of([note("one"), note("two")]).await, [r#""one" in 2026-07-28"#, r#""two" in 2026-07-28"#]);
}

#[tokio::test]
async fn it_is_called_over_http() {
    let service = StreamableHttpService::new(
        || Ok(Newest),
        Arc::new(NeverSessionManager::default()),
        StreamableHttpServerConfig::default(),
    );
    assert_works("url", Loopback::serve(Router::new().fallback_service(service)).await.url()).await;
}

#[tokio::test]
async fn it_is_called_over_stdio() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let relay =
        format!("bash -c 'exec 3<>/dev/tcp/127.0.0.1/{}; cat <&3 & cat >&3'", listener.local_addr().unwrap().port());
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(async move { Newest.serve(stream).await.ok()?.waiting().await.ok() });
        }
    });
    assert_works("command", &relay).await;
}
