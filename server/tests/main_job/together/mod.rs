//! Agents that write to each other, and outside agents that join over MCP.

mod door;
mod lifecycle;
mod messages;
mod storage;
mod tasks;
mod waking;

use muster_testkit::{Mcp, ModelRequest, Task};
use serde_json::{Value, json};

use crate::Shop;

const PATCH: &str = "--- a/greeting.txt\n+++ b/greeting.txt\n@@ -1 +1 @@\n-Hello.\n+Welcome!";

/// A shop with three outside agents on one token.
struct Crew {
    shop: Shop,
    lead: Mcp,
    coder: Mcp,
    reviewer: Mcp,
}

impl Crew {
    async fn join() -> Self {
        Self::of(Shop::open().await, "").await
    }

    /// `more` has further arguments for the token.
    async fn of(shop: Shop, more: &str) -> Self {
        let token = shop.world.agent_token(&shop.workspace, more).await;
        let lead = token.register("boss", "lead").await;
        Self {
            lead,
            coder: token.register("maker", "coder").await,
            reviewer: token.register("critic", "reviewer").await,
            shop,
        }
    }

    /// One that the lead has created and the coder has claimed.
    async fn claimed(&self, title: &str) -> Task {
        let created = self.lead.call("task_create", json!({ "title": title, "role": "coder" })).await;
        let task = Task { id: number_after(&created, "#").to_string() };
        self.coder.call("task_claim", json!({ "task": task.id })).await;
        task
    }
}

impl Shop {
    /// As the owner. `to` has the fields of a `SendMessageInput` that say whom it is for.
    async fn write(&self, to: &str, content: &str) -> Value {
        let id = &self.workspace.id;
        self.change(&format!("sendMessage(input: {{ workspaceId: {id}, {to}, content: {} }}) {{ id }}", json!(content)))
            .await
    }

    async fn messages(&self, selection: &str) -> Vec<Value> {
        let mut page = self.read(&format!("messages(first: 200) {{ nodes {{ {selection} }} }}")).await;
        serde_json::from_value(page["nodes"].take()).unwrap()
    }

    async fn agent(&self, name: &str, selection: &str) -> Option<Value> {
        let agents = self.read(&format!("agents {{ name {selection} }}")).await;
        agents.as_array().unwrap().iter().find(|agent| agent["name"] == name).cloned()
    }
}

/// Waits for a message with this text, and marks all that came as read.
async fn hears(agent: &Mcp, text: &str) -> String {
    loop {
        let unread = agent.call("get_messages", json!({ "wait": 20 })).await;
        let ids: Vec<_> =
            unread.lines().filter(|line| line.starts_with("Message ")).map(|line| number_after(line, " ")).collect();
        assert!(!ids.is_empty(), "no message said {text:?}");
        agent.call("mark_read", json!({ "ids": ids })).await;
        if unread.contains(text) {
            return unread;
        }
    }
}

fn number_after(text: &str, mark: &str) -> i64 {
    let rest = text.split_once(mark).unwrap_or_else(|| panic!("no {mark:?} in {text:?}")).1;
    rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

/// Of the agent that answers messages in this request.
fn name(request: &ModelRequest) -> &str {
    request.system.rsplit_once("Your name is ").unwrap().1.trim_end_matches('.')
}
