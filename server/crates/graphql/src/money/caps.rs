use async_graphql::{Context, Enum, ID, InputObject, Object};
use muster_domain::money::caps::{self, EACH};
use muster_domain::money::{self, Dollars};
use muster_domain::{Error, Result};

use super::Spend;
use crate::context::{Call, known};

#[derive(Default)]
pub(crate) struct CapQuery;

#[Object]
impl CapQuery {
    /// Every cap but those of single tasks.
    #[graphql(complexity = "crate::limits::list_cost(child_complexity)")]
    async fn caps(&self, ctx: &Context<'_>) -> Result<Vec<Cap>> {
        overview(ctx).await
    }
}

#[derive(Default)]
pub(crate) struct CapMutation;

#[Object]
impl CapMutation {
    /// Replaces a cap, or with neither amount removes it. Work that it had stopped goes on. Returns `caps`.
    async fn set_cap(&self, ctx: &Context<'_>, input: CapInput) -> Result<Vec<Cap>> {
        let period = input.period.map(Into::into).or((input.scope == CapScope::Task).then_some(money::Period::Total));
        let cap = caps::Cap {
            scope: input.scope.into(),
            subject: input.subject_id.map_or(Ok(EACH), |id| known(&id, "subject"))?,
            period: period.ok_or_else(|| Error::invalid("period", "Say whether the cap is for a day or a month."))?,
            dollars: input.dollars.map(|dollars| Dollars::entered("dollars", dollars)).transpose()?,
            tokens: input.tokens.map(|tokens| tokens as i64),
        };
        ctx.write(async move |tx, actor| caps::set(&tx, &actor, cap, input.revision.as_deref()).await).await?;
        overview(ctx).await
    }
}

#[derive(InputObject)]
struct CapInput {
    scope: CapScope,
    /// Left out, the cap is for each task, agent, person or workspace without one of its own.
    subject_id: Option<ID>,
    /// For any scope but TASK.
    period: Option<CapPeriod>,
    /// An amount that a subject's own cap leaves out comes from the one for each.
    dollars: Option<f64>,
    tokens: Option<f64>,
    revision: Option<String>,
}

pub(crate) struct Cap {
    pub(crate) cap: caps::Cap,
    pub(crate) used: Option<money::Spend>,
}

#[Object]
impl Cap {
    /// Such as `the daily cap of the workspace Shop`.
    async fn name(&self, ctx: &Context<'_>) -> Result<String> {
        self.cap.name(ctx.db()).await
    }

    async fn scope(&self) -> CapScope {
        match self.cap.scope {
            money::Scope::Task => CapScope::Task,
            money::Scope::Agent => CapScope::Agent,
            money::Scope::Person => CapScope::Person,
            money::Scope::Workspace => CapScope::Workspace,
            money::Scope::Everything | money::Scope::Model => CapScope::Everything,
        }
    }

    async fn subject_id(&self) -> Option<ID> {
        (self.cap.subject != EACH).then(|| self.cap.subject.into())
    }

    async fn period(&self) -> CapPeriod {
        self.cap.period.into()
    }

    async fn dollars(&self) -> Option<f64> {
        self.cap.dollars.map(Dollars::as_f64)
    }

    async fn tokens(&self) -> Option<f64> {
        self.cap.tokens.map(|tokens| tokens as f64)
    }

    async fn revision(&self) -> String {
        self.cap.revision().to_string()
    }

    /// In its current period. Null for a cap that is for each of a kind.
    async fn used(&self) -> Option<Spend> {
        self.used.map(Into::into)
    }

    /// How much of it is used, from 0 to about 1.
    async fn share(&self) -> Option<f64> {
        self.used.map(|used| self.cap.share(used))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum CapScope {
    Task,
    Agent,
    Person,
    Workspace,
    Everything,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "money::Period")]
enum CapPeriod {
    /// The whole life of a task.
    Total,
    Day,
    Month,
}

impl From<CapScope> for money::Scope {
    fn from(scope: CapScope) -> Self {
        match scope {
            CapScope::Task => Self::Task,
            CapScope::Agent => Self::Agent,
            CapScope::Person => Self::Person,
            CapScope::Workspace => Self::Workspace,
            CapScope::Everything => Self::Everything,
        }
    }
}

async fn overview(ctx: &Context<'_>) -> Result<Vec<Cap>> {
    Ok(money::overview(ctx.db(), ctx.actor()?).await?.into_iter().map(|(cap, used)| Cap { cap, used }).collect())
}
