use async_graphql::parser::types::OperationType;
use async_graphql::{MergedObject, Request, Response, Schema, SchemaBuilder};
use futures::stream::{self, BoxStream, StreamExt};

use crate::agent_tokens::{AgentTokenMutation, AgentTokenQuery};
use crate::agents::{AgentMutation, AgentQuery};
use crate::approvals::{ApprovalMutation, ApprovalQuery};
use crate::artifacts::{ArtifactMutation, ArtifactQuery};
use crate::chats::{ChatMutation, ChatQuery};
use crate::comments::CommentMutation;
use crate::decisions::{DecisionMutation, DecisionQuery};
use crate::errors::explain;
use crate::events::{EventQuery, Subscription};
use crate::installation::{InstallationMutation, InstallationQuery};
use crate::messages::{MessageListQuery, MessageMutation, MessageQuery};
use crate::models::{ModelMutation, ModelQuery};
use crate::money::{CapMutation, CapQuery, PriceMutation, PriceQuery, SpendQuery};
use crate::overview::OverviewQuery;
use crate::people::{PeopleMutation, PeopleQuery, ViewerMutation, ViewerQuery};
use crate::programs::{ProgramMutation, ProgramQuery};
use crate::receipts::ReceiptQuery;
use crate::roles::{RoleMutation, RoleQuery};
use crate::tasks::{TaskMutation, TaskQuery};
use crate::tool_servers::{ToolServerMutation, ToolServerQuery};
use crate::workspaces::{
    PipelineMutation, PipelineQuery, SandboxMutation, SandboxQuery, WorkspaceMutation, WorkspaceQuery,
};
use crate::{Backend, limits, refusal};

/// Runs requests for the `Actor` in their data. Without one, every field is refused.
#[derive(Clone)]
pub struct Api(Schema<Query, Mutation, Subscription>);

impl Api {
    pub fn new(backend: Backend) -> Self {
        Self(schema().data(backend).finish())
    }

    pub async fn execute(&self, mut request: Request) -> Response {
        match limits::prepare(&mut request) {
            Ok(()) => explain(self.0.execute(request).await),
            Err(error) => refusal(error),
        }
    }

    /// For subscriptions. Any other operation gives one response.
    pub fn stream(&self, mut request: Request) -> BoxStream<'static, Response> {
        match limits::prepare(&mut request) {
            Ok(()) => self.0.execute_stream(request).map(explain).boxed(),
            Err(error) => stream::iter([refusal(error)]).boxed(),
        }
    }
}

/// Whether running the request would run a mutation.
pub fn mutates(request: &mut Request) -> bool {
    let chosen = request.operation_name.clone();
    limits::prepare(request).is_ok()
        && request.parsed_query().is_ok_and(|document| {
            document.operations.iter().any(|(name, operation)| {
                operation.node.ty == OperationType::Mutation
                    && name.zip(chosen.as_ref()).is_none_or(|(name, chosen)| name.as_str() == chosen)
            })
        })
}

/// What `schema.graphql` must hold.
pub fn sdl() -> String {
    schema().finish().sdl()
}

fn schema() -> SchemaBuilder<Query, Mutation, Subscription> {
    Schema::build(Query::default(), Mutation::default(), Subscription)
        .limit_depth(limits::MAX_DEPTH)
        .limit_complexity(limits::MAX_COST)
}

#[derive(Default, MergedObject)]
struct Query(
    ViewerQuery,
    InstallationQuery,
    WorkspaceQuery,
    TaskQuery,
    ApprovalQuery,
    AgentQuery,
    AgentTokenQuery,
    MessageQuery,
    MessageListQuery,
    DecisionQuery,
    EventQuery,
    ChatQuery,
    ModelQuery,
    ProgramQuery,
    SpendQuery,
    CapQuery,
    PriceQuery,
    PipelineQuery,
    ReceiptQuery,
    SandboxQuery,
    OverviewQuery,
    ArtifactQuery,
    RoleQuery,
    ToolServerQuery,
    PeopleQuery,
);

#[derive(Default, MergedObject)]
struct Mutation(
    WorkspaceMutation,
    TaskMutation,
    ApprovalMutation,
    ChatMutation,
    ModelMutation,
    ProgramMutation,
    ViewerMutation,
    AgentMutation,
    AgentTokenMutation,
    MessageMutation,
    DecisionMutation,
    InstallationMutation,
    SandboxMutation,
    CapMutation,
    PriceMutation,
    PipelineMutation,
    CommentMutation,
    ArtifactMutation,
    RoleMutation,
    ToolServerMutation,
    PeopleMutation,
);
