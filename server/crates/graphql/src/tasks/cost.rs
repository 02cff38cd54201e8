//! What a task has cost, and may cost.

use async_graphql::{Context, Object};
use muster_domain::money::{self, caps};
use muster_domain::{Db, PageRequest, Result, TaskId};

use super::task::Record;
use crate::batch::Loader;
use crate::context::Call;
use crate::limits;
use crate::money::{Cap, ModelCall, Spend};
use crate::page::Connection;

pub(super) struct TaskCost<'a>(pub(super) &'a Record);

#[derive(Default)]
pub(super) struct Loaders {
    spend: Loader<TaskId, money::Spend>,
    cap: Loader<TaskId, caps::Cap>,
}

#[Object]
impl TaskCost<'_> {
    /// Input plus output tokens, over all of its runs.
    async fn tokens(&self, ctx: &Context<'_>) -> Result<i64> {
        Ok(self.spent(ctx.db()).await?.tokens)
    }

    async fn spend(&self, ctx: &Context<'_>) -> Result<Spend> {
        self.spent(ctx.db()).await.map(Into::into)
    }

    /// Its own, or the one for each task. Change it with `setCap`.
    async fn cap(&self, ctx: &Context<'_>) -> Result<Cap> {
        let load = || async {
            let caps = caps::of_tasks(ctx.db(), &self.0.ids()).await?;
            Ok(caps.into_iter().map(|cap| (TaskId(cap.subject), cap)).collect())
        };
        let cap = self.0.loaders().cost.cap.one(self.0.id, load).await?.clone();
        Ok(Cap { cap, used: Some(self.spent(ctx.db()).await?) })
    }

    /// Its model calls, newest first.
    #[graphql(complexity = "limits::page_cost(first, child_complexity)")]
    async fn calls(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<ModelCall>> {
        let page = money::calls_of_task(ctx.db(), self.0.id, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |calls| calls.into_iter().map(Into::into)))
    }
}

impl TaskCost<'_> {
    async fn spent(&self, db: &Db) -> Result<money::Spend> {
        let load = || async { Ok(money::of_tasks(db, &self.0.ids()).await?.into_iter().collect()) };
        Ok(self.0.loaders().cost.spend.optional(self.0.id, load).await?.copied().unwrap_or_default())
    }
}
