//! What to paste into an MCP client, so that it joins as an outside agent.

use async_graphql::SimpleObject;
use serde_json::{Value, json};

const TOKEN: &str = "YOUR_AGENT_TOKEN";

#[derive(SimpleObject)]
pub(crate) struct ClientGuide {
    name: &'static str,
    /// Where the text goes.
    advice: &'static str,
    /// `YOUR_AGENT_TOKEN` stands for the token.
    text: String,
}

pub(crate) fn guides(origin: &str, skill: String) -> Vec<ClientGuide> {
    let (url, bearer) = (format!("{origin}/mcp"), format!("Bearer {TOKEN}"));
    let servers = |muster: Value| format!("{:#}", json!({ "mcpServers": { "muster": muster } }));
    vec![
        ClientGuide {
            name: "Claude Code",
            advice: "Run this in your checkout of the repository.",
            text: format!(r#"claude mcp add --transport http muster "{url}" --header "Authorization: {bearer}""#),
        },
        ClientGuide {
            name: "Claude Desktop",
            advice: "Add this to claude_desktop_config.json (Settings, Developer, Edit Config), with the full path \
                     of muster on that computer as the command. Then restart Claude.",
            text: servers(json!({
                "command": "muster",
                "args": ["mcp"],
                "env": { "MUSTER_URL": origin, "MUSTER_TOKEN": TOKEN },
            })),
        },
        ClientGuide {
            name: "Codex",
            advice: "Add this to ~/.codex/config.toml.",
            text: format!("[mcp_servers.muster]\nurl = \"{url}\"\nhttp_headers = {{ Authorization = \"{bearer}\" }}"),
        },
        ClientGuide {
            name: "Cursor",
            advice: "Add this to ~/.cursor/mcp.json.",
            text: servers(json!({ "url": url, "headers": { "Authorization": bearer } })),
        },
        ClientGuide {
            name: "A team in Claude Code",
            advice: "Connect Claude Code, and save this skill as ~/.claude/skills/muster-team/SKILL.md. \
                     Then type /muster-team and your goal.",
            text: skill,
        },
    ]
}
