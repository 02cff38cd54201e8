//! The endpoints under `/repos/{owner}/{name}`.

use muster_domain::github::Repo;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::{Api, ApiError, Call, Page};
use crate::location;

/// The most that GitHub gives.
const PAGE_SIZE: usize = 100;
/// A list is read no further than either of these.
const MAX_PAGES: usize = 30;
const MAX_LIST_BYTES: usize = 64 << 20;

/// A path is given as its segments, so that no name in it can lead to another endpoint.
pub(crate) struct RepoApi<'a> {
    api: &'a Api,
    repo: &'a Repo,
    halves: [&'a str; 2],
}

impl<'a> RepoApi<'a> {
    pub(super) fn new(api: &'a Api, repo: &'a Repo) -> Result<Self, ApiError> {
        Ok(Self { api, repo, halves: location::split(&repo.name).ok_or(ApiError::BadName)? })
    }

    pub(crate) fn name(&self) -> &str {
        &self.repo.name
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, ApiError> {
        parse(&self.read(self.url(path)).await?)
    }

    pub(crate) async fn list<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Vec<T>, ApiError> {
        self.list_within(path, query, |items| items).await
    }

    /// For a list whose pages are objects.
    pub(crate) async fn list_within<P: DeserializeOwned, T>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
        items_of: fn(P) -> Vec<T>,
    ) -> Result<Vec<T>, ApiError> {
        let mut url = self.url(path);
        url.query_pairs_mut().extend_pairs(query).append_pair("per_page", &PAGE_SIZE.to_string());
        let (mut all, mut bytes) = (Vec::new(), 0);
        for _ in 0..MAX_PAGES {
            let page = self.read(url.clone()).await?;
            let items = items_of(parse(&page)?);
            if page.next.is_none() && items.len() >= PAGE_SIZE {
                // It gains a next page without changing, so its ETag would hide that one for ever.
                self.api.turn.lock().await.cache.forget(&url);
            }
            all.extend(items);
            bytes += page.body.len();
            let Some(next) = page.next else { return Ok(all) };
            if bytes > MAX_LIST_BYTES {
                break;
            }
            url = next;
        }
        tracing::warn!(list = url.path(), read = all.len(), "a list on GitHub is too long to read to its end");
        Ok(all)
    }

    pub(crate) async fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        body: &Value,
    ) -> Result<T, ApiError> {
        let call = Call { method, url: self.url(path), token: self.repo.token.as_ref(), body: Some(body) };
        parse(&self.api.write(call).await?)
    }

    async fn read(&self, url: Url) -> Result<Page, ApiError> {
        self.api.send(Call { method: Method::GET, url, token: self.repo.token.as_ref(), body: None }).await
    }

    fn url(&self, path: &[&str]) -> Url {
        let mut url = self.api.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("repos").extend(self.halves).extend(path);
        }
        url
    }
}

fn parse<T: DeserializeOwned>(page: &Page) -> Result<T, ApiError> {
    serde_json::from_slice(&page.body).map_err(|error| ApiError::Unreadable(super::error::quote(&error.to_string())))
}
