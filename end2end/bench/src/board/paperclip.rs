//! Paperclip as it comes: no login, and its embedded PostgreSQL.

use std::path::Path;

use futures::{StreamExt, stream};
use muster_testkit::{Client, eventually};
use reqwest::Method;
use serde_json::{Value, json};

use super::{CARD_TEXT, Product, Visit};
use crate::peer::{Home, Server, node};

const ORIGIN: &str = "http://127.0.0.1:3100";
const QUIET: [(&str, &str); 4] = [
    ("PAPERCLIP_ANNOUNCEMENTS_ENABLED", "false"),
    ("PAPERCLIP_NO_BROWSER", "1"),
    ("PAPERCLIP_TELEMETRY_DISABLED", "1"),
    ("PAPERCLIP_UPDATE_CHECK", "0"),
];
const COLUMNS: [&str; 7] = ["backlog", "todo", "in_progress", "in_review", "blocked", "done", "cancelled"];
/// As many as a browser opens to one host.
const CONNECTIONS: usize = 6;

pub(super) struct Paperclip {
    client: Client,
    company: String,
    /// Stands for the company in a page's address.
    prefix: String,
    _server: Server,
    _home: Home,
}

impl Paperclip {
    pub(super) async fn start(installed: &Path) -> Self {
        let (installed, home, client) = (installed.join("paperclip"), Home::new(), Client::new(ORIGIN.into()));
        let mut command = home.command(&node(&installed));
        command.arg(installed.join("node_modules/paperclipai/dist/index.js")).envs(QUIET);
        let server = home.serve("Paperclip", command.args(["onboard", "--yes", "--no-install-service"]));
        let healthy = || async {
            let health: Value = client.http(Method::GET, "/api/health").send().await.ok()?.json().await.ok()?;
            (health["status"] == "ok").then_some(())
        };
        eventually("Paperclip to start", healthy).await;
        let company = call(&client, Method::POST, "/api/companies", json!({ "name": "Shop" })).await;
        Self {
            company: text(&company["id"]),
            prefix: text(&company["issuePrefix"]),
            client,
            _server: server,
            _home: home,
        }
    }

    fn issues(&self) -> String {
        format!("/api/companies/{}/issues", self.company)
    }
}

impl Product for Paperclip {
    async fn create(&self, title: String) -> String {
        text(&call(&self.client, Method::POST, &self.issues(), json!({ "title": title, "status": "todo" })).await["id"])
    }

    async fn cancel(&self, id: String) {
        call(&self.client, Method::PATCH, &format!("/api/issues/{id}"), json!({ "status": "cancelled" })).await;
    }

    /// Its board asks for a list of all tasks, and for one of each column.
    async fn load(&self) {
        let columns = COLUMNS.map(|status| format!("limit=200&status={status}"));
        let lists = ["limit=100&offset=0&sortField=updated&sortDir=desc".into()].into_iter().chain(columns);
        let fetch = async |list: String| {
            let path = format!("{}?includeRoutineExecutions=true&view=compact&{list}", self.issues());
            let response = self.client.http(Method::GET, &path).send().await.and_then(|it| it.error_for_status());
            response.expect("a list").text().await.expect("its body")
        };
        let bodies: Vec<_> = stream::iter(lists).map(fetch).buffer_unordered(CONNECTIONS).collect().await;
        assert!(bodies.iter().any(|body| body.contains(CARD_TEXT)));
    }

    fn visit(&self) -> Visit {
        // Otherwise the page shows a list.
        let view = [format!("paperclip:issues-view:{}", self.company), json!({ "viewMode": "board" }).to_string()];
        let usable = r#"[aria-label="Board view"][aria-pressed="true"]"#;
        Visit { url: format!("{ORIGIN}/{}/issues", self.prefix), cookie: None, storage: Some(view), usable }
    }
}

async fn call(client: &Client, method: Method, path: &str, body: Value) -> Value {
    let response = client.http(method, path).json(&body).send().await.and_then(|response| response.error_for_status());
    response.expect("Paperclip to agree").json().await.expect("JSON")
}

fn text(value: &Value) -> String {
    value.as_str().expect("a string").into()
}
