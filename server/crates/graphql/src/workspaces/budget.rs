//! What a workspace has spent, and may spend.

use async_graphql::{Context, Object};
use muster_domain::money::{self, Period, caps};
use muster_domain::{Db, Result, WorkspaceId};

use super::Record;
use crate::batch::Loader;
use crate::context::Call;
use crate::money::{Cap, Spend};

pub(super) struct WorkspaceBudget<'a>(pub(super) &'a Record);

#[derive(Default)]
pub(super) struct Loaders {
    today: Loader<WorkspaceId, money::Spend>,
    month: Loader<WorkspaceId, money::Spend>,
    caps: Loader<WorkspaceId, caps::Cap>,
}

#[Object]
impl WorkspaceBudget<'_> {
    /// In the present day of UTC.
    async fn spent_today(&self, ctx: &Context<'_>) -> Result<Spend> {
        self.spent(ctx.db(), Period::Day).await.map(Into::into)
    }

    async fn spent_this_month(&self, ctx: &Context<'_>) -> Result<Spend> {
        self.spent(ctx.db(), Period::Month).await.map(Into::into)
    }

    /// Its own, or those for each workspace. Change them with `setCap`.
    async fn caps(&self, ctx: &Context<'_>) -> Result<Vec<Cap>> {
        let load = || async {
            let caps = caps::of_workspaces(ctx.db(), &self.0.ids()).await?;
            Ok(caps.into_iter().map(|cap| (WorkspaceId(cap.subject), cap)).collect())
        };
        let mut caps = Vec::new();
        for cap in self.0.loaders().budget.caps.many(self.0.id, load).await? {
            caps.push(Cap { cap: cap.clone(), used: Some(self.spent(ctx.db(), cap.period).await?) });
        }
        Ok(caps)
    }
}

impl WorkspaceBudget<'_> {
    async fn spent(&self, db: &Db, period: Period) -> Result<money::Spend> {
        let Loaders { today, month, .. } = &self.0.loaders().budget;
        let load = || async { Ok(money::of_workspaces(db, &self.0.ids(), period).await?.into_iter().collect()) };
        let loader = if period == Period::Day { today } else { month };
        Ok(loader.optional(self.0.id, load).await?.copied().unwrap_or_default())
    }
}
