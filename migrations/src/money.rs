//! Prices, caps, and what was spent.

use sea_orm_migration::prelude::*;

use crate::columns::*;

/// A model, the prompt size from which the row applies, and cents per million tokens of input, output, cache reads and
/// cache writes. Cache writes are those that last five minutes, which are the only ones that Muster asks for.
const PRICES: [(&str, i64, [f64; 4]); 13] = [
    ("claude-fable-5-2", 0, [800.0, 4000.0, 20.0, 1000.0]),
    ("claude-fable-5-1", 0, [1000.0, 5000.0, 25.0, 1250.0]),
    ("claude-opus-5-6", 0, [400.0, 2000.0, 20.0, 500.0]),
    ("claude-opus-5-5", 0, [400.0, 2000.0, 20.0, 500.0]),
    ("claude-opus-5", 0, [500.0, 2500.0, 50.0, 625.0]),
    ("claude-opus-4-8", 0, [500.0, 2500.0, 50.0, 625.0]),
    ("claude-sonnet-5-6", 0, [200.0, 1000.0, 10.0, 250.0]),
    ("claude-sonnet-5-5", 0, [200.0, 1000.0, 10.0, 250.0]),
    ("claude-sonnet-5", 0, [200.0, 1000.0, 20.0, 250.0]),
    ("claude-sonnet-4-6", 0, [300.0, 1500.0, 30.0, 375.0]),
    ("claude-haiku-5-5", 0, [10.0, 50.0, 1.0, 12.5]),
    ("claude-haiku-5-5", 100_001, [50.0, 250.0, 5.0, 62.5]),
    ("claude-haiku-4-5", 0, [100.0, 500.0, 10.0, 125.0]),
];

/// In dollars.
const CAPS: [(&str, &str, i64); 3] = [("task", "total", 5), ("everything", "day", 25), ("everything", "month", 200)];

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    let rates = ["input", "output", "cache_read", "cache_write"];
    table("prices", [text("model"), big_integer("from_tokens")].into_iter().chain(rates.map(big_integer)))
        .key(&["model", "from_tokens"])
        .create(schema)
        .await?;
    let mut prices =
        Query::insert().into_table("prices").columns(["model", "from_tokens"].into_iter().chain(rates)).take();
    for (model, from_tokens, cents) in PRICES {
        let micros = cents.map(|cents| Expr::from((cents * 10_000.0) as i64));
        prices.values_panic([model.into(), from_tokens.into()].into_iter().chain(micros));
    }
    schema.exec_stmt(prices).await?;

    table(
        "caps",
        [text("scope"), big_integer("subject"), text("period"), big_integer_null("micros"), big_integer_null("tokens")],
    )
    .key(&["scope", "subject", "period"])
    .create(schema)
    .await?;
    let caps =
        CAPS.map(|(scope, period, dollars)| [scope.into(), 0.into(), period.into(), (dollars * 1_000_000).into()]);
    let columns = ["scope", "subject", "period", "micros"];
    schema.exec_stmt(Query::insert().into_table("caps").columns(columns).values_from_panic(caps).take()).await?;

    let sums =
        ["micros", "unpriced_tokens", "tokens", "cache_read_tokens", "calls", "reserved_micros", "reserved_tokens"];
    table(
        "tallies",
        [text("scope"), text("span"), text("subject"), boolean("awaited")].into_iter().chain(sums.map(big_integer)),
    )
    .key(&["scope", "span", "subject"])
    .create(schema)
    .await?;

    table(
        "calls",
        [
            big_integer("run_id"),
            big_integer("id"),
            big_integer_null("task_id"),
            big_integer_null("workspace_id"),
            big_integer("person_id"),
            big_integer("agent_id"),
            big_integer_null("sponsor_id"),
            text("model"),
            text("state"),
            big_integer("input_tokens"),
            big_integer("cache_read_tokens"),
            big_integer("cache_write_tokens"),
            big_integer("output_tokens"),
            big_integer_null("micros"),
            big_integer_null("job_id"),
            integer("job_claim"),
        ],
    )
    .key(&["run_id", "id"])
    .refer("run_id", "runs")
    .index(&["task_id", "id"])
    .index(&["job_id"])
    .create(schema)
    .await
}
