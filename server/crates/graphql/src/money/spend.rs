use async_graphql::{Context, Enum, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::money::{self, Dollars};
use muster_domain::{Result, agents};

use crate::context::Call;

#[derive(Default)]
pub(crate) struct SpendQuery;

#[Object]
impl SpendQuery {
    /// Days and months are those of UTC.
    async fn spend(&self, ctx: &Context<'_>) -> Result<SpendReport> {
        let report = money::report(ctx.db(), ctx.actor()?).await?;
        let agents = agents::by_ids(ctx.db(), &report.agents.iter().map(|(id, _)| *id).collect::<Vec<_>>()).await?;
        let agent = |id| agents.iter().filter(|agent| agent.id == id).map(|agent| agent.name.as_str()).collect();
        let line = |name: String, spend: money::Spend| SpendLine { name, spend: spend.into() };
        Ok(SpendReport {
            today: report.today.into(),
            month: report.month.into(),
            days: report.days.into_iter().map(|(day, spend)| line(day.to_string(), spend)).collect(),
            agents: report.agents.into_iter().map(|(id, spend)| line(agent(id), spend)).collect(),
            models: report.models.into_iter().map(|(model, spend)| line(model, spend)).collect(),
        })
    }
}

#[derive(SimpleObject)]
struct SpendReport {
    today: Spend,
    month: Spend,
    /// The last thirty, oldest first, named like `2027-01-02`.
    days: Vec<SpendLine>,
    /// This month, the dearest first.
    agents: Vec<SpendLine>,
    /// This month, the dearest first.
    models: Vec<SpendLine>,
}

#[derive(SimpleObject)]
struct SpendLine {
    name: String,
    spend: Spend,
}

/// What some model calls came to. Calls that are still under way are left out.
#[derive(SimpleObject)]
pub(crate) struct Spend {
    /// Of the calls whose model has a price.
    dollars: f64,
    /// The tokens of the other calls. Against a cap in money, a million of them count as a dollar.
    unpriced_tokens: f64,
    /// Input, cached or not, and output.
    tokens: f64,
    cache_read_tokens: f64,
    calls: i64,
}

impl From<money::Spend> for Spend {
    fn from(spend: money::Spend) -> Self {
        Self {
            dollars: spend.cost.as_f64(),
            unpriced_tokens: spend.unpriced_tokens as f64,
            tokens: spend.tokens as f64,
            cache_read_tokens: spend.cache_read_tokens as f64,
            calls: spend.calls,
        }
    }
}

/// While it is open, its tokens and cost are the most that it could come to.
#[derive(SimpleObject)]
pub(crate) struct ModelCall {
    model: String,
    state: CallState,
    /// Those that were not cached.
    input_tokens: i64,
    cache_read_tokens: i64,
    cache_write_tokens: i64,
    output_tokens: i64,
    /// Null if the model has no price.
    dollars: Option<f64>,
    began_at: DateTime<Utc>,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "money::CallState")]
enum CallState {
    Open,
    /// By the server's own count.
    Counted,
    /// The server gave no count.
    Estimated,
    /// Nobody knows what it cost, so it is charged its reservation.
    CutOff,
    /// The server took on no work, so it is free.
    Refused,
}

impl From<money::Call> for ModelCall {
    fn from(call: money::Call) -> Self {
        Self {
            began_at: call.began(),
            model: call.model,
            state: call.state.into(),
            input_tokens: call.input_tokens,
            cache_read_tokens: call.cache_read_tokens,
            cache_write_tokens: call.cache_write_tokens,
            output_tokens: call.output_tokens,
            dollars: call.cost.map(Dollars::as_f64),
        }
    }
}
