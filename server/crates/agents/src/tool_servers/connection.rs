//! One connection to a server of either protocol era. Nothing leaves here with a secret in it.

use std::collections::HashMap;
use std::time::Duration;

use muster_domain::tool_servers::{Address, Definition, Endpoint};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::ServiceError;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, Implementation, JsonObject,
    ProtocolVersion, Tool,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use secrecy::ExposeSecret;
use tokio::time::timeout;

use super::Redactor;
use super::answer::Answer;
use super::faults::Fault;
use super::program::Program;

pub(super) const MAX_MESSAGE_BYTES: usize = 16 * 1024 * 1024;
/// To start and list its tools. `npx` and `uvx` may have to download it first.
const START_TIME: Duration = Duration::from_secs(60);
const RESUME_TIME: Duration = Duration::from_secs(15);
const CLOSE_TIME: Duration = Duration::from_secs(2);

type Client = RunningService<RoleClient, ClientConfig>;

/// Dropping it kills its program.
pub(crate) struct Connection {
    client: Client,
    program: Option<Program>,
    redactor: Redactor,
}

impl Connection {
    /// Also lists the server's tools. The error is a sentence.
    pub(super) async fn open(endpoint: &Endpoint) -> Result<(Self, Vec<Definition>), String> {
        let either_era =
            ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
        let opened = match Self::start(endpoint, either_era).await {
            // Some older servers quit if the first thing that they hear is not `initialize`.
            Err((Fault::HungUp, _)) => Self::start(endpoint, ClientLifecycleMode::Initialize).await,
            opened => opened,
        };
        match opened {
            Ok(opened) => Ok(opened),
            Err((fault, program)) => Err(fault.explain(program, &Redactor::of(endpoint)).await),
        }
    }

    /// Lists the tools again, unless the server has gone away meanwhile.
    pub(super) async fn resume(self) -> Option<(Self, Vec<Definition>)> {
        self.client.clear_response_cache().await;
        within(RESUME_TIME, list(&self.client, &self.redactor)).await.ok().map(|tools| (self, tools))
    }

    /// Sends the call once. With an error, nobody knows whether it had its effect, and the connection is over.
    pub(crate) async fn call(
        self,
        tool: &str,
        arguments: JsonObject,
        limit: Duration,
    ) -> Result<(Self, Answer), String> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let call = async {
            match self.client.call_tool_once(request).await {
                Ok(CallToolResponse::Complete(result)) => Ok(Answer::of(result)),
                Ok(_) => {
                    Ok(Answer::failure("The tool wants more input or a later visit, which Muster cannot give it."))
                }
                Err(ServiceError::McpError(error)) => {
                    Ok(Answer::failure(format!("The call failed with error {}: {}", error.code.0, error.message)))
                }
                Err(error) => Err(error.into()),
            }
        };
        match within(limit, call).await.map(|answer| answer.fit_to_keep(&self.redactor)) {
            Ok(answer) => Ok((self, answer)),
            Err(fault) => Err(fault.explain(self.program, &self.redactor).await),
        }
    }

    /// A program gets a moment to tidy up after its input ends.
    pub(super) async fn close(self) {
        let Self { client, mut program, .. } = self;
        let goodbye = async {
            drop(client.cancel().await);
            if let Some(program) = &mut program {
                program.ended().await;
            }
        };
        _ = timeout(CLOSE_TIME, goodbye).await;
    }

    async fn start(
        endpoint: &Endpoint,
        lifecycle: ClientLifecycleMode,
    ) -> Result<(Self, Vec<Definition>), (Fault, Option<Program>)> {
        let (redactor, mut program) = (Redactor::of(endpoint), None);
        let muster = Implementation::new("muster", env!("CARGO_PKG_VERSION"));
        let muster = ClientConfig::new(ClientCapabilities::default(), muster)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let start = async {
            let client = match &endpoint.address {
                Address::Command(script) => {
                    let (started, transport) = Program::start(script, &endpoint.secrets).map_err(Fault::other)?;
                    program = Some(started);
                    muster.serve_with_lifecycle(transport, lifecycle).await?
                }
                Address::Url(url) => muster.serve_with_lifecycle(over_http(url, endpoint)?, lifecycle).await?,
            };
            list(&client, &redactor).await.map(|tools| (client, tools))
        };
        match within(START_TIME, start).await {
            Ok((client, tools)) => Ok((Self { client, program, redactor }, tools)),
            Err(fault) => Err((fault, program)),
        }
    }
}

/// rmcp's client follows redirects only within the origin, so the headers go nowhere else.
fn over_http(url: &str, endpoint: &Endpoint) -> Result<StreamableHttpClientTransport<reqwest::Client>, Fault> {
    let mut headers = HashMap::new();
    for (name, value) in &endpoint.secrets {
        let mut value = HeaderValue::try_from(value.expose_secret()).map_err(Fault::other)?;
        value.set_sensitive(true);
        headers.insert(HeaderName::try_from(name).map_err(Fault::other)?, value);
    }
    let config = StreamableHttpClientTransportConfig::with_uri(url)
        .custom_headers(headers)
        .max_json_response_size(MAX_MESSAGE_BYTES)
        .max_sse_event_size(MAX_MESSAGE_BYTES);
    Ok(StreamableHttpClientTransport::from_config(config))
}

async fn list(client: &Client, redactor: &Redactor) -> Result<Vec<Definition>, Fault> {
    let define = |tool: Tool| Definition {
        name: redactor.text(&tool.name),
        description: redactor.text(tool.description.as_deref().unwrap_or_default()),
        parameters: redactor.object(&tool.input_schema),
    };
    Ok(client.list_all_tools().await?.into_iter().map(define).collect())
}

async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    timeout(limit, work).await.unwrap_or(Err(Fault::Silent(limit)))
}
