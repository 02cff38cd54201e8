//! One task runs every operation, so none can conflict with another or be left half done by a caller that went away.
//! Operations that queue up while one commit is syncing share the next.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use sea_orm::DatabaseConnection;
use tokio::sync::{mpsc, oneshot};

use super::{Signals, Tx};
use crate::{Error, Result};

/// Each takes a savepoint, and PostgreSQL slows down past 64 of those.
const OPERATIONS_PER_COMMIT: usize = 32;
const QUEUE_LENGTH: usize = 1024;

type Operation = Box<dyn FnOnce(Tx) -> BoxFuture<'static, Result<()>> + Send>;
type Request = (Operation, oneshot::Sender<Result<()>>);

pub(super) struct Writer(mpsc::Sender<Request>);

impl Writer {
    pub fn start(pool: DatabaseConnection, signals: Arc<Signals>) -> Self {
        let (requests, queue) = mpsc::channel(QUEUE_LENGTH);
        tokio::spawn(serve(queue, pool, signals));
        Self(requests)
    }

    pub async fn run<T, F>(&self, operation: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let (give, value) = oneshot::channel();
        self.commit(Box::new(|tx| async { operation(tx).await.map(|value| drop(give.send(value))) }.boxed())).await?;
        value.await.map_err(Error::internal)
    }

    async fn commit(&self, operation: Operation) -> Result<()> {
        let (answer, committed) = oneshot::channel();
        // If the writer is gone, the answer's sender is dropped here and reports it below.
        drop(self.0.send((operation, answer)).await);
        committed.await.map_err(|_| Error::internal(anyhow::anyhow!("the server is stopping")))?
    }
}

async fn serve(mut queue: mpsc::Receiver<Request>, pool: DatabaseConnection, signals: Arc<Signals>) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, OPERATIONS_PER_COMMIT).await > 0 {
        let (operations, answers): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
        let outcomes = match commit_together(&pool, operations, &signals).await {
            Ok(outcomes) => outcomes,
            Err(failure) => vec![Err(failure); answers.len()],
        };
        for (answer, outcome) in answers.into_iter().zip(outcomes) {
            drop(answer.send(outcome));
        }
    }
}

async fn commit_together(
    pool: &DatabaseConnection,
    operations: Vec<Operation>,
    signals: &Signals,
) -> Result<Vec<Result<()>>> {
    let tx = Tx::begin(pool).await?;
    let alone = operations.len() == 1;
    let mut outcomes = Vec::with_capacity(operations.len());
    for operation in operations {
        let run = AssertUnwindSafe(operation(tx.share()))
            .catch_unwind()
            .map(|ran| ran.unwrap_or_else(|_| Err(Error::internal(anyhow::anyhow!("an operation panicked")))));
        // Alone, it needs no savepoint: dropping the transaction undoes it.
        outcomes.push(if alone { Ok(run.await?) } else { tx.attempt(run).await? });
    }
    for signal in tx.commit().await? {
        signals.send(signal);
    }
    Ok(outcomes)
}
