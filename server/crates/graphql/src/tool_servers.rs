//! Outside MCP servers and their tools. All of it is for admins.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::agents::roles;
use muster_domain::tool_servers::{self, Access, Address, SecretChoice, ServerChoice};
use muster_domain::{Result, ServerToolId, ToolServerId};
use serde_json::Value;

use crate::Backend;
use crate::context::{Call, sought};

#[derive(Default)]
pub(crate) struct ToolServerQuery;

#[Object]
impl ToolServerQuery {
    /// The outside MCP servers whose tools agents can be granted, by name.
    #[graphql(complexity = "crate::limits::list_cost(child_complexity)")]
    async fn tool_servers(&self, ctx: &Context<'_>) -> Result<Vec<ToolServer>> {
        Ok(tool_servers::list(ctx.db(), ctx.actor()?).await?.into_iter().map(ToolServer).collect())
    }
}

#[derive(Default)]
pub(crate) struct ToolServerMutation;

#[Object]
impl ToolServerMutation {
    /// Saves it only if it answers. At another command or URL, its tools lose their safe marks.
    async fn save_tool_server(&self, ctx: &Context<'_>, input: ToolServerInput) -> Result<ToolServer> {
        let ToolServerInput { id, name, command, url, secrets, timeout_seconds, revision } = input;
        let secret = |SecretInput { name, value }| SecretChoice { name, value: value.map(Into::into) };
        let (id, secrets) =
            (id.map(|id| sought(&id, ToolServerId)), secrets.map(|all| all.into_iter().map(secret).collect()));
        let Backend { store, tool_servers: probe, .. } = ctx.backend();
        let choice = ServerChoice { id, name, command, url, secrets, timeout_seconds, revision };
        tool_servers::save(store, &**probe, ctx.actor()?, choice).await.map(ToolServer)
    }

    /// Lists its tools again. If it does not answer, `problem` says why.
    async fn refresh_tool_server(&self, ctx: &Context<'_>, id: ID) -> Result<ToolServer> {
        let Backend { store, tool_servers: probe, .. } = ctx.backend();
        tool_servers::refresh(store, &**probe, ctx.actor()?, sought(&id, ToolServerId)).await.map(ToolServer)
    }

    async fn remove_tool_server(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        let Backend { store, tool_servers: probe, .. } = ctx.backend();
        tool_servers::remove(store, &**probe, ctx.actor()?, sought(&id, ToolServerId)).await.map(|()| id)
    }

    /// Changes all of them or none. Runs that have begun get no new tool, but lose one at once.
    async fn set_tool_access(&self, ctx: &Context<'_>, tools: Vec<ToolAccessInput>) -> Result<Vec<ServerTool>> {
        let access = |ToolAccessInput { id, roles, safe, revision }| Access {
            tool: sought(&id, ServerToolId),
            roles,
            safe,
            revision,
        };
        let changes = tools.into_iter().map(access).collect();
        describe(ctx, ctx.write(async move |tx, actor| tool_servers::set_access(&tx, &actor, changes).await).await?)
            .await
    }
}

/// It takes either a command or a URL.
#[derive(InputObject)]
struct ToolServerInput {
    /// Without one, it is a new server.
    id: Option<ID>,
    /// Letters, digits and hyphens. It cannot change.
    name: String,
    /// With its arguments, for `sh -c`. It runs outside the sandbox, and speaks over stdio.
    command: Option<String>,
    /// Of a server that speaks Streamable HTTP.
    url: Option<String>,
    /// Variables for a command, or headers for a URL, in place of those that it has. Left out, they stay.
    secrets: Option<Vec<SecretInput>>,
    /// For one call. At first 120.
    timeout_seconds: Option<i32>,
    revision: Option<String>,
}

#[derive(InputObject)]
struct SecretInput {
    name: String,
    /// Left out, the stored one stays, unless the URL has moved to another host.
    #[graphql(secret)]
    value: Option<String>,
}

/// A field that is left out stays as it is.
#[derive(InputObject)]
struct ToolAccessInput {
    id: ID,
    /// In place of those that have it.
    roles: Option<Vec<String>>,
    safe: Option<bool>,
    /// With it, nothing is saved if the tool has changed since it was read.
    revision: Option<String>,
}

struct ToolServer(tool_servers::ToolServer);

#[Object]
impl ToolServer {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn name(&self) -> &str {
        &self.0.name
    }

    async fn command(&self) -> Option<&str> {
        if let Address::Command(command) = &*self.0.address { Some(command) } else { None }
    }

    async fn url(&self) -> Option<&str> {
        if let Address::Url(url) = &*self.0.address { Some(url) } else { None }
    }

    /// Of its variables or headers. Their values cannot be read.
    async fn secret_names(&self) -> Vec<&str> {
        self.0.secret_names().collect()
    }

    async fn timeout_seconds(&self) -> i32 {
        self.0.timeout_seconds
    }

    /// The last thing that went wrong since it was saved or refreshed.
    async fn problem(&self) -> Option<&str> {
        self.0.problem.as_deref()
    }

    async fn problem_at(&self) -> Option<DateTime<Utc>> {
        self.0.problem_at
    }

    async fn tools(&self, ctx: &Context<'_>) -> Result<Vec<ServerTool>> {
        describe(ctx, tool_servers::tools_of(ctx.db(), &[self.0.id]).await?).await
    }

    async fn revision(&self) -> String {
        self.0.revision().to_string()
    }
}

#[derive(SimpleObject)]
struct ServerTool {
    id: ID,
    name: String,
    /// The name that models know it by.
    offered_as: String,
    /// The server's own words, as plain text.
    description: String,
    /// The JSON Schema of its arguments.
    parameters: String,
    /// Those that may call it.
    roles: Vec<String>,
    /// It is called without asking a person. A change of its description or schema takes this away.
    safe: bool,
    /// Its server still has it.
    listed: bool,
    revision: String,
}

async fn describe(ctx: &Context<'_>, tools: Vec<tool_servers::ServerTool>) -> Result<Vec<ServerTool>> {
    let mut servers: Vec<_> = tools.iter().map(|tool| tool.server_id).collect();
    servers.dedup();
    let (roles, grants) =
        (roles::list(ctx.db(), ctx.actor()?).await?, tool_servers::roles_of(ctx.db(), &servers).await?);
    let describe = |tool: tool_servers::ServerTool| {
        let granted = roles.iter().filter(|role| grants.get(&tool.id).is_some_and(|ids| ids.contains(&role.id)));
        ServerTool {
            id: tool.id.into(),
            revision: tool.revision().to_string(),
            roles: granted.map(|role| role.name.clone()).collect(),
            name: tool.definition.0.name,
            offered_as: tool.offered_as,
            description: tool.definition.0.description,
            parameters: format!("{:#}", Value::from(tool.definition.0.parameters)),
            safe: tool.safe,
            listed: tool.listed,
        }
    };
    Ok(tools.into_iter().map(describe).collect())
}
