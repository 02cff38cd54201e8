use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use muster_domain::chats::files::Fetch;
use muster_domain::chats::outbox::Deliver;
use muster_domain::chats::settings::{self, Guide, Switchboard};
use muster_domain::chats::{Digest, Health, Platform, Remind, Service, ServiceHealth};
use muster_domain::jobs::{Lease, Setback, Worker};
use muster_domain::models::Variables;
use muster_domain::{Error, Result, Store};
use tokio::task::AbortHandle;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::connection::Connection;
use crate::http::Clients;
use crate::setup::{self, Kit, Setup};
use crate::status::{Direction, Status};
use crate::transcriber::{self, Transcriber};
use crate::{discord, fetch, outbox, signal, slack, telegram, webhook, whatsapp};

/// The chat platforms that are set up, cheap to clone.
#[derive(Clone)]
pub struct Chats(Arc<Inner>);

pub struct Addresses {
    /// Where links in messages lead.
    pub dashboard: String,
    /// Where platforms can post to.
    pub public: Option<Url>,
}

struct Inner {
    store: Store,
    health: Health,
    environment: Variables,
    addresses: Addresses,
    clients: Arc<Clients>,
    live: Mutex<Live>,
}

#[derive(Default)]
struct Live {
    connections: HashMap<Platform, Connection>,
    transcriber: Option<(Arc<Transcriber>, Arc<Status>)>,
    /// `None` until the server listens, and once it has stopped.
    listeners: Option<HashMap<Platform, AbortHandle>>,
}

impl Chats {
    /// Only reads the settings. It fails if a variable is written wrongly, and shows any other fault as a problem.
    pub async fn open(store: Store, environment: Variables, addresses: Addresses) -> Result<Self> {
        let in_force = settings::in_force(&store, &environment).await?;
        let (health, (clients, live)) = (Health::new(store.clone()), Default::default());
        let chats = Self(Arc::new(Inner { store, health, environment, addresses, clients, live }));
        for service in Service::all() {
            if let Err(error @ Error::Invalid { field, .. }) = chats.connect(service, in_force.clone())
                && chats.environment()(field).is_some_and(|value| !value.trim().is_empty())
            {
                return Err(error);
            }
        }
        Ok(chats)
    }

    /// A route under `/webhooks` for each platform that posts. One that is not set up accepts nothing.
    pub fn webhooks(&self) -> Router {
        let posting = Platform::APPS.into_iter().filter(|&platform| platform != Platform::Signal);
        posting.map(|platform| webhook::route(self.clone(), platform)).fold(Router::new(), Router::merge)
    }

    /// Connects to each platform and takes in its messages. It outlasts every failure, and ends only at `stop`.
    pub fn listen(&self, stop: CancellationToken) -> impl Future<Output = ()> + Send + use<> {
        let chats = self.clone();
        async move {
            chats.live().begin_listening();
            stop.cancelled().await;
            chats.live().listeners.take().into_iter().flatten().for_each(|(_, listener)| listener.abort());
        }
    }

    /// Has the worker send what is in the outbox, fetch attachments, and see to digests and reminders.
    pub fn register(&self, worker: Worker) -> Worker {
        let (sending, fetching) = (self.clone(), self.clone());
        worker
            .handle(move |job: Deliver, lease| outbox::deliver(sending.clone(), job, lease))
            .handle(move |job: Fetch, lease| fetch::fetch(fetching.clone(), job, lease))
            .handle(async |job: Digest, lease: Lease| {
                lease.write(async move |tx| job.run(&tx).await).await.map_err(Setback::from)
            })
            .handle(async |job: Remind, lease: Lease| {
                lease.write(async move |tx| job.run(&tx).await).await.map_err(Setback::from)
            })
    }

    pub(crate) fn connection(&self, platform: Platform) -> Option<Connection> {
        self.live().connections.get(&platform).cloned()
    }

    pub(crate) fn transcriber(&self) -> Option<(Arc<Transcriber>, Arc<Status>)> {
        self.live().transcriber.clone()
    }

    pub(crate) fn dashboard(&self) -> &str {
        &self.0.addresses.dashboard
    }

