//! What runs have found out about models. It is not stored: one refused call finds it out again.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use muster_domain::models::Endpoint;

/// How long a model that has failed is passed over for its fallback, unless its server asks for longer.
const REST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct ModelNotes(Mutex<HashMap<(String, String), Note>>);

#[derive(Clone, Copy, Default)]
struct Note {
    window: Option<i64>,
    resting_until: Option<Instant>,
}

impl ModelNotes {
    /// The context window that its server has named.
    pub(super) fn window(&self, model: &Endpoint) -> Option<i64> {
        self.notes().get(&key(model))?.window
    }

    pub(super) fn set_window(&self, model: &Endpoint, tokens: i64) {
        self.notes().entry(key(model)).or_default().window = Some(tokens);
    }

    pub(super) fn is_resting(&self, model: &Endpoint) -> bool {
        self.notes().get(&key(model)).and_then(|note| note.resting_until).is_some_and(|until| until > Instant::now())
    }

    pub(super) fn rest(&self, model: &Endpoint, asked: Option<Duration>) {
        self.notes().entry(key(model)).or_default().resting_until =
            Some(Instant::now() + REST.max(asked.unwrap_or_default()));
    }

    fn notes(&self) -> MutexGuard<'_, HashMap<(String, String), Note>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(model: &Endpoint) -> (String, String) {
    (model.base_url.clone(), model.name.clone())
}
