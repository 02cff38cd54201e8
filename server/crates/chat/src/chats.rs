use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use muster_domain::Store;
use muster_domain::chats::outbox::Deliver;
use muster_domain::chats::{Health, Platform};
use muster_domain::jobs::Worker;
use muster_domain::models::Variables;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::connection::Connection;
use crate::messenger::Messenger;
use crate::status::Status;
use crate::{outbox, telegram, webhook};

/// Every platform, and how to set it up from the variables and the public URL of its webhook.
const PLATFORMS: [(Platform, SetUp); 1] = [(Platform::Telegram, telegram::set_up)];

/// Gives `None` for a platform that is not configured.
type SetUp = fn(&Variables, Option<Url>) -> Result<Option<Arc<dyn Messenger>>, BadVariable>;

/// The chat platforms that are configured, cheap to clone.
#[derive(Clone)]
pub struct Chats {
    connections: Arc<HashMap<Platform, Connection>>,
}

/// Says how a variable must be written. It never quotes the value, which may be a secret.
#[derive(Debug, thiserror::Error)]
#[error("{name} must be {rule}.")]
pub struct BadVariable {
    pub(crate) name: &'static str,
    pub(crate) rule: &'static str,
}

impl Chats {
    /// Only reads the variables. Nothing is loaded or contacted yet.
    pub fn new(
        store: Store,
        health: Health,
        variables: &Variables,
        public_url: Option<Url>,
    ) -> Result<Self, BadVariable> {
        let mut connections = HashMap::new();
        for (platform, set_up) in PLATFORMS {
            let webhook = public_url.clone().map(|base| webhook::url(base, platform));
            if let Some(messenger) = set_up(variables, webhook)? {
                let status = Arc::new(Status::configured(health.clone(), platform));
                connections.insert(platform, Connection { store: store.clone(), messenger, status });
            }
        }
        Ok(Self { connections: Arc::new(connections) })
    }

    /// A route under `/webhooks` for each platform. One that is not configured accepts nothing.
    pub fn webhooks(&self) -> Router {
        let route = |(platform, _)| webhook::route(platform, self.connections.get(&platform).cloned());
        PLATFORMS.into_iter().map(route).fold(Router::new(), Router::merge)
    }

    /// Connects to each platform and takes in its messages. It outlasts every failure, and ends only at `stop`.
    pub fn listen(&self, stop: CancellationToken) -> impl Future<Output = ()> + Send + use<> {
        let connections = self.connections.clone();
        async move {
            let mut listeners = JoinSet::new();
            for connection in connections.values().cloned() {
                listeners.spawn(async move { connection.messenger.listen(&connection).await });
            }
            stop.cancelled().await;
            listeners.shutdown().await;
        }
    }

    /// Has the worker send what is in the outbox.
    pub fn register(&self, worker: Worker) -> Worker {
        let connections = self.connections.clone();
        worker.handle(move |Deliver(conversation), lease| {
            let connections = connections.clone();
            async move { outbox::deliver(&connections, conversation, &lease).await }
        })
    }
}
