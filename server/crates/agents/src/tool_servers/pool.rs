//! The connections that are between two calls.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use muster_domain::tool_servers::{self, ToolServer};
use muster_domain::{Revision, RunId, Store, ToolServerId};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use super::Connection;

/// Long enough for a model's turn, so that a server with state, such as a browser, keeps it through a run.
const IDLE_TIME: Duration = Duration::from_secs(5 * 60);
const MAX_IDLE: usize = 32;

/// Oldest first.
#[derive(Clone, Default)]
pub(crate) struct Pool(Arc<Mutex<Vec<Idle>>>);

struct Idle {
    run: RunId,
    server: ToolServerId,
    settings: Revision,
    connection: Connection,
    _expiry: AbortOnDropHandle<()>,
}

impl Pool {
    /// The run's connection or a new one, once the stored tools agree with what it lists now. The inner error is the
    /// server's fault.
    pub(crate) async fn take(
        &self,
        store: &Store,
        run: RunId,
        server: &ToolServer,
    ) -> muster_domain::Result<Result<Connection, String>> {
        let idle = self.lock().extract_if(.., |idle| (idle.run, idle.server) == (run, server.id)).next();
        let resumed = match idle.filter(|idle| idle.settings == server.revision()).map(|idle| idle.connection) {
            Some(connection) => connection.resume().await,
            None => None,
        };
        let opened = match (resumed, server.endpoint(store)) {
            (Some(resumed), _) => Ok(resumed),
            (None, Ok(endpoint)) => Connection::open(&endpoint).await,
            (None, Err(unreadable)) => Err(unreadable.to_string()),
        };
        match opened {
            Ok((connection, tools)) => tool_servers::note_tools(store, server, tools).await.map(|()| Ok(connection)),
            Err(problem) => Ok(Err(problem)),
        }
    }

    pub(crate) fn put_back(&self, run: RunId, server: &ToolServer, connection: Connection) {
        let (pool, settings, server) = (self.clone(), server.revision(), server.id);
        let expiry = tokio::spawn(async move {
            sleep(IDLE_TIME).await;
            pool.close(|idle| (idle.run, idle.server) == (run, server));
        });
        let mut all = self.lock();
        all.push(Idle { run, server, settings, connection, _expiry: AbortOnDropHandle::new(expiry) });
        if all.len() > MAX_IDLE {
            tokio::spawn(all.remove(0).connection.close());
        }
    }

    pub(super) fn hang_up(&self, server: ToolServerId) {
        self.close(|idle| idle.server == server);
    }

    fn close(&self, which: impl Fn(&Idle) -> bool) {
        for idle in self.lock().extract_if(.., |idle| which(idle)) {
            tokio::spawn(idle.connection.close());
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Idle>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
