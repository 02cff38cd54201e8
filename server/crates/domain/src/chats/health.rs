use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sea_orm::Iterable;

use super::Platform;
use crate::{Actor, Result, Right};

/// How this process's connections to the chat platforms are doing.
#[derive(Clone, Debug, Default)]
pub struct Health(Arc<Mutex<HashMap<Platform, PlatformHealth>>>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlatformHealth {
    pub configured: bool,
    pub bot_name: Option<String>,
    /// The last error, until the next success.
    pub problem: Option<String>,
}

impl Health {
    pub fn update(&self, platform: Platform, change: impl FnOnce(&mut PlatformHealth)) {
        change(self.platforms().entry(platform).or_default());
    }

    /// Of every platform but the dashboard.
    pub fn report(&self, actor: &Actor) -> Result<Vec<(Platform, PlatformHealth)>> {
        actor.require(Right::Administer)?;
        let platforms = self.platforms();
        let outside = Platform::iter().filter(|&platform| platform != Platform::Dashboard);
        Ok(outside.map(|platform| (platform, platforms.get(&platform).cloned().unwrap_or_default())).collect())
    }

    fn platforms(&self) -> MutexGuard<'_, HashMap<Platform, PlatformHealth>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
