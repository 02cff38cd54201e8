//! A workspace's repository, as far as it can be dealt with without git.

use std::time::Duration;

use sea_orm::ActiveValue::Set;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::record::ActiveModel;
use super::supplies::Supply;
use super::{CHECK_COMMAND, SETUP_COMMAND, Workspace};
use crate::input::Field;
use crate::{Actor, Error, Result, Right, Store};

const CREDENTIAL: Field = Field { name: "credential", label: "token or key", max_chars: 20_000 };
pub(super) const REPO_URL: Field = Field { name: "repoUrl", label: "repository's URL or folder", max_chars: 2000 };

/// Looks at repositories while a person waits. Errors are sentences for that person.
#[async_trait::async_trait]
pub trait RepositoryProbe: Send + Sync {
    /// Succeeds if it can be read and has a commit, on this branch if one is named.
    async fn reach(&self, remote: &Remote, branch: Option<&str>) -> Result<(), String>;

    async fn inspect(&self, remote: &Remote) -> Result<Inspection, String>;

    /// The `owner/name` in a URL, if that is on GitHub.
    fn locate_on_github(&self, repo_url: &str) -> Option<String>;

    async fn try_check(&self, trial: Trial) -> Result<CheckRun, String>;
    /// A host pattern in its usual spelling.
    fn check_host(&self, pattern: &str) -> Result<String, String>;
    /// Whether the sandbox can give a command this.
    fn check_supply(&self, supply: &Supply) -> Result<(), String>;
    /// Why commands cannot be confined on this machine, and how to mend it.
    async fn sandbox_problem(&self) -> Option<String>;
}

/// A repository as a person names it.
#[derive(Clone, Debug, Default)]
pub struct Address {
    pub repo_url: String,
    /// Left out, the one that a workspace has stored for this very URL is used.
    pub credential: Option<SecretString>,
}

/// All that git needs to reach a repository.
#[derive(Clone, Debug)]
pub struct Remote {
    /// A URL or a folder, with any credentials that it was given with.
    pub source: SecretString,
    /// A token or an SSH key.
    pub credential: Option<SecretString>,
}

#[derive(Clone, Debug)]
pub struct Inspection {
    pub branch: String,
    /// GitHub refuses direct pushes to it, so pull requests are the way.
    pub protected: bool,
    pub suggested_setup: Option<String>,
    pub suggested_check: Option<String>,
}

/// Commands to try on a repository's target branch.
#[derive(Clone, Debug)]
pub struct Trial {
    pub remote: Remote,
    /// One that already has this repository. The commands get its variables, files and hosts.
    pub workspace: Option<Workspace>,
    pub setup_command: Option<String>,
    pub check_command: String,
}

/// How a check command ended.
#[derive(Clone, Debug)]
pub struct CheckRun {
    pub passed: bool,
    pub output: String,
    pub took: Duration,
}

pub async fn inspect(
    store: &Store,
    probe: &dyn RepositoryProbe,
    actor: &Actor,
    address: Address,
) -> Result<Inspection> {
    actor.require(Right::Administer)?;
    let known = super::by_repo_url(store.db(), address.repo_url.trim()).await?;
    probe.inspect(&address.resolve(store, known.as_ref())?).await.map_err(unusable)
}

/// Runs the set-up and the check on the target branch, the way that they would run for a task.
pub async fn try_check(
    store: &Store,
    probe: &dyn RepositoryProbe,
    actor: &Actor,
    address: Address,
    setup_command: Option<&str>,
    check_command: &str,
) -> Result<CheckRun> {
    actor.require(Right::Administer)?;
    let (setup_command, check_command) =
        (SETUP_COMMAND.optional(setup_command)?, CHECK_COMMAND.required(check_command)?);
    let workspace = super::by_repo_url(store.db(), address.repo_url.trim()).await?;
    let trial = Trial { remote: address.resolve(store, workspace.as_ref())?, workspace, setup_command, check_command };
    probe.try_check(trial).await.map_err(unusable)
}

impl Workspace {
    /// `None` if it has no repository.
    pub fn remote(&self, store: &Store) -> Result<Option<Remote>> {
        let Some(source) = self.source(store)? else { return Ok(None) };
        Ok(Some(Remote { source, credential: self.credential(store)? }))
    }

    pub fn has_credential(&self) -> bool {
        self.sealed_credential.is_some()
    }

    fn source(&self, store: &Store) -> Result<Option<SecretString>> {
        match &self.sealed_repo_url {
            Some(sealed) => store.vault().unseal(sealed).map(Some),
            None => Ok(self.repo_url.as_deref().map(SecretString::from)),
        }
    }

    fn credential(&self, store: &Store) -> Result<Option<SecretString>> {
        self.sealed_credential.as_ref().map(|sealed| store.vault().unseal(sealed)).transpose()
    }
}

impl Address {
    /// Without any credentials in it.
    pub(super) fn shown(&self) -> String {
        without_credentials(self.repo_url.trim()).unwrap_or_else(|| self.repo_url.trim().into())
    }

    /// Fills in the workspace's repository. Blank text means none, and anything else must be one that git can read.
    pub(super) async fn reach(
        &self,
        store: &Store,
        probe: &dyn RepositoryProbe,
        old: Option<&Workspace>,
        target_branch: Option<String>,
        row: ActiveModel,
    ) -> Result<ActiveModel> {
        let (mut repo_url, mut sealed_repo_url, mut sealed_credential) = (None, None, None);
        if !self.repo_url.trim().is_empty() {
            let remote = self.resolve(store, old)?;
            probe.reach(&remote, target_branch.as_deref()).await.map_err(unusable)?;
            let secret_url = without_credentials(remote.source.expose_secret()).map(|_| &remote.source);
            repo_url = Some(self.shown());
            sealed_repo_url = secret_url.map(|url| store.vault().seal(url)).transpose()?;
            sealed_credential = remote.credential.map(|credential| store.vault().seal(&credential)).transpose()?;
        }
        Ok(ActiveModel {
            repo_url: Set(repo_url),
            sealed_repo_url: Set(sealed_repo_url),
            sealed_credential: Set(sealed_credential),
            target_branch: Set(target_branch),
            ..row
        })
    }

    /// A form shows a workspace's URL without its secrets, and trying that URL should work all the same. They never
    /// go to any other.
    fn resolve(&self, store: &Store, known: Option<&Workspace>) -> Result<Remote> {
        let repo_url = REPO_URL.required(&self.repo_url)?;
        let known = known.filter(|workspace| workspace.repo_url.as_ref() == Some(&repo_url));
        Ok(match (&self.credential, known) {
            (None, Some(known)) => {
                Remote { source: known.source(store)?.unwrap_or(repo_url.into()), credential: known.credential(store)? }
            }
            (given, _) => {
                let credential = CREDENTIAL.optional(given.as_ref().map(ExposeSecret::expose_secret))?;
                Remote { source: repo_url.into(), credential: credential.map(SecretString::from) }
            }
        })
    }
}

/// `None` if it holds none. Over HTTP the user's name counts too, since tokens are often given there.
fn without_credentials(source: &str) -> Option<String> {
    let mut url = Url::parse(source).ok()?;
    let secret = url.password().is_some() || (url.scheme().starts_with("http") && !url.username().is_empty());
    (secret && url.set_password(None).and(url.set_username("")).is_ok()).then(|| url.into())
}

fn unusable(problem: String) -> Error {
    Error::invalid(REPO_URL.name, problem)
}
