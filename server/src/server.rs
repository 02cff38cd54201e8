//! Puts the parts together, and runs them until a signal says to stop.

use std::env;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use axum::Router;
use axum::serve::ListenerExt;
use muster_agents::models::Model;
use muster_agents::{Crew, ModelTester};
use muster_chat::{Addresses, Chats};
use muster_domain::jobs::{DRAIN, Worker};
use muster_domain::models::{Models, Variables};
use muster_domain::workspaces::RepositoryProbe;
use muster_domain::{OpenError, Store, StoreOptions};
use muster_github::GitHubClient;
use muster_graphql::{Api, Backend};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::http::{self, ConsoleLink, Site};

/// How long requests in flight get to finish once the worker has. Nothing that was accepted is lost if they do not.
const GRACE: Duration = Duration::from_secs(2);
const RELEASE_PATIENCE: Duration = Duration::from_secs(1);
const RELEASE_PAUSE: Duration = Duration::from_millis(2);

pub(crate) struct Settings {
    pub(crate) listen: String,
    pub(crate) storage: StoreOptions,
    pub(crate) public_url: Option<Url>,
    pub(crate) workers: usize,
    pub(crate) model: Arc<dyn Model>,
    /// Where the settings of the model, the chats and GitHub are read from.
    pub(crate) variables: Variables,
    pub(crate) demo: bool,
}

/// A server that holds its port and its folder, and has yet to answer.
pub(crate) struct Server {
    listener: TcpListener,
    address: SocketAddr,
    public_url: Option<Url>,
    backend: Backend,
    chats: Chats,
    webhooks: Router,
    worker: Worker,
    stop: CancellationToken,
}

impl Server {
    /// The port is bound first, so a server that cannot have it leaves no trace.
    pub(crate) async fn open(settings: Settings) -> anyhow::Result<Self> {
        let Settings { listen, storage, public_url, workers, model, variables, demo } = settings;
        let listener = bind(&listen).await?;
        let stop = stop_on_signal()?;
        let opening = once_released(|| Store::open(storage.clone()), |cause| matches!(cause, OpenError::InUse(_)));
        let store = stop.run_until_cancelled(opening).await.context("Stopped before it was ready.")??;
        let models = Models::new(store.clone(), Arc::new(ModelTester(model.clone())), variables.clone())?;
        let address = listener.local_addr()?;
        let addresses = Addresses { dashboard: origin(public_url.as_ref(), address), public: public_url.clone() };
        let chats = Chats::open(store.clone(), variables.clone(), addresses).await?;
        let github = Arc::new(GitHubClient::new(&variables)?);
        let webhooks = chats.webhooks().merge(github.webhook(store.clone()));
        let crew = Crew::open(store.clone(), models.clone(), model, github, &storage.folder).await?;
        let worker = chats.register(crew.register(Worker::new(store.clone(), workers)));
        let backend = Backend {
            store,
            models,
            programs: crew.clone(),
            repositories: crew.clone(),
            tool_servers: crew.clone(),
            handbook: crew,
            chats: Arc::new(chats.clone()),
            origin: origin(public_url.as_ref(), address),
            demo,
        };
        Ok(Self { address, listener, public_url, backend, chats, webhooks, worker, stop })
    }

    pub(crate) fn store(&self) -> &Store {
        &self.backend.store
    }

    pub(crate) fn repositories(&self) -> Arc<dyn RepositoryProbe> {
        self.backend.repositories.clone()
    }

    /// Prints the link to a path and, to someone who came by SSH, how to reach it.
    pub(crate) fn announce(&self, lead: &str, path: &str) {
        let (address, origin) = (self.address, origin(self.public_url.as_ref(), self.address));
        println!("{lead}\n\n    {origin}{path}\n");
        if let Some(tunnel) = tunnel(address).filter(|_| self.public_url.is_none()) {
            println!("To open it from your own computer, first run this there:\n\n    {tunnel}\n");
        }
    }