    /// Replaces what there is. If the settings are wrong, there is nothing afterwards but a problem.
    fn connect(&self, service: Service, variables: Variables) -> Result<()> {
        let (setup, mut live) = (self.setup(service, variables), self.live());
        let status = || Arc::new(Status::configured(self.0.health.clone(), service));
        live.disconnect(service);
        self.0.health.update(service, |health| *health = ServiceHealth::default());
        let connected = match service {
            Service::Chat(platform) => (kit(platform).connect)(&setup).map(|messenger| {
                if let Some(messenger) = messenger {
                    live.add(platform, Connection::new(self.0.store.clone(), messenger, status(), setup.pauses));
                }
            }),
            Service::Transcription => Transcriber::new(&setup).map(|transcriber| {
                live.transcriber = transcriber.map(|transcriber| (Arc::new(transcriber), status()));
                live.transcriber.iter().for_each(|(transcriber, status)| status.name_bot(transcriber.model()));
            }),
        };
        connected.inspect_err(|error| status().fails(Direction::Greeting, error.to_string()))
    }

    fn setup(&self, service: Service, variables: Variables) -> Setup {
        Setup { variables, webhook: self.webhook(service), clients: self.0.clients.clone(), pauses: Arc::default() }
    }

    fn webhook(&self, service: Service) -> Option<Url> {
        let Service::Chat(platform) = service else { return None };
        self.0.addresses.public.clone().map(|base| webhook::url(base, platform))
    }

    fn live(&self) -> MutexGuard<'_, Live> {
        self.0.live.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait::async_trait]
impl Switchboard for Chats {
    fn health(&self) -> &Health {
        &self.0.health
    }

    fn environment(&self) -> &Variables {
        &self.0.environment
    }

    fn guide(&self, service: Service) -> Guide {
        match service {
            Service::Chat(platform) => (kit(platform).guide)(self.webhook(service).as_ref()),
            Service::Transcription => transcriber::guide(),
        }
    }

    async fn probe(&self, service: Service, variables: Variables) -> Result<String> {
        let settings = self.guide(service).settings;
        if let Some(missing) = settings.iter().find(|setting| setting.required && variables(setting.name).is_none()) {
            return Err(setup::wrong(missing));
        }
        let (setup, off) = (self.setup(service, variables), || setup::wrong(&settings[0]));
        let answer = match service {
            Service::Chat(platform) => (kit(platform).connect)(&setup)?.ok_or_else(off)?.probe().await,
            Service::Transcription => Transcriber::new(&setup)?.ok_or_else(off)?.probe().await,
        };
        answer.map_err(|fault| Error::invalid("settings", fault.to_string()))
    }

    async fn reconnect(&self, service: Service) -> Result<()> {
        // What is wrong shows as the service's problem.
        drop(self.connect(service, settings::in_force(&self.0.store, &self.0.environment).await?));
        Ok(())
    }
}

impl Live {
    fn begin_listening(&mut self) {
        self.listeners = Some(HashMap::new());
        for (platform, connection) in std::mem::take(&mut self.connections) {
            self.add(platform, connection);
        }
    }

    fn add(&mut self, platform: Platform, connection: Connection) {
        if let Some(listeners) = &mut self.listeners {
            listeners.insert(platform, tokio::spawn(connection.clone().listen()).abort_handle());
        }
        self.connections.insert(platform, connection);
    }

    fn disconnect(&mut self, service: Service) {
        let Service::Chat(platform) = service else { return self.transcriber = None };
        self.connections.remove(&platform);
        if let Some(listener) = self.listeners.as_mut().and_then(|listeners| listeners.remove(&platform)) {
            listener.abort();
        }
    }
}

fn kit(platform: Platform) -> Kit {
    match platform {
        Platform::Telegram => telegram::KIT,
        Platform::Slack => slack::KIT,
        Platform::WhatsApp => whatsapp::KIT,
        Platform::Discord => discord::KIT,
        Platform::Signal => signal::KIT,
        Platform::Dashboard => Kit { connect: |_| Ok(None), guide: |_| Guide { steps: String::new(), settings: &[] } },
    }
}
