//! `muster mcp`: MCP over stdio, as a client of a server's `/mcp`. Towards that it keeps no session, so it outlasts
//! the server's restarts, and can be started before it.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ProtocolVersion, ReadResourceRequestParams, ReadResourceResult,
    ServerNotification, SubscriptionFilter, Tool,
};
use rmcp::service::{
    ClientLifecycleMode, RunningService, ServerInitializeError, Subscription, serve_client_with_lifecycle,
};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, stdio};
use rmcp::{ErrorData, Peer, RoleClient, ServiceError, ServiceExt};
use tokio::sync::Mutex;

use super::handler::Handler;
use super::{Answer, MAX_BYTES, Request, Source};

/// Each of a client's agents may be waiting for a message.
const CALLS_AT_ONCE: usize = 512;
const RECONNECT_PAUSE: Duration = Duration::from_secs(2);

/// Serves until stdin closes. `http` has to send the token.
pub async fn serve_stdio(http: reqwest::Client, url: String) -> anyhow::Result<()> {
    let remote = Remote(Arc::new(Upstream { http, url, client: Mutex::default() }));
    // A line that is too long has no id to be answered by, so the server is left to refuse all that it can.
    let ((input, output), longest) = (stdio(), 4 * MAX_BYTES);
    let transport = AsyncRwTransport::new_server(input, output).with_max_line_length(longest);
    match Handler::new(Arc::new(remote)).serve(transport).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        started => Ok(started?.waiting().await.map(drop)?),
    }
}

struct Remote(Arc<Upstream>);

struct Upstream {
    http: reqwest::Client,
    url: String,
    client: Mutex<Option<RunningService<RoleClient, ()>>>,
}

#[async_trait::async_trait]
impl Source for Remote {
    async fn tools(&self, _: &Request) -> Answer<Vec<Tool>> {
        self.0.peer().await?.list_all_tools().await.map_err(|error| self.0.failure(error))
    }

    async fn call(&self, _: &Request, call: CallToolRequestParams) -> Answer<CallToolResult> {
        let own = CallToolRequestParams::new(call.name).with_arguments(call.arguments.unwrap_or_default());
        let result = self.0.peer().await?.call_tool(own).await.map_err(|error| self.0.failure(error))?;
        Ok(if result.is_error == Some(true) {
            CallToolResult::error(result.content)
        } else {
            CallToolResult::success(result.content)
        })
    }

    async fn read(&self, _: &Request, uri: String) -> Answer<ReadResourceResult> {
        match self.0.peer().await?.read_resource(ReadResourceRequestParams::new(uri)).await {
            Ok(result) => Ok(ReadResourceResult::new(result.contents)),
            // The handler gives it the code of its own client's era.
            Err(ServiceError::McpError(error)) if error.code == rmcp::model::ErrorCode::INVALID_PARAMS => {
                Err(ErrorData::resource_not_found(error.message, error.data))
            }
            Err(error) => Err(self.0.failure(error)),
        }
    }

    async fn changes(&self, _: &Request, uris: Vec<String>) -> Answer<BoxStream<'static, String>> {
        let (upstream, mut subscription) = (self.0.clone(), self.0.listen(&uris).await?);
        let changes = async_stream::stream! {
            loop {
                while let Ok(Some(notice)) = subscription.next().await {
                    if let ServerNotification::ResourceUpdatedNotification(notice) = notice {
                        yield notice.params.uri;
                    }
                }
                subscription = upstream.listen_again(&uris).await;
                // Anything may have changed meanwhile.
                for uri in &uris {
                    yield uri.clone();
                }
            }
        };
        Ok(changes.boxed())
    }
}

impl Upstream {
    async fn peer(&self) -> Answer<Peer<RoleClient>> {
        let mut client = self.client.lock().await;
        if let Some(open) = client.as_ref().filter(|client| !client.is_transport_closed()) {
            return Ok(open.peer().clone());
        }
        let config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            .max_concurrent_requests(CALLS_AT_ONCE)
            .max_json_response_size(MAX_BYTES);
        let transport = StreamableHttpClientTransport::with_client(self.http.clone(), config);
        let stateless = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
        let opened =
            serve_client_with_lifecycle((), transport, stateless).await.map_err(|error| self.silence(&error))?;
        Ok(client.insert(opened).peer().clone())
    }

    async fn listen(&self, uris: &[String]) -> Answer<Subscription> {
        let wanted = SubscriptionFilter::builder().resource_subscriptions(uris).build();
        self.peer().await?.listen(wanted).await.map_err(|error| self.failure(error))
    }

    async fn listen_again(&self, uris: &[String]) -> Subscription {
        loop {
            tokio::time::sleep(RECONNECT_PAUSE).await;
            if let Ok(subscription) = self.listen(uris).await {
                return subscription;
            }
        }
    }

    fn failure(&self, error: ServiceError) -> ErrorData {
        if let ServiceError::McpError(answered) = error { answered } else { self.silence(&error) }
    }

    /// rmcp wraps the cause in the names of its own types.
    fn silence(&self, error: &dyn Error) -> ErrorData {
        let words = error.to_string();
        let cause = words.rsplit_once("] error: ").map_or(words.as_str(), |(_, cause)| cause);
        let advice = "Check that it runs, and MUSTER_URL and MUSTER_TOKEN";
        ErrorData::internal_error(format!("Muster at {} did not take the call: {cause}. {advice}.", self.url), None)
    }
}
