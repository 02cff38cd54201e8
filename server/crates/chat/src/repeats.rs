use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// What has not happened for this long counts as new again.
const QUIET_SPELL: Duration = Duration::from_secs(600);
/// With this many in mind, nothing more counts as new.
const MAX_REMEMBERED: usize = 1000;

/// Tells the first time that something happens from its repeats, so that it is remarked on once.
#[derive(Default)]
pub(crate) struct Repeats<K>(Mutex<HashMap<K, Instant>>);

impl<K: Eq + Hash> Repeats<K> {
    pub(crate) fn is_first(&self, what: K) -> bool {
        let mut seen = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        seen.retain(|_, last| last.elapsed() < QUIET_SPELL);
        seen.len() < MAX_REMEMBERED && seen.insert(what, Instant::now()).is_none()
    }
}
