use std::path::Path;
use std::sync::Arc;

use chrono::Utc;
use muster_domain::Store;
use muster_domain::agents::silence::{AwaitClaim, WatchSilence};
use muster_domain::github::{GitHub, Repo};
use muster_domain::jobs::{Lease, Setback, Worker};
use muster_domain::models::Models;
use muster_domain::tasks::claims::ReleaseFiles;
use muster_domain::workspaces::Remote;
use muster_workbench::{Credential, Host, Repository, SandboxError, Source, Workbench};
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::OnceCell;

use crate::acp::Stays;
use crate::models::Model;
use crate::roles::{Guides, Roles};
use crate::runner::ModelNotes;
use crate::tool_servers::Pool;
use crate::{concierge, mail, stages};

/// The built-in agents, and what they work with.
pub struct Crew {
    pub(crate) models: Models,
    pub(crate) model: Arc<dyn Model>,
    pub(crate) model_notes: ModelNotes,
    pub(crate) github: Arc<dyn GitHub>,
    pub(crate) roles: Roles,
    pub(crate) guides: Guides,
    pub(crate) stays: Stays,
    pub(crate) store: Store,
    pub(crate) tool_servers: Pool,
    pub(crate) workbench: Workbench,
    sandbox_proven: OnceCell<()>,
}

impl Crew {
    /// Commands will see nothing of `data_folder` but their own checkout.
    pub async fn open(
        store: Store,
        models: Models,
        model: Arc<dyn Model>,
        github: Arc<dyn GitHub>,
        data_folder: &Path,
    ) -> anyhow::Result<Arc<Self>> {
        let workbench = Workbench::open(data_folder, Host::current()).await?;
        Ok(Arc::new(Self {
            store,
            models,
            model,
            github,
            model_notes: ModelNotes::default(),
            roles: Roles::new(data_folder.join("roles")),
            guides: Guides::default(),
            stays: Stays::default(),
            tool_servers: Pool::default(),
            workbench,
            sandbox_proven: OnceCell::new(),
        }))
    }

    /// Has the worker run tasks, the concierge and the answers to messages.
    pub fn register(self: &Arc<Self>, worker: Worker) -> Worker {
        let (tasks, chats, inboxes, since) = (self.clone(), self.clone(), self.clone(), Utc::now());
        worker
            .handle(move |job, lease| stages::advance(tasks.clone(), job, lease))
            .handle(move |job, lease| concierge::converse(chats.clone(), job, lease))
            .handle(move |job, lease| mail::answer(inboxes.clone(), job, lease))
            .handle(move |job: WatchSilence, lease: Lease| async move {
                lease.write(async move |tx| job.run(&tx, since).await).await.map_err(Setback::from)
            })
            .handle(move |job: AwaitClaim, lease: Lease| async move {
                lease.write(async move |tx| job.run(&tx, since).await).await.map_err(Setback::from)
            })
            .handle(async |job: ReleaseFiles, lease: Lease| {
                lease.write(async move |tx| job.run(&tx).await).await.map_err(Setback::from)
            })
    }

    pub(crate) fn repository(&self, remote: &Remote) -> muster_workbench::Result<Repository> {
        let (address, source): (_, Source) = (remote.source.expose_secret(), remote.source.expose_secret().parse()?);
        let credential = match remote.credential.clone() {
            Some(secret) if address.starts_with("http") => Some(Credential::Token(secret)),
            Some(secret) => Some(Credential::SshKey(secret)),
            None if self.github_url(remote).is_some_and(|url| url.username().is_empty()) => {
                self.github.token().map(Credential::Token)
            }
            None => None,
        };
        Ok(self.workbench.repository(&credential.into_iter().try_fold(source, Source::with_credential)?))
    }

    /// A repository's own token goes to GitHub's API only if it is for GitHub.
    pub(crate) fn github_repo(&self, name: String, remote: &Remote) -> Repo {
        let own = self.github_url(remote).and_then(|url| {
            let given = remote
                .credential
                .as_ref()
                .map_or(url.password().unwrap_or(url.username()), ExposeSecret::expose_secret);
            given.rsplit(':').next().filter(|token| !token.is_empty()).map(SecretString::from)
        });
        Repo { name, token: own.or_else(|| self.github.token()) }
    }

    /// No command runs unasked before this has passed. It is tried again until it does, so mending it needs no restart.
    pub(crate) async fn prove_sandbox(&self) -> Result<(), SandboxError> {
        self.sandbox_proven.get_or_try_init(|| self.workbench.sandbox().self_test()).await.copied()
    }

    /// The repository's address, if that is on GitHub and takes a token.
    fn github_url(&self, remote: &Remote) -> Option<Url> {
        let address = remote.source.expose_secret();
        self.github.locate(address).and(Url::parse(address).ok()).filter(|url| url.scheme().starts_with("http"))
    }
}
