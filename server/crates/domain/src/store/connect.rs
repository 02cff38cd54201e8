//! How each database is connected to.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use muster_migrations::{Migrator, MigratorTrait};
use sea_orm::DatabaseConnection;
use secrecy::{ExposeSecret, SecretString};
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Postgres, Sqlite};

use super::OpenError;

const READERS: u32 = 4;

pub(super) struct Pools {
    pub readers: DatabaseConnection,
    pub writer: DatabaseConnection,
}

pub(super) async fn sqlite(path: &Path) -> Result<Pools, OpenError> {
    let options = SqliteConnectOptions::new().filename(path).disable_statement_logging();
    let durable = options.clone().journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
    let writer = pool::<Sqlite>(1).test_before_acquire(false).connect_with(durable).await.map_err(failed)?.into();
    Migrator::up(&writer, None).await.map_err(failed)?;
    let readers =
        pool::<Sqlite>(READERS).test_before_acquire(false).connect_lazy_with(options.pragma("query_only", "on")).into();
    Ok(Pools { readers, writer })
}

pub(super) async fn postgres(url: &SecretString) -> Result<Pools, OpenError> {
    let url = url.expose_secret();
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        return Err(OpenError::NotPostgres);
    }
    let options: PgConnectOptions = url.parse().map_err(failed)?;
    // A server that freezes in the middle of a write must not keep the others from writing.
    let options = options.options([("idle_in_transaction_session_timeout", "15s")]).disable_statement_logging();
    // A pool would keep trying, and then report a timeout instead of the cause.
    options.connect().await.map_err(failed)?;
    let writer = pool::<Postgres>(1).connect_lazy_with(options.clone()).into();
    Migrator::up(&writer, None).await.map_err(failed)?;
    Ok(Pools { readers: pool::<Postgres>(READERS).connect_lazy_with(options).into(), writer })
}

/// Connections are kept for good, so that an idle server has no timer to wake for.
fn pool<D: sqlx::Database>(size: u32) -> PoolOptions<D> {
    PoolOptions::new()
        .max_connections(size)
        .idle_timeout(None)
        .max_lifetime(None)
        .acquire_timeout(Duration::from_secs(30))
}

fn failed(cause: impl Display) -> OpenError {
    OpenError::Database(cause.to_string())
}
