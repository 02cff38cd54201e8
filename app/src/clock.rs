//! The time that pages count from. It starts at the server's reading, so hydration sees the same words.

use std::time::Duration;

use chrono::{DateTime, Utc};
use futures::channel::oneshot;
use leptos::{prelude::*, server::SharedValue};

pub(crate) type Time = DateTime<Utc>;

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    now: RwSignal<Time>,
    /// Changes far less often, for the many labels that show no seconds.
    slow_tick: Memo<i64>,
}

impl Clock {
    pub(crate) fn seconds_since(self, time: Time) -> i64 {
        (self.now.get() - time).num_seconds()
    }

    pub(crate) fn minutes_since(self, time: Time) -> i64 {
        self.slow_tick.with(|_| (self.now.get_untracked() - time).num_minutes())
    }
}

pub(crate) fn provide() {
    let now = RwSignal::new(SharedValue::new(Utc::now).into_inner());
    provide_context(Clock { now, slow_tick: Memo::new(move |_| now.get().timestamp() / 20) });
    Effect::new(move || set_interval(move || now.set(Utc::now()), Duration::from_secs(1)));
}

/// Works only in the browser.
pub async fn sleep(duration: Duration) {
    let (wake, woken) = oneshot::channel();
    set_timeout(move || _ = wake.send(()), duration);
    _ = woken.await;
}
