//! The tools and resources on this server's records.

use std::sync::LazyLock;

use axum::http::request::Parts;
use futures::stream::BoxStream;
use muster_domain::agents::presence::{self, Registration};
use muster_domain::agents::tokens::AgentToken;
use muster_domain::runs::{ToolCall, ToolSpec};
use muster_domain::{Actor, Error, Result, Store};
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResult, ReadResourceResult, ResourceContents, Tool};
use serde_json::{Value, json};

use super::visitor::Holder;
use super::{Answer, Request, Source, Visitor, resources, wire};
use crate::tools::{self, Action, Caller, Report};

/// Says which of a token's agents calls. It is taken off before a tool reads its arguments.
const HANDLE: &str = "handle";

static OF_PERSON: LazyLock<Vec<ToolSpec>> = LazyLock::new(tools::for_person);
static OF_AGENTS: LazyLock<Vec<ToolSpec>> = LazyLock::new(|| {
    let mut specs = tools::for_outside_agent();
    for spec in specs.iter_mut().filter(|spec| spec.name != "agent_register") {
        spec.parameters["properties"][HANDLE] = json!({ "type": "string" });
    }
    specs
});

pub(super) struct Local(pub(super) Store);

#[async_trait::async_trait]
impl Source for Local {
    async fn tools(&self, request: &Request) -> Answer<Vec<Tool>> {
        Ok(offered(visitor(request)?).iter().map(wire::tool).collect())
    }

    async fn call(&self, request: &Request, call: CallToolRequestParams) -> Answer<CallToolResult> {
        let (visitor, mut arguments) = (visitor(request)?, call.arguments.unwrap_or_default());
        let handle =
            arguments.remove(HANDLE).map(|handle| handle.as_str().map_or_else(|| handle.to_string(), Into::into));
        let handle = handle.filter(|handle| !matches!(handle.trim(), "" | "null"));
        let call =
            ToolCall { id: String::new(), name: call.name.into(), arguments: Value::Object(arguments).to_string() };
        let report = match tools::parse(offered(visitor), &call) {
            Err(fault) if offered(visitor).iter().all(|spec| spec.name != call.name) => {
                return Err(ErrorData::invalid_params(fault, None));
            }
            Err(fault) => Report::refusal(&call.name, fault),
            Ok(action) => match self.carry_out(visitor, handle.as_deref(), &call.name, action).await {
                Err(error) if error.is_refusal() => Report::refusal(&call.name, error),
                report => report.map_err(fault)?,
            },
        };
        Ok(wire::result(report))
    }

    async fn read(&self, request: &Request, uri: String) -> Answer<ReadResourceResult> {
        let (db, known) = (self.0.db(), uri.parse::<resources::Uri>()?);
        match known.read(db, &visitor(request)?.reader(db).await.map_err(fault)?).await {
            Ok(text) => {
                Ok(ReadResourceResult::new(vec![ResourceContents::text(text, uri).with_mime_type("text/plain")]))
            }
            Err(Error::NotFound(message)) => Err(ErrorData::resource_not_found(message, Some(json!({ "uri": uri })))),
            Err(error) => Err(fault(error)),
        }
    }

    async fn changes(&self, request: &Request, uris: Vec<String>) -> Answer<BoxStream<'static, String>> {
        let uris = uris.into_iter().map(|uri| Ok((uri.parse()?, uri))).collect::<Answer<_>>()?;
        resources::changes(self.0.clone(), visitor(request)?.clone(), uris).await.map_err(fault)
    }
}

impl Local {
    async fn carry_out(&self, visitor: &Visitor, handle: Option<&str>, tool: &str, action: Action) -> Result<Report> {
        let store = &self.0;
        let (token, action) = match (&visitor.holder, action) {
            (Holder::Agents(token), Action::Register(wanted)) => return self.register(token.clone(), wanted).await,
            (Holder::Person(actor), action) => return self.run(actor.clone(), action).await,
            (Holder::Agents(token), action) => (token, action),
        };
        let (actor, waits) =
            (presence::caller(store, token, handle, tool).await?, matches!(action, Action::Query { waits: true, .. }));
        if !waits {
            return self.run(actor, action).await;
        }
        let report = tokio::select! {
            report = self.run(actor.clone(), action) => report?,
            Err(error) = presence::keep_up(store, token, &actor) => return Err(error),
        };
        visitor.again(store.db()).await.map(|_| report)
    }

    async fn run(&self, actor: Actor, action: Action) -> Result<Report> {
        match action {
            Action::Query { run, .. } => run(self.0.clone(), Caller::without_run(actor)).await,
            Action::Operation { run, .. } => self.0.write(|tx| run(tx, Caller::without_run(actor))).await,
            _ => Err(Error::Forbidden("That tool works only in a run of Muster's.".into())),
        }
    }

    async fn register(&self, token: AgentToken, wanted: Registration) -> Result<Report> {
        let minutes = (token.silence().num_minutes()).max(1);
        let (agent, handle) = self.0.write(async move |tx| presence::register(&tx, &token, wanted).await).await?;
        let output = format!(
            "You are {}, a {}. Your handle: {handle}\nPass it with each call if others share your token. After {minutes} min \
             without a call, your tasks are handed back.",
            agent.name, agent.role_name
        );
        Ok(Report::success("Registered", output))
    }
}

fn visitor(request: &Request) -> Answer<&Visitor> {
    let visitor = request.extensions.get::<Parts>().and_then(|parts| parts.extensions.get());
    visitor.ok_or_else(|| fault(Error::Unauthenticated))
}

fn offered(visitor: &Visitor) -> &'static [ToolSpec] {
    match visitor.holder {
        Holder::Agents(_) => &OF_AGENTS,
        Holder::Person(_) => &OF_PERSON,
    }
}

fn fault(error: Error) -> ErrorData {
    if error.is_refusal() {
        return ErrorData::invalid_request(error.to_string(), None);
    }
    tracing::error!(%error, "an MCP request failed");
    ErrorData::internal_error("Muster hit a fault of its own. Its log has more.", None)
}
