use std::sync::{Mutex, PoisonError};

use chrono::Utc;
use muster_domain::chats::{Health, Service, ServiceHealth};

use crate::repeats::Repeats;

/// Keeps one service's health current, and logs a problem once however often it recurs.
pub(crate) struct Status {
    health: Health,
    service: Service,
    problems: Mutex<[Option<String>; 3]>,
    logged: Repeats<String>,
}

/// Each has a problem of its own, so that a message which goes out does not hide that none come in.
#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Receiving,
    Sending,
    /// Learning who the bot is.
    Greeting,
}

impl Status {
    pub(crate) fn configured(health: Health, service: Service) -> Self {
        health.update(service, |health| *health = ServiceHealth { configured: true, ..ServiceHealth::default() });
        Self { health, service, problems: Mutex::default(), logged: Repeats::default() }
    }

    pub(crate) fn name_bot(&self, name: &str) {
        tracing::info!(service = %self.service, name, "connected");
        self.health.update(self.service, |health| health.bot_name = Some(name.into()));
    }

    pub(crate) fn works(&self, direction: Direction) {
        self.set(direction, None);
    }

    pub(crate) fn fails(&self, direction: Direction, problem: String) {
        if self.logged.is_first(problem.clone()) {
            tracing::warn!(service = %self.service, "{problem}");
        }
        self.set(direction, Some(problem));
    }

    /// For what is worth knowing, but does not mean that the service is down.
    pub(crate) fn note_error(&self, error: String) {
        if self.logged.is_first(error.clone()) {
            tracing::warn!(service = %self.service, "{error}");
            self.health.update(self.service, |health| health.last_error = Some((Utc::now(), error)));
        }
    }

    fn set(&self, direction: Direction, problem: Option<String>) {
        let mut problems = self.problems.lock().unwrap_or_else(PoisonError::into_inner);
        if problems[direction as usize] == problem {
            return;
        }
        problems[direction as usize] = problem.clone();
        self.health.update(self.service, |health| {
            health.problem = problems.iter().flatten().next().cloned();
            health.last_error = problem.map(|problem| (Utc::now(), problem)).or(health.last_error.take());
        });
    }
}
