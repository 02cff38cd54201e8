use async_graphql::{Context, ID, Object};
use chrono::{DateTime, Utc};
use muster_domain::decisions::{self, NewDecision};
use muster_domain::{PageRequest, Result, WorkspaceId};

use crate::context::{Call, known, sought};
use crate::page::Connection;

#[derive(Default)]
pub(crate) struct DecisionQuery;

#[Object]
impl DecisionQuery {
    /// What agents and people have put on record. Newest first.
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    async fn decisions(
        &self,
        ctx: &Context<'_>,
        workspace_id: Option<ID>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Decision>> {
        let workspace = workspace_id.map(|id| sought(&id, WorkspaceId));
        let page = decisions::list(ctx.db(), ctx.actor()?, workspace, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |decisions| decisions.into_iter().map(Decision)))
    }
}

#[derive(Default)]
pub(crate) struct DecisionMutation;

#[Object]
impl DecisionMutation {
    async fn record_decision(
        &self,
        ctx: &Context<'_>,
        workspace_id: ID,
        what: String,
        why: String,
        task_id: Option<ID>,
        idempotency_key: Option<String>,
    ) -> Result<Decision> {
        let new = NewDecision { what, why, task: task_id.map(|id| known(&id, "task")).transpose()?, approval: None };
        ctx.create(idempotency_key, async move |tx, actor| {
            decisions::record(&tx, &actor, known(&workspace_id, "workspace")?, new).await
        })
        .await
        .map(Decision)
    }

    /// Puts the caller's name to a recorded decision. It allows no merge or command.
    async fn approve_decision(&self, ctx: &Context<'_>, id: ID) -> Result<Decision> {
        ctx.write(async move |tx, actor| decisions::approve(&tx, &actor, known(&id, "decision")?).await)
            .await
            .map(Decision)
    }
}

pub(crate) struct Decision(decisions::Decision);

#[Object]
impl Decision {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn workspace_id(&self) -> ID {
        self.0.workspace_id.into()
    }

    async fn task_id(&self) -> Option<ID> {
        self.0.task_id.map(Into::into)
    }

    async fn what(&self) -> &str {
        &self.0.what
    }

    async fn why(&self) -> &str {
        &self.0.why
    }

    /// A username or an agent's name.
    async fn author(&self) -> &str {
        &self.0.author
    }

    async fn approved_by(&self) -> Option<&str> {
        self.0.approved_by.as_deref()
    }

    /// The approval that its author cited. With one, that is what `approvedBy` has approved.
    async fn approval_id(&self) -> Option<ID> {
        self.0.approval_id.map(Into::into)
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }
}