    pub(crate) async fn run(self, console_link: ConsoleLink) -> anyhow::Result<()> {
        let Self { listener, public_url, backend, chats, webhooks, worker, stop, .. } = self;
        tokio::spawn(warn_of_sandbox(backend.repositories.clone()));
        let (store, models) = (backend.store.clone(), backend.models.clone());
        let for_programs = webhooks.merge(http::mcp::router(store.clone(), public_url.as_ref(), stop.clone()));
        let router = http::router(Site::new(store.clone(), Api::new(backend), public_url, console_link), for_programs);
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        let answer = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>())
            .with_graceful_shutdown(stop.clone().cancelled_owned());
        tokio::spawn(chats.listen(stop.clone()));
        let answering = tokio::spawn(answer.into_future());
        let working = tokio::spawn({
            let stop = stop.clone();
            async move {
                models.resume_waiting_work().await?;
                worker.run(stop).await?;
                store.tidy().await
            }
        });
        let finished = async {
            working.await??;
            // An open socket would hold it up for ever.
            timeout(GRACE, answering).await.map_or(Ok(()), |answered| Ok(answered??))
        };
        let hurried = async {
            stop.cancelled().await;
            let again = stop_on_signal()?;
            if timeout(GRACE, again.cancelled()).await.is_err() {
                eprintln!("Letting the steps under way finish, for up to {DRAIN:?}. A second signal stops them now.");
                drop(timeout(DRAIN + GRACE, again.cancelled()).await);
            }
            Ok(())
        };
        tokio::select! {
            outcome = finished => outcome,
            outcome = hurried => outcome,
        }
    }
}

/// Where people reach the dashboard.
fn origin(public_url: Option<&Url>, address: SocketAddr) -> String {
    match public_url {
        Some(url) => url.origin().ascii_serialization(),
        None if address.ip().is_unspecified() => format!("http://localhost:{}", address.port()),
        None => format!("http://{address}"),
    }
}

/// A server that was killed while it started a command leaves a child that holds its port and its folder for a moment.
async fn once_released<T, E, F>(take: impl Fn() -> F, is_held: impl Fn(&E) -> bool) -> Result<T, E>
where
    F: Future<Output = Result<T, E>>,
{
    let deadline = Instant::now() + RELEASE_PATIENCE;
    loop {
        match take().await {
            Err(cause) if is_held(&cause) && Instant::now() < deadline => sleep(RELEASE_PAUSE).await,
            taken => return taken,
        }
    }
}

async fn bind(address: &str) -> anyhow::Result<TcpListener> {
    let binding = once_released(|| TcpListener::bind(address), |cause| cause.kind() == ErrorKind::AddrInUse);
    binding.await.map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => {
            anyhow!(
                "The address {address} is already in use. Stop what listens there, or choose another with --listen."
            )
        }
        _ => anyhow!("Muster cannot listen on {address}: {cause}"),
    })
}

fn stop_on_signal() -> anyhow::Result<CancellationToken> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let stop = CancellationToken::new();
    let trigger = stop.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => trigger.cancel(),
            _ = interrupt.recv() => trigger.cancel(),
        }
    });
    Ok(stop)
}

/// `SSH_CONNECTION` holds the client's address and port, then the server's.
fn tunnel(address: SocketAddr) -> Option<String> {
    let connection = env::var("SSH_CONNECTION").ok().filter(|_| address.ip().is_loopback())?;
    let [_, _, host, port] = connection.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let user = env::var("USER").map(|user| format!("{user}@")).unwrap_or_default();
    let port = if port == "22" { String::new() } else { format!(" -p {port}") };
    Some(format!("ssh -L {}:{address} -N{port} {user}{host}", address.port()))
}

async fn warn_of_sandbox(repositories: Arc<dyn RepositoryProbe>) {
    if let Some(problem) = repositories.sandbox_problem().await {
        tracing::warn!("{problem}");
    }
}
