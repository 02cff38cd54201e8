//! Agents calling outside MCP servers.

mod calls;
mod faults;
mod newest_era;

use std::fs;
use std::process::Stdio;

use muster_testkit::{Reply, Role, eventually, within};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::Shop;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../end2end/counterparts/tool-server.js");
const TOKEN: &str = "made-up-notebook-token";
const SAVE: &str = "mutation($input: ToolServerInput!) { saveToolServer(input: $input) { id } }";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Over {
    Stdio,
    Http,
}

/// A server on the official TypeScript SDK.
pub(crate) struct Notebook {
    folder: TempDir,
    /// A `ToolServerInput`.
    pub(crate) input: Value,
    _listener: Option<Child>,
}

impl Notebook {
    pub(crate) async fn new(over: Over) -> Self {
        let folder = tempfile::tempdir().unwrap();
        if over == Over::Stdio {
            let command = format!("PATH='{}' node '{SCRIPT}' stdio '{}'", env!("PATH"), folder.path().display());
            let secrets = json!([{ "name": "NOTEBOOK_TOKEN", "value": TOKEN }]);
            return Self {
                folder,
                input: json!({ "name": "book", "command": command, "secrets": secrets }),
                _listener: None,
            };
        }
        let mut node = Command::new("node");
        node.args([SCRIPT, "http"])
            .arg(folder.path())
            .env_clear()
            .envs([("PATH", env!("PATH")), ("NOTEBOOK_TOKEN", TOKEN)]);
        let mut listener = node.stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let mut lines = BufReader::new(listener.stdout.take().unwrap()).lines();
        let url = within("the notebook's address", lines.next_line()).await.unwrap().expect("the notebook to start");
        let secrets = json!([{ "name": "Authorization", "value": format!("Bearer {TOKEN}") }]);
        Self { folder, input: json!({ "name": "book", "url": url, "secrets": secrets }), _listener: Some(listener) }
    }

    /// Each with the id of the process that took it.
    fn log(&self) -> Vec<(String, String)> {
        let log = fs::read_to_string(self.folder.path().join("calls")).unwrap_or_default();
        log.lines().filter_map(|line| line.split_once(' ')).map(|(pid, what)| (pid.into(), what.into())).collect()
    }

    pub(crate) fn calls(&self) -> Vec<String> {
        self.log().into_iter().map(|(_, what)| what).collect()
    }

    /// Waits until no process that took a call is running. Nobody may be there to reap an orphan.
    async fn await_ended(&self) {
        for (pid, _) in self.log() {
            let ended = || async {
                let state = Command::new("ps").args(["-o", "stat=", "-p", &pid]).output().await.unwrap().stdout;
                matches!(state.trim_ascii_start().first(), None | Some(b'Z'))
            };
            eventually("the notebook's process to end", ended).await;
        }
    }
}

impl Shop {
    async fn with_notebook(over: Over, roles: &[&str], safe: bool) -> (Self, Notebook) {
        let (shop, notebook) = (Self::open().await, Notebook::new(over).await);
        shop.connect(&notebook.input).await;
        shop.grant_all(roles, safe).await;
        (shop, notebook)
    }

    pub(crate) async fn connect(&self, input: &Value) {
        self.world.graphql(SAVE, json!({ "input": input })).await;
    }

    async fn tool_server(&self) -> Value {
        self.read("toolServers { id problem secretNames tools { id name offeredAs safe } }").await[0].take()
    }

    pub(crate) async fn grant_all(&self, roles: &[&str], safe: bool) {
        let server = self.tool_server().await;
        let tools = server["tools"].as_array().unwrap().iter();
        let tools: Vec<_> = tools.map(|tool| json!({ "id": tool["id"], "roles": roles, "safe": safe })).collect();
        let mutation = "mutation($tools: [ToolAccessInput!]!) { setToolAccess(tools: $tools) { id } }";
        self.world.graphql(mutation, json!({ "tools": tools })).await;
    }

    fn coder_calls(&self, calls: impl IntoIterator<Item = Reply>) {
        self.world.model.play(Role::Coder, calls.into_iter().chain([Reply::text("Done.")]));
    }

    /// Has the coder make these calls, none of which may need an approval.
    async fn results_of(&self, calls: impl IntoIterator<Item = Reply>) -> Vec<String> {
        self.coder_calls(calls);
        self.world.await_status(&self.task().await, "COMPLETED").await;
        self.results(Role::Coder)
    }

    fn results(&self, role: Role) -> Vec<String> {
        self.world.model.requests(role).pop().unwrap().results().into_iter().map(Into::into).collect()
    }
}

fn note(text: &str) -> Reply {
    Reply::call("mcp__book__note", json!({ "text": text }))
}

fn act(how: &str) -> Reply {
    Reply::call("mcp__book__act", json!({ "how": how }))
}
