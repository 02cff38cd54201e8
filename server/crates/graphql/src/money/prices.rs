use async_graphql::{Context, InputObject, Object, SimpleObject};
use muster_domain::Result;
use muster_domain::money::{Dollars, prices};

use crate::context::Call;

#[derive(Default)]
pub(crate) struct PriceQuery;

#[Object]
impl PriceQuery {
    /// By model, then by prompt size.
    async fn prices(&self, ctx: &Context<'_>) -> Result<Vec<Price>> {
        Ok(prices::list(ctx.db(), ctx.actor()?).await?.into_iter().map(Into::into).collect())
    }
}

#[derive(Default)]
pub(crate) struct PriceMutation;

#[Object]
impl PriceMutation {
    /// Replaces the price for that model and prompt size. Calls that were already made keep their cost.
    async fn set_price(&self, ctx: &Context<'_>, input: PriceInput) -> Result<Price> {
        let price = prices::Price {
            model: input.model,
            from_tokens: input.from_tokens.unwrap_or_default(),
            input: Dollars::entered("input", input.input)?,
            output: Dollars::entered("output", input.output)?,
            cache_read: Dollars::entered("cacheRead", input.cache_read.unwrap_or(input.input))?,
            cache_write: Dollars::entered("cacheWrite", input.cache_write.unwrap_or(input.input))?,
        };
        ctx.write(async move |tx, actor| prices::set(&tx, &actor, price, input.revision.as_deref()).await)
            .await
            .map(Into::into)
    }

    /// Returns the model.
    async fn remove_price(&self, ctx: &Context<'_>, model: String, from_tokens: Option<i64>) -> Result<String> {
        let from_tokens = from_tokens.unwrap_or_default();
        ctx.write(async move |tx, actor| prices::remove(&tx, &actor, &model, from_tokens).await.map(|()| model)).await
    }
}

/// In dollars for a million tokens.
#[derive(InputObject)]
struct PriceInput {
    model: String,
    from_tokens: Option<i64>,
    input: f64,
    output: f64,
    /// Left out, the same as input.
    cache_read: Option<f64>,
    /// Left out, the same as input.
    cache_write: Option<f64>,
    revision: Option<String>,
}

/// In dollars for a million tokens.
#[derive(SimpleObject)]
struct Price {
    /// The provider's id for it.
    model: String,
    /// The prompt size from which these rates apply, to the whole call.
    from_tokens: i64,
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
    revision: String,
}

impl From<prices::Price> for Price {
    fn from(price: prices::Price) -> Self {
        let [input, output, cache_read, cache_write] =
            [price.input, price.output, price.cache_read, price.cache_write].map(Dollars::as_f64);
        let revision = price.revision().to_string();
        Self { revision, model: price.model, from_tokens: price.from_tokens, input, output, cache_read, cache_write }
    }
}
