//! A built `muster` binary with all that it talks to, driven from outside through its public names.

mod client;
mod clock;
mod mcp;
mod process;
mod setup;
mod shortcuts;
mod subscription;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Child;

use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use tempfile::TempDir;
use tokio::net::TcpSocket;

pub use client::Client;
pub use clock::TestClock;
pub use mcp::Mcp;
pub use setup::Setup;
pub use shortcuts::{Approval, Task, Teammate, Workspace};
pub use subscription::Subscription;

use crate::{Chat, ScriptedModel, Telegram};

/// A running server with an owner. Dropping it kills the server and, if the test is failing, shows its log.
pub struct World {
    pub model: ScriptedModel,
    pub telegram: Telegram,
    chats: Vec<Chat>,
    owner: Client,
    binary: PathBuf,
    environment: BTreeMap<String, String>,
    server: Option<Child>,
    /// Bound but never listening, which keeps other tests off the server's port, also across a restart.
    _port: TcpSocket,
    root: TempDir,
}

impl World {
    pub const USERNAME: &str = "owner";
    pub const PASSWORD: &str = "a long made-up passphrase";
    pub const WEBHOOK_SECRET: &str = Telegram::WEBHOOK_SECRET;

    /// A world whose model is OpenAI-compatible and whose Telegram is polled.
    pub async fn start(binary: impl AsRef<Path>) -> Self {
        Self::setup(binary).start().await
    }

    /// A world that differs from that of [`World::start`].
    pub fn setup(binary: impl AsRef<Path>) -> Setup {
        Setup::new(binary.as_ref())
    }

    /// Such as `http://127.0.0.1:40123`. It stays the same across restarts.
    pub fn url(&self) -> &str {
        self.owner.url()
    }

    /// The server's data folder.
    pub fn data(&self) -> PathBuf {
        self.root.path().join("data")
    }

    /// The server's home folder.
    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// The owner's API token.
    pub fn token(&self) -> &str {
        self.owner.token().expect("a world with an owner")
    }

    pub fn owner(&self) -> &Client {
        &self.owner
    }

    pub fn as_token(&self, token: &str) -> Client {
        self.owner.with_token(Some(token))
    }

    pub fn anonymous(&self) -> Client {
        self.owner.with_token(None)
    }

    /// As the owner: see [`Client::graphql`].
    pub async fn graphql(&self, query: &str, variables: Value) -> Value {
        self.owner.graphql(query, variables).await
    }

    /// As the owner: see [`Client::response`].
    pub async fn response(&self, query: &str, variables: Value) -> Value {
        self.owner.response(query, variables).await
    }

    /// As the owner: see [`Client::subscribe`].
    pub async fn subscribe(&self, query: &str, variables: Value) -> Subscription {
        self.owner.subscribe(query, variables).await
    }

    /// A request without credentials, which follows no redirect.
    pub fn get(&self, path: &str) -> RequestBuilder {
        self.anonymous().http(Method::GET, path)
    }

    /// A request without credentials, which follows no redirect.
    pub fn post(&self, path: &str) -> RequestBuilder {
        self.anonymous().http(Method::POST, path)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        const SHOWN_LINES: usize = 100;
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
            let chats: Vec<_> = [&*self.telegram].into_iter().chain(&self.chats).map(Chat::summary).collect();
            eprintln!("{}\n{}\nThe server's log ends:\n{tail}", self.model.summary(), chats.join("\n"));
        }
    }
}
