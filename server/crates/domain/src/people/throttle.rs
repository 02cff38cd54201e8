//! Slows down the guessing of passwords.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::{Error, Result};

const MAX_ATTEMPTS: u32 = 10;
const WINDOW: Duration = Duration::from_secs(5 * 60);
const MAX_TALLIES: usize = 4096;

#[derive(Default)]
pub(crate) struct Throttle {
    hasher: RandomState,
    tallies: Mutex<HashMap<Attempt, Tally>>,
}

/// Who tried, as a hash, so that a long name takes no more memory than a short one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Attempt(u64);

struct Tally {
    attempts: u32,
    since: Instant,
}

impl Throttle {
    /// An attempt counts as failed from the start, so sending many at once gains nothing. `field` holds the guess.
    pub(super) fn admit(&self, guesser: impl Hash, field: &'static str) -> Result<Attempt> {
        let attempt = Attempt(self.hasher.hash_one(guesser));
        let (mut tallies, now) = (self.tallies(), Instant::now());
        tallies.retain(|_, tally| now - tally.since < WINDOW);
        // The lowest tally makes room, so a flood of new names does not free one that is throttled.
        if tallies.len() >= MAX_TALLIES
            && !tallies.contains_key(&attempt)
            && let Some((&lowest, _)) = tallies.iter().min_by_key(|(_, tally)| (tally.attempts, tally.since))
        {
            tallies.remove(&lowest);
        }
        let tally = tallies.entry(attempt).or_insert(Tally { attempts: 0, since: now });
        tally.attempts = tally.attempts.saturating_add(1);
        (tally.attempts <= MAX_ATTEMPTS).then_some(attempt).ok_or_else(|| Error::Limit {
            field,
            message: "Too many wrong passwords. Wait five minutes, and try again.".into(),
        })
    }

    pub(super) fn forgive(&self, attempt: Attempt) {
        self.tallies().remove(&attempt);
    }

    fn tallies(&self) -> MutexGuard<'_, HashMap<Attempt, Tally>> {
        self.tallies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
