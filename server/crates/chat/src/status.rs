use std::sync::{Mutex, PoisonError};

use muster_domain::chats::{Health, Platform};

use crate::repeats::Repeats;

/// Keeps one platform's health current, and logs a problem once however often it recurs.
pub(crate) struct Status {
    health: Health,
    platform: Platform,
    problems: Mutex<[Option<String>; 2]>,
    logged: Repeats<String>,
}

/// Each has a problem of its own, so that a message which goes out does not hide that none come in.
#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Receiving,
    Sending,
}

impl Status {
    pub(crate) fn configured(health: Health, platform: Platform) -> Self {
        health.update(platform, |health| health.configured = true);
        Self { health, platform, problems: Mutex::default(), logged: Repeats::default() }
    }

    pub(crate) fn name_bot(&self, name: &str) {
        tracing::info!(platform = %self.platform, bot = name, "connected to a chat platform");
        self.health.update(self.platform, |health| health.bot_name = Some(name.into()));
    }

    pub(crate) fn works(&self, direction: Direction) {
        self.set(direction, None);
    }

    pub(crate) fn fails(&self, direction: Direction, problem: String) {
        if self.logged.is_first(problem.clone()) {
            tracing::warn!(platform = %self.platform, "{problem}");
        }
        self.set(direction, Some(problem));
    }

    fn set(&self, direction: Direction, problem: Option<String>) {
        let mut problems = self.problems.lock().unwrap_or_else(PoisonError::into_inner);
        problems[direction as usize] = problem;
        self.health.update(self.platform, |health| health.problem = problems.iter().flatten().next().cloned());
    }
}
