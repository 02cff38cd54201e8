//! What the common programs need. An admin sees all of it, and may change it, before it is saved.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    pub command: &'static str,
    pub hosts: &'static [&'static str],
    /// The variable or file that it is usually signed in with.
    pub login: &'static str,
    /// How to install it and sign it in, in Markdown.
    pub guide: &'static str,
}

pub const PRESETS: [Preset; 6] = [
    Preset {
        name: "Claude",
        // Otherwise it hides Muster's tools behind a search.
        command: "ENABLE_TOOL_SEARCH=false CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 claude-agent-acp",
        hosts: &["api.anthropic.com:443"],
        login: "CLAUDE_CODE_OAUTH_TOKEN",
        guide: "On the server, with Node 22: `npm install -g @agentclientprotocol/claude-agent-acp`. Then run \
            `claude setup-token` anywhere, and paste the token. For a key, name it `ANTHROPIC_API_KEY` instead.",
    },
    Preset {
        name: "Codex",
        // Its own sandbox cannot be relied on to start inside Muster's.
        command: r#"INITIAL_AGENT_MODE=agent-full-access DEFAULT_AUTH_REQUEST='{"methodId":"api-key"}' codex-acp"#,
        hosts: &["api.openai.com:443", "auth.openai.com:443", "chatgpt.com:443"],
        login: "~/.codex/auth.json",
        guide: "On the server: `npm install -g @agentclientprotocol/codex-acp`. Then run \
            `CODEX_HOME=FOLDER codex login` anywhere, with an empty folder, and paste that folder's `auth.json`. \
            For a key, name it `CODEX_API_KEY` instead.",
    },
    Preset {
        name: "Gemini CLI",
        // In a folder that it does not trust, it connects to no MCP server.
        command: "GEMINI_CLI_TRUST_WORKSPACE=true gemini --acp",
        hosts: &[
            "cloudcode-pa.googleapis.com:443",
            "generativelanguage.googleapis.com:443",
            "oauth2.googleapis.com:443",
        ],
        login: "GEMINI_API_KEY",
        guide: "On the server: `npm install -g @google/gemini-cli`. Paste a key from Google AI Studio. For a Google \
            account, sign in with `gemini` anywhere, and add both `~/.gemini/oauth_creds.json` and \
            `~/.gemini/settings.json` instead.",
    },
    Preset {
        name: "OpenCode",
        command: r#"OPENCODE_PERMISSION='{"bash":"ask","edit":"ask","webfetch":"ask"}' opencode acp"#,
        hosts: &["*.opencode.ai:443", "opencode.ai:443"],
        login: "~/.local/share/opencode/auth.json",
        guide: "On the server: `npm install -g opencode-ai`. Then run `opencode auth login` anywhere, paste that \
            file, and add your provider's host.",
    },
    Preset {
        name: "Goose",
        command: "GOOSE_DISABLE_KEYRING=1 goose acp",
        hosts: &[],
        login: "~/.config/goose/config.yaml",
        guide: "Put `goose` on the server's `PATH`. Run `goose configure` anywhere, and paste that file. Then add \
            your provider's host, and its key under the name of its variable.",
    },
    Preset {
        name: "Copilot",
        // It does not start the MCP servers that ACP names.
        command: r#"copilot --acp --additional-mcp-config '{"mcpServers":{"muster":{"type":"local","command":"sh","args":["-c","'"$MUSTER_TOOLS"'"],"tools":["*"]}}}'"#,
        hosts: &["*.githubcopilot.com:443", "api.github.com:443"],
        login: "COPILOT_GITHUB_TOKEN",
        guide: "On the server: `npm install -g @github/copilot`. Paste a fine-grained GitHub token that has the \
            Copilot Requests permission and no other.",
    },
];

/// The login files that stop working unless what the program writes to them is kept, since a refresh token is spent
/// once it is used.
pub(super) const RENEWED: [&str; 1] = ["~/.codex/auth.json"];
