//! What a resolver has at hand.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use async_graphql::{Context, ID};
use muster_domain::agents::roles::Handbook;
use muster_domain::chats::settings::Switchboard;
use muster_domain::idempotency::{self, Creatable, IdempotencyKey};
use muster_domain::models::Models;
use muster_domain::programs::ProgramProbe;
use muster_domain::tool_servers::ToolServerProbe;
use muster_domain::workspaces::RepositoryProbe;
use muster_domain::{Actor, Db, Error, Result, Store, Tx};

/// The parts of the server that the API calls.
pub struct Backend {
    pub store: Store,
    pub models: Models,
    pub programs: Arc<dyn ProgramProbe>,
    pub repositories: Arc<dyn RepositoryProbe>,
    pub handbook: Arc<dyn Handbook>,
    pub tool_servers: Arc<dyn ToolServerProbe>,
    pub chats: Arc<dyn Switchboard>,
    /// Where this server is reached, without a slash at the end.
    pub origin: String,
    pub demo: bool,
}

pub(crate) trait Call: Sync {
    fn backend(&self) -> &Backend;

    fn actor(&self) -> Result<&Actor>;

    /// The caller's key, bound to this field and its arguments.
    fn idempotency(&self, key: Option<String>) -> Result<Option<IdempotencyKey>>;

    fn db(&self) -> &Db {
        self.backend().store.db()
    }

    /// Runs an operation as the caller.
    fn write<T, F>(
        &self,
        operation: impl FnOnce(Tx, Actor) -> F + Send + 'static,
    ) -> impl Future<Output = Result<T>> + Send
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        async {
            let actor = self.actor()?.clone();
            self.backend().store.write(|tx| operation(tx, actor)).await
        }
    }

    /// [`write`](Self::write), but only once for a key.
    fn create<T, F>(
        &self,
        key: Option<String>,
        operation: impl FnOnce(Tx, Actor) -> F + Send + 'static,
    ) -> impl Future<Output = Result<T>> + Send
    where
        T: Creatable,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        async {
            let key = self.idempotency(key)?;
            self.write(async move |tx, actor| {
                idempotency::once(&tx, &actor, key, Box::pin(operation(tx.share(), actor.clone()))).await
            })
            .await
        }
    }
}

impl Call for Context<'_> {
    fn backend(&self) -> &Backend {
        self.data_unchecked()
    }

    fn actor(&self) -> Result<&Actor> {
        self.data_opt().ok_or(Error::Unauthenticated)
    }

    fn idempotency(&self, key: Option<String>) -> Result<Option<IdempotencyKey>> {
        let Some(key) = key else { return Ok(None) };
        let arguments = self.field().arguments().map_err(|error| Error::invalid("", error.message))?;
        let mut request = serde_json::json!([self.field().name(), BTreeMap::from_iter(arguments)]);
        request.sort_all_objects();
        IdempotencyKey::new(self.actor()?, &key, &request.to_string()).map(Some)
    }
}

/// For an id that must name something. One that does not parse names nothing.
pub(crate) fn known<K: FromStr>(id: &ID, what: &str) -> Result<K> {
    id.parse().map_err(|_| Error::NotFound(format!("There is no such {what}.")))
}

/// For an id to look up or filter by. Ids start at 1, so one that does not parse matches nothing.
pub(crate) fn sought<K: FromStr>(id: &ID, kind: fn(i64) -> K) -> K {
    id.parse().unwrap_or_else(|_| kind(0))
}

/// [`known`], for a list that may have been left out.
pub(crate) fn all_known<K: FromStr>(ids: Option<Vec<ID>>, what: &str) -> Result<Option<Vec<K>>> {
    ids.map(|ids| ids.iter().map(|id| known(id, what)).collect()).transpose()
}
