//! Opening, reading, updating and closing a pull request.

use muster_domain::github::{Proposal, PullRequest, PullState};
use reqwest::{Method, StatusCode};
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use url::Url;

use crate::api::{ApiError, RepoApi};
use crate::description;

/// In a list it lacks the last three, which is as if it were open and not yet tested for conflicts.
#[derive(Deserialize)]
pub(crate) struct Pull {
    number: i64,
    #[serde(deserialize_with = "web_address")]
    html_url: String,
    title: String,
    body: Option<String>,
    state: String,
    head: End,
    base: End,
    #[serde(default)]
    merged: bool,
    merged_by: Option<User>,
    mergeable: Option<bool>,
}

#[derive(Deserialize)]
pub(crate) struct User {
    pub login: String,
}

#[derive(Deserialize)]
struct End {
    #[serde(rename = "ref")]
    branch: String,
    /// `None` for a fork that has been deleted.
    repo: Option<Repository>,
}

#[derive(Deserialize)]
struct Repository {
    id: i64,
    owner: User,
}

pub(crate) async fn read(api: &RepoApi<'_>, number: i64) -> Result<Pull, ApiError> {
    api.get(&["pulls", &number.to_string()]).await
}

pub(crate) async fn newest_from(api: &RepoApi<'_>, head: &str, base: &str) -> Result<Option<Pull>, ApiError> {
    match find(api, &owner(api).await?, "all", head, base).await? {
        Some(listed) => read(api, listed.number).await.map(Some),
        None => Ok(None),
    }
}

/// GitHub has no idempotency key, so this looks before it creates, and again if the outcome is in doubt.
pub(crate) async fn open(api: &RepoApi<'_>, proposal: &Proposal) -> Result<Pull, ApiError> {
    let (Proposal { head, base, title, receipt }, owner) = (proposal, owner(api).await?);
    if let Some(pull) = find(api, &owner, "open", head, base).await? {
        return Ok(pull);
    }
    let body = description::with_receipt("", receipt).ok_or(ApiError::NoRoom)?;
    let new = json!({ "head": head, "base": base, "title": description::title(title), "body": body });
    match api.write(Method::POST, &["pulls"], &new).await {
        Err(error) if error.is_passing() || error.status() == Some(StatusCode::UNPROCESSABLE_ENTITY) => {
            find(api, &owner, "open", head, base).await.ok().flatten().ok_or(error)
        }
        created => created,
    }
}

pub(crate) async fn show_receipt(api: &RepoApi<'_>, number: i64, receipt: &str) -> Result<(), ApiError> {
    let old = read(api, number).await?.body.unwrap_or_default();
    let new = description::with_receipt(&old, receipt).ok_or(ApiError::NoRoom)?;
    if new == old { Ok(()) } else { update(api, number, json!({ "body": new })).await }
}

pub(crate) async fn close(api: &RepoApi<'_>, number: i64) -> Result<(), ApiError> {
    if read(api, number).await?.is_open() { update(api, number, json!({ "state": "closed" })).await } else { Ok(()) }
}

/// After a transfer the old name still leads here, but the search knows only the new owner.
async fn owner(api: &RepoApi<'_>) -> Result<String, ApiError> {
    Ok(api.get::<Repository>(&[]).await?.owner.login)
}

async fn find(api: &RepoApi<'_>, owner: &str, state: &str, head: &str, base: &str) -> Result<Option<Pull>, ApiError> {
    let query = [("state", state), ("head", &format!("{owner}:{head}")), ("base", base)];
    // The filter also lets through a fork that has the same owner.
    let is_ours = |pull: &Pull| !pull.is_from_fork() && pull.head.branch == head;
    Ok(api.list(&["pulls"], &query).await?.into_iter().filter(is_ours).max_by_key(|pull| pull.number))
}

async fn update(api: &RepoApi<'_>, number: i64, change: Value) -> Result<(), ApiError> {
    api.write::<IgnoredAny>(Method::PATCH, &["pulls", &number.to_string()], &change).await.map(drop)
}

impl Pull {
    fn is_open(&self) -> bool {
        self.state == "open"
    }

    fn is_from_fork(&self) -> bool {
        self.head.repo.as_ref().zip(self.base.repo.as_ref()).is_none_or(|(head, base)| head.id != base.id)
    }
}

impl From<Pull> for PullRequest {
    fn from(pull: Pull) -> Self {
        let (is_open, is_from_fork) = (pull.is_open(), pull.is_from_fork());
        let state = match (pull.merged, is_open) {
            (true, _) => PullState::Merged { by: pull.merged_by.map(|user| user.login) },
            (false, true) => PullState::Open,
            (false, false) => PullState::Closed,
        };
        Self {
            number: pull.number,
            url: pull.html_url,
            title: pull.title,
            state,
            head: (!is_from_fork).then_some(pull.head.branch),
            base: pull.base.branch,
            conflicts: pull.mergeable == Some(false),
        }
    }
}

/// It becomes a link on Muster's pages.
fn web_address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let url = Url::parse(&String::deserialize(deserializer)?).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(Into::into).ok_or_else(|| D::Error::custom("a pull request's page is not a web address"))
}
