//! A workspace's repository, as far as it can be dealt with without git.

use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::supplies::Supply;
use super::{CHECK_COMMAND, SETUP_COMMAND, Workspace};
use crate::input::Field;
use crate::{Actor, Error, Result, Right, Store, WorkspaceId};

const REPO_URL: Field = Field { name: "repoUrl", label: "repository's URL or folder", max_chars: 2000 };

/// Looks at repositories while a person waits. Errors are sentences for that person.
#[async_trait::async_trait]
pub trait RepositoryProbe: Send + Sync {
    /// Succeeds if it can be read and has a commit.
    async fn reach(&self, source: &SecretString) -> Result<(), String>;
    async fn inspect(&self, source: &SecretString) -> Result<Inspection, String>;
    async fn try_check(&self, trial: Trial) -> Result<CheckRun, String>;
    /// A host pattern in its usual spelling.
    fn check_host(&self, pattern: &str) -> Result<String, String>;
    /// Whether the sandbox can give a command this.
    fn check_supply(&self, supply: &Supply) -> Result<(), String>;
    /// Why commands cannot be confined on this machine, and how to mend it.
    async fn sandbox_problem(&self) -> Option<String>;
}

#[derive(Clone, Debug)]
pub struct Inspection {
    pub branch: String,
    pub suggested_setup: Option<String>,
    pub suggested_check: Option<String>,
}

/// Commands to try on a repository's target branch.
#[derive(Clone, Debug)]
pub struct Trial {
    pub source: SecretString,
    /// One that already has this repository. The commands get its variables, files and hosts.
    pub workspace: Option<WorkspaceId>,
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

pub async fn inspect(store: &Store, probe: &dyn RepositoryProbe, actor: &Actor, repo_url: &str) -> Result<Inspection> {
    actor.require(Right::Administer)?;
    probe.inspect(&resolve(store, repo_url).await?).await.map_err(unusable)
}

/// Runs the set-up and the check on the target branch, the way that they would run for a task.
pub async fn try_check(
    store: &Store,
    probe: &dyn RepositoryProbe,
    actor: &Actor,
    repo_url: &str,
    setup_command: Option<&str>,
    check_command: &str,
) -> Result<CheckRun> {
    actor.require(Right::Administer)?;
    let (setup_command, check_command) =
        (SETUP_COMMAND.optional(setup_command)?, CHECK_COMMAND.required(check_command)?);
    let workspace = super::by_repo_url(store.db(), repo_url.trim()).await?.map(|workspace| workspace.id);
    let trial = Trial { source: resolve(store, repo_url).await?, workspace, setup_command, check_command };
    probe.try_check(trial).await.map_err(unusable)
}

impl Workspace {
    /// The URL or folder to hand to git, credentials included.
    pub fn source(&self, store: &Store) -> Result<Option<SecretString>> {
        match &self.sealed_repo_url {
            Some(sealed) => store.vault().unseal(sealed).map(Some),
            None => Ok(self.repo_url.as_deref().map(SecretString::from)),
        }
    }
}

/// A repository's address in the two forms that a workspace stores.
#[derive(Default)]
pub(super) struct Address {
    pub shown: Option<String>,
    pub sealed: Option<String>,
}

impl Address {
    /// Blank text means no repository. Anything else must be one that git can read.
    pub async fn reach(store: &Store, probe: &dyn RepositoryProbe, repo_url: Option<&str>) -> Result<Self> {
        let Some(source) = REPO_URL.optional(repo_url)?.map(SecretString::from) else { return Ok(Self::default()) };
        probe.reach(&source).await.map_err(unusable)?;
        Ok(match without_credentials(source.expose_secret()) {
            Some(shown) => Self { shown: Some(shown), sealed: Some(store.vault().seal(&source)?) },
            None => Self { shown: Some(source.expose_secret().into()), sealed: None },
        })
    }
}

/// A form shows a workspace's URL without its credentials, and trying that URL should work all the same.
async fn resolve(store: &Store, repo_url: &str) -> Result<SecretString> {
    let repo_url = REPO_URL.required(repo_url)?;
    let known = super::by_repo_url(store.db(), &repo_url).await?;
    Ok(known.map(|workspace| workspace.source(store)).transpose()?.flatten().unwrap_or(repo_url.into()))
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
