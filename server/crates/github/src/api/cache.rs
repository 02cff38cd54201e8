//! Earlier answers and their ETags. Asking whether one has changed costs none of the rate limit.

use hashlink::LruCache;
use reqwest::header::{ETAG, HeaderMap};
use url::Url;

use super::Page;

const MAX_BYTES: usize = 16 << 20;
/// So that one large answer does not push all others out.
const MAX_ENTRY_BYTES: usize = MAX_BYTES / 8;
/// What an entry is taken to need besides its body, which also bounds their number.
const OVERHEAD_BYTES: usize = 1024;

/// Tokens can share it, since GitHub checks a token's rights before it says that nothing has changed.
pub(super) struct Cache {
    entries: LruCache<Url, Known>,
    bytes: usize,
}

#[derive(Clone)]
pub(super) struct Known {
    pub etag: String,
    pub page: Page,
}

impl Default for Cache {
    fn default() -> Self {
        Self { entries: LruCache::new_unbounded(), bytes: 0 }
    }
}

impl Cache {
    pub(super) fn get(&mut self, url: &Url) -> Option<Known> {
        self.entries.get(url).cloned()
    }

    pub(super) fn keep(&mut self, url: Url, headers: &HeaderMap, page: &Page) {
        self.forget(&url);
        let Some(etag) = headers.get(ETAG).and_then(|etag| etag.to_str().ok()) else { return };
        let known = Known { etag: etag.into(), page: page.clone() };
        if known.bytes() > MAX_ENTRY_BYTES {
            return;
        }
        self.bytes += known.bytes();
        self.entries.insert(url, known);
        while self.bytes > MAX_BYTES
            && let Some((_, oldest)) = self.entries.remove_lru()
        {
            self.bytes -= oldest.bytes();
        }
    }

    pub(super) fn forget(&mut self, url: &Url) {
        self.bytes -= self.entries.remove(url).map_or(0, |known| known.bytes());
    }
}

impl Known {
    fn bytes(&self) -> usize {
        self.page.body.len() + self.etag.len() + OVERHEAD_BYTES
    }
}
