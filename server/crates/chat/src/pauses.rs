use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The rate limits that a platform has announced. Several conversations may share a chat, and all share the bot.
#[derive(Default)]
pub(crate) struct Pauses(Mutex<HashMap<Option<String>, Instant>>);

impl Pauses {
    /// Without a chat, it holds for all of them.
    pub(crate) fn begin(&self, chat: Option<&str>, wait: Duration) {
        let (mut ends, now) = (self.ends(), Instant::now());
        ends.retain(|_, end| *end > now);
        let end = ends.entry(chat.map(Into::into)).or_insert(now);
        *end = (now + wait).max(*end);
    }

    pub(crate) fn left(&self, chat: &str) -> Option<Duration> {
        let ends = self.ends();
        let end = [None, Some(chat.into())].iter().filter_map(|key| ends.get(key).copied()).max()?;
        end.checked_duration_since(Instant::now())
    }

    fn ends(&self) -> MutexGuard<'_, HashMap<Option<String>, Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
