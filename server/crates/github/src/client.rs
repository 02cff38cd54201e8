use axum::Router;
use muster_domain::Store;
use muster_domain::github::{Fault, GitHub, Proposal, PullRequest, Remark, Repo};
use muster_domain::models::Variables;
use secrecy::SecretString;

use crate::api::Api;
use crate::ci::Ci;
use crate::settings::{BadVariable, Settings};
use crate::{location, protection, pulls, reviews, webhook};

/// github.com, or the GitHub that `GITHUB_API_URL` names.
pub struct GitHubClient {
    api: Api,
    ci: Ci,
    token: Option<SecretString>,
    webhook_secret: Option<SecretString>,
}

impl GitHubClient {
    /// Only reads the variables. Nothing is loaded or contacted yet.
    pub fn new(variables: &Variables) -> Result<Self, BadVariable> {
        let Settings { token, webhook_secret, api_url } = Settings::read(variables)?;
        Ok(Self { api: Api::new(api_url), ci: Ci::default(), token, webhook_secret })
    }

    /// The route `/webhooks/github`. Without a secret it accepts nothing.
    pub fn webhook(&self, store: Store) -> Router {
        webhook::route(store, self.webhook_secret.clone())
    }
}

#[async_trait::async_trait]
impl GitHub for GitHubClient {
    fn locate(&self, repo_url: &str) -> Option<String> {
        location::locate(self.api.url(), repo_url)
    }

    fn token(&self) -> Option<SecretString> {
        self.token.clone()
    }

    async fn is_protected(&self, repo: &Repo, branch: &str) -> Result<bool, Fault> {
        Ok(protection::is_protected(&self.api.of(repo)?, branch).await?)
    }

    async fn pull_request(&self, repo: &Repo, number: i64) -> Result<PullRequest, Fault> {
        Ok(pulls::read(&self.api.of(repo)?, number).await?.into())
    }

    async fn newest_from(&self, repo: &Repo, head: &str, base: &str) -> Result<Option<PullRequest>, Fault> {
        Ok(pulls::newest_from(&self.api.of(repo)?, head, base).await?.map(Into::into))
    }

    async fn open(&self, repo: &Repo, proposal: &Proposal) -> Result<PullRequest, Fault> {
        Ok(pulls::open(&self.api.of(repo)?, proposal).await?.into())
    }

    async fn show_receipt(&self, repo: &Repo, number: i64, receipt: &str) -> Result<(), Fault> {
        Ok(pulls::show_receipt(&self.api.of(repo)?, number, receipt).await?)
    }

    async fn close(&self, repo: &Repo, number: i64) -> Result<(), Fault> {
        Ok(pulls::close(&self.api.of(repo)?, number).await?)
    }

    async fn remarks(&self, repo: &Repo, number: i64, commit: &str) -> Result<Vec<Remark>, Fault> {
        let api = self.api.of(repo)?;
        let mut remarks = reviews::of_writers(&api, number).await?;
        remarks.extend(self.ci.failures(&api, commit).await?);
        Ok(remarks)
    }
}
