use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DbBackend, SqliteTransactionMode, Statement, TransactionOptions,
    TransactionTrait,
};

use super::{Db, Signal};
use crate::{Error, Result};

/// The transaction that an operation runs in. It also serves as a [`Db`] that sees the operation's own writes.
pub struct Tx(Arc<Shared>);

struct Shared {
    db: Db,
    signals: Mutex<Vec<Signal>>,
    savepoints: AtomicU32,
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        self.db()
    }
}

impl Tx {
    pub(crate) fn db(&self) -> &Db {
        &self.0.db
    }

    /// Runs a part that may fail without failing the whole. Its writes and signals are undone then.
    ///
    /// The outer error means that the transaction itself is broken.
    pub(crate) async fn attempt<T>(&self, part: impl Future<Output = Result<T>>) -> Result<Result<T>> {
        // Committing releases savepoints, so they only need names of their own.
        let savepoint = self.0.savepoints.fetch_add(1, Ordering::Relaxed);
        let signals_before = self.signals().len();
        self.execute_unprepared(&format!("SAVEPOINT s{savepoint}")).await?;
        let outcome = part.await;
        if outcome.is_err() {
            self.signals().truncate(signals_before);
            self.execute_unprepared(&format!("ROLLBACK TO s{savepoint}")).await?;
        }
        Ok(outcome)
    }

    /// Sent if and when the transaction commits.
    pub(crate) fn signal(&self, signal: Signal) {
        self.signals().push(signal);
    }

    /// The next number for a task or an approval.
    pub(crate) async fn next_number(&self) -> Result<i64> {
        let sql = "UPDATE numbers SET last = last + 1 RETURNING last";
        let row = self.query_one_raw(Statement::from_string(self.get_database_backend(), sql)).await?;
        Ok(row.ok_or_else(|| Error::missing("its counter"))?.try_get_by_index(0)?)
    }

    /// Takes the database's one write lock.
    pub(super) async fn begin(pool: &DatabaseConnection) -> Result<Self> {
        let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
        let transaction =
            pool.begin_with_options(TransactionOptions { sqlite_transaction_mode, ..Default::default() }).await?;
        if transaction.get_database_backend() == DbBackend::Postgres {
            transaction.execute_unprepared("LOCK TABLE numbers IN EXCLUSIVE MODE").await?;
        }
        Ok(Self(Arc::new(Shared { db: Db::transaction(transaction), signals: Mutex::default(), savepoints: 0.into() })))
    }

    /// Another handle on it, which must not outlive the operation.
    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    pub(super) async fn commit(self) -> Result<Vec<Signal>> {
        let kept = || Error::internal(anyhow::anyhow!("an operation kept its transaction"));
        let shared = Arc::into_inner(self.0).ok_or_else(kept)?;
        shared.db.commit().await?;
        Ok(shared.signals.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    fn signals(&self) -> MutexGuard<'_, Vec<Signal>> {
        self.0.signals.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
