//! Calling tools at `/mcp`, written from the 2026-07-28 specification rather than on the server's own library.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{Client, Workspace, World};

const VERSION: &str = "2026-07-28";

/// One token and, for one of several agents on it, a handle.
#[derive(Clone)]
pub struct Mcp {
    client: Client,
    handle: Option<String>,
}

impl World {
    /// With a new agent token. `more` has further arguments of `createAgentToken`.
    pub async fn agent_token(&self, workspace: &Workspace, more: &str) -> Mcp {
        let create =
            format!("mutation($id: ID!) {{ createAgentToken(workspaceId: $id, name: \"laptop\" {more}) {{ token }} }}");
        let created = self.graphql(&create, json!({ "id": workspace.id })).await;
        Mcp::new(self.as_token(created["token"].as_str().expect("a token")))
    }
}

impl Mcp {
    pub fn new(client: Client) -> Self {
        Self { client, handle: None }
    }

    pub fn token(&self) -> &str {
        self.client.token().unwrap_or_default()
    }

    pub fn handle(&self) -> &str {
        self.handle.as_deref().unwrap_or_default()
    }

    /// Another agent on this token.
    pub async fn register(&self, name: &str, role: &str) -> Self {
        let told = Self::new(self.client.clone()).call("agent_register", json!({ "name": name, "role": role })).await;
        let handle = told.split("Your handle: ").nth(1).and_then(|rest| rest.split_whitespace().next());
        Self { client: self.client.clone(), handle: Some(handle.expect("a handle").into()) }
    }

    /// What the tool says. Panics if it fails.
    pub async fn call(&self, tool: &str, arguments: Value) -> String {
        self.attempt(tool, arguments).await.unwrap_or_else(|refusal| panic!("{tool} failed: {refusal}"))
    }

    /// Why the tool fails. Panics if it does not.
    pub async fn refusal(&self, tool: &str, arguments: Value) -> String {
        match self.attempt(tool, arguments).await {
            Ok(text) => panic!("{tool} should have failed, but said: {text}"),
            Err(refusal) => refusal,
        }
    }

    pub async fn attempt(&self, tool: &str, mut arguments: Value) -> Result<String, String> {
        if let Some(handle) = &self.handle {
            arguments["handle"] = handle.as_str().into();
        }
        let response = self.ask("tools/call", json!({ "name": tool, "arguments": arguments })).await;
        let text = response["result"]["content"][0]["text"].as_str();
        let text = text.unwrap_or_else(|| panic!("{tool} gave no result, but {response:#}")).to_owned();
        if response["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// The whole JSON-RPC response.
    pub async fn ask(&self, method: &str, params: Value) -> Value {
        let response = self.request(method, params).send().await.expect("an answer from /mcp");
        let (status, body) = (response.status(), response.text().await.expect("a whole answer"));
        let event = body.lines().rev().find_map(|line| line.strip_prefix("data:"));
        serde_json::from_str(event.unwrap_or(&body))
            .unwrap_or_else(|_| json!({ "status": status.as_u16(), "body": body }))
    }

    pub fn request(&self, method: &str, mut params: Value) -> RequestBuilder {
        let mut request = self.post().header("Mcp-Method", method);
        if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
            request = request.header("Mcp-Name", name);
        }
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": VERSION,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
    }

    /// With the headers that every request has, and no body.
    pub fn post(&self) -> RequestBuilder {
        let request = self.client.http(Method::POST, "/mcp").header("MCP-Protocol-Version", VERSION);
        request.header("Accept", "application/json, text/event-stream").header("Content-Type", "application/json")
    }
}
