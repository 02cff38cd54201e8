//! The rate limits that tokens have run into. Pressing on risks a ban, so nothing is sent until one has passed.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hashlink::LruCache;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use super::ApiError;

/// When GitHub does not say how long. It doubles each time that the limit is still there.
const FIRST_GUESS: Duration = Duration::from_secs(60);
/// A clock that runs ahead of GitHub's would otherwise make it no wait at all.
const SHORTEST_WAIT: Duration = Duration::from_secs(1);
/// The quota is by the hour.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);
const MAX_TOKENS: usize = 1000;

pub(super) struct Limits(LruCache<Fingerprint, Limit>);

/// Of a token, so that no copy of one is kept.
type Fingerprint = Option<[u8; 32]>;

struct Limit {
    until: Instant,
    next_guess: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self(LruCache::new(MAX_TOKENS))
    }
}

impl Limits {
    pub(super) fn check(&self, token: Option<&SecretString>) -> Result<(), ApiError> {
        let left = self.0.peek(&fingerprint(token)).map(|limit| limit.until.saturating_duration_since(Instant::now()));
        left.filter(|left| !left.is_zero()).map_or(Ok(()), |wait| Err(ApiError::Limited { wait }))
    }

    /// Gives the time to wait, if this refusal is a rate limit.
    pub(super) fn note(
        &mut self,
        token: Option<&SecretString>,
        status: StatusCode,
        headers: &HeaderMap,
        said: &str,
    ) -> Option<Duration> {
        let told = told_wait(headers);
        let is_limit = match status {
            StatusCode::TOO_MANY_REQUESTS => true,
            StatusCode::FORBIDDEN => told.is_some() || said.to_lowercase().contains("rate limit"),
            _ => false,
        };
        is_limit.then(|| {
            let token = fingerprint(token);
            let guess = self.0.peek(&token).map_or(FIRST_GUESS, |limit| limit.next_guess);
            let wait = told.unwrap_or(guess).clamp(SHORTEST_WAIT, LONGEST_WAIT);
            self.0.insert(token, Limit { until: Instant::now() + wait, next_guess: LONGEST_WAIT.min(guess * 2) });
            wait
        })
    }

    pub(super) fn lift(&mut self, token: Option<&SecretString>) {
        self.0.remove(&fingerprint(token));
    }
}

fn told_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    number("retry-after").map(Duration::from_secs).or_else(|| {
        let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
        Some(Duration::from_secs(reset).saturating_sub(SystemTime::now().duration_since(UNIX_EPOCH).ok()?))
    })
}

fn fingerprint(token: Option<&SecretString>) -> Fingerprint {
    token.map(|token| Sha256::digest(token.expose_secret()).into())
}
