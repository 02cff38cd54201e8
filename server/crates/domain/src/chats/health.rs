use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use chrono::{DateTime, Utc};

use super::Platform;
use crate::events::Progress;
use crate::store::Signal;
use crate::{Actor, Error, Result, Right, Store};

/// Another server that chatting takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    Chat(Platform),
    /// Turns voice notes into text.
    Transcription,
}

/// How this process's connections to those are doing.
#[derive(Clone)]
pub struct Health {
    store: Store,
    services: Arc<Mutex<HashMap<Service, ServiceHealth>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ServiceHealth {
    pub configured: bool,
    pub bot_name: Option<String>,
    /// What is wrong now.
    pub problem: Option<String>,
    /// The newest problem since it was connected, also once that has passed.
    pub last_error: Option<(DateTime<Utc>, String)>,
}

impl Service {
    pub fn all() -> impl Iterator<Item = Self> {
        Platform::APPS.into_iter().map(Self::Chat).chain([Self::Transcription])
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chat(platform) => platform.fmt(f),
            Self::Transcription => f.write_str("Transcription"),
        }
    }
}

impl FromStr for Service {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::all().find(|service| service.to_string().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| Error::NotFound("There is no such platform.".into()))
    }
}

impl Health {
    pub fn new(store: Store) -> Self {
        Self { store, services: Arc::default() }
    }

    pub fn update(&self, service: Service, change: impl FnOnce(&mut ServiceHealth)) {
        let mut services = self.services();
        let health = services.entry(service).or_default();
        let before = health.clone();
        change(health);
        if *health != before {
            self.store.signals().send(Signal::Progress(Progress::Chats));
        }
    }

    pub fn report(&self, actor: &Actor) -> Result<Vec<(Service, ServiceHealth)>> {
        actor.require(Right::Administer)?;
        Ok(Service::all().map(|service| (service, self.of(service))).collect())
    }

    pub(super) fn of(&self, service: Service) -> ServiceHealth {
        self.services().get(&service).cloned().unwrap_or_default()
    }

    fn services(&self) -> MutexGuard<'_, HashMap<Service, ServiceHealth>> {
        self.services.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
