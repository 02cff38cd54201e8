//! OpenClaw and Hermes Agent as they come, but for what they would fetch. Each is asked through its own HTTP chat
//! endpoint, and keeps the history itself.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use muster_testkit::{Client, ScriptedModel};
use reqwest::Method;
use serde_json::{Value, json};

use super::Assistant;
use crate::model::BareModel;
use crate::peer::{Home, Server, node};

/// Free, since the network is the benchmark's own.
const PORT: u16 = 18789;
const TOKEN: &str = "made-up-token-of-a-gateway-on-loopback";
const CONTEXT_TOKENS: u32 = 200_000;
/// The resolution of the measured start-up time.
const READY_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_START: Duration = Duration::from_secs(180);

pub(super) const OPENCLAW: Peer =
    Peer { name: "OpenClaw", id: "openclaw", ready: "/readyz", configure: configure_openclaw, command: openclaw };
pub(super) const HERMES: Peer =
    Peer { name: "Hermes Agent", id: "hermes", ready: "/health", configure: configure_hermes, command: hermes };

pub(super) struct Peer {
    pub(super) name: &'static str,
    /// Names its folder among the peers, and is the model that its endpoint is asked for.
    id: &'static str,
    ready: &'static str,
    /// Takes the model's address.
    configure: fn(&Home, &str),
    /// Takes its folder.
    command: fn(&Home, &Path) -> Command,
}

pub(super) struct Gateway {
    peer: &'static Peer,
    installed: PathBuf,
    client: Client,
    conversations: usize,
    server: Option<Server>,
    home: Home,
}

impl Gateway {
    pub(super) fn new(peer: &'static Peer, installed: &Path, model: &BareModel) -> Self {
        let home = Home::new();
        (peer.configure)(&home, &model.url());
        let client = Client::new(format!("http://127.0.0.1:{PORT}")).with_token(Some(TOKEN));
        Self { peer, installed: installed.join(peer.id), client, conversations: 0, server: None, home }
    }

    async fn is_ready(&self) -> bool {
        let response = self.client.http(Method::GET, self.peer.ready).send().await;
        response.is_ok_and(|response| response.status().is_success())
    }
}

impl Assistant for Gateway {
    type Conversation = String;

    async fn start(&mut self) -> Duration {
        let mut command = (self.peer.command)(&self.home, &self.installed);
        let began = Instant::now();
        self.server = Some(self.home.serve(self.peer.name, command.args(["gateway", "run"])));
        while !self.is_ready().await {
            let may_yet = self.server.as_mut().is_some_and(Server::is_running) && began.elapsed() < LONGEST_START;
            assert!(may_yet, "{} did not become ready", self.peer.name);
            tokio::time::sleep(READY_PAUSE).await;
        }
        began.elapsed()
    }

    fn pid(&self) -> u32 {
        self.server.as_ref().expect("a running peer").pid()
    }

    async fn conversation(&mut self) -> String {
        self.conversations += 1;
        format!("conversation-{}", self.conversations)
    }

    /// OpenClaw tells conversations apart by `user`, and Hermes by the header.
    async fn ask(&self, conversation: &String, text: &str) -> String {
        let messages = [json!({ "role": "user", "content": text })];
        let body = json!({ "model": self.peer.id, "user": conversation, "messages": messages });
        let request = self.client.http(Method::POST, "/v1/chat/completions").json(&body);
        let response = request.header("X-Hermes-Session-Id", conversation).send().await;
        let answer: Value = response.expect("the peer to answer").json().await.expect("JSON");
        answer["choices"][0]["message"]["content"].as_str().map_or_else(|| answer.to_string(), Into::into)
    }

    async fn stop(&mut self) {
        self.server = None;
    }
}

fn configure_openclaw(home: &Home, url: &str) {
    let name = ScriptedModel::NAME;
    let models = [json!({ "id": name, "name": name, "contextWindow": CONTEXT_TOKENS, "maxTokens": 8192 })];
    let provider =
        json!({ "baseUrl": url, "apiKey": ScriptedModel::KEY, "api": "openai-completions", "models": models });
    let configuration = json!({
        "gateway": {
            "mode": "local", "bind": "loopback", "port": PORT, "auth": { "mode": "token", "token": TOKEN },
            "http": { "endpoints": { "chatCompletions": { "enabled": true } } },
        },
        "models": { "providers": { "bench": provider }, "catalogRefresh": { "enabled": false } },
        "agents": { "defaults": { "model": { "primary": format!("bench/{name}") } } },
        // Otherwise it goes to /tmp.
        "logging": { "file": home.path().join("openclaw.log") },
        "update": { "checkOnStart": false },
        "telemetry": { "enabled": false },
    });
    home.write(".openclaw", "openclaw.json", &configuration.to_string());
}

fn openclaw(home: &Home, installed: &Path) -> Command {
    let mut command = home.command(&node(installed));
    command.arg(installed.join("node_modules/openclaw/openclaw.mjs")).env("OPENCLAW_DISABLE_BONJOUR", "1");
    command
}

fn configure_hermes(home: &Home, url: &str) {
    let configuration = json!({
        "model": {
            "provider": "custom", "default": ScriptedModel::NAME, "base_url": url, "api_key": ScriptedModel::KEY,
            "context_length": CONTEXT_TOKENS,
        },
        "model_catalog": { "enabled": false },
        "security": { "allow_lazy_installs": false, "tirith_enabled": false },
    });
    home.write(".hermes", "config.yaml", &configuration.to_string());
}

fn hermes(home: &Home, installed: &Path) -> Command {
    let mut command = home.command(&installed.join("bin/hermes"));
    command.env("API_SERVER_ENABLED", "true").env("API_SERVER_PORT", PORT.to_string()).env("API_SERVER_KEY", TOKEN);
    command
}
