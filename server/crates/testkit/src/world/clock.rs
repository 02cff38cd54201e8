//! Letting hours pass in seconds, with libfaketime preloaded into the server. It works only on Linux.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::DATE;

use super::World;

/// Small enough that a timer which repeats goes off many times.
const STEP: Duration = Duration::from_secs(60);

/// The server's wall clock and timers, which run at their usual speed until they are pushed forward.
///
/// A clock that was simply fast would let deadlines pass whenever the machine is busy.
pub struct TestClock {
    /// The server reads its lead from this file each time that it looks at a clock.
    file: PathBuf,
    lead: Duration,
}

impl TestClock {
    /// For a server that has not started yet. End it with [`World::stop`], so that libfaketime clears up `/dev/shm`.
    pub fn install(world: &mut World) -> Self {
        let library = format!("/usr/lib/{ARCH}-linux-gnu/faketime/libfaketimeMT.so.1");
        assert!(Path::new(&library).exists(), "{library} is missing: install Debian's libfaketime, as bin/test does");
        let clock = Self { file: world.root.path().join("clock"), lead: Duration::ZERO };
        clock.publish();
        world.set_env("LD_PRELOAD", library);
        world.set_env("FAKETIME_TIMESTAMP_FILE", clock.file.display());
        world.set_env("FAKETIME_NO_CACHE", 1);
        world.set_env("NO_FAKE_STAT", 1);
        clock
    }

    /// Goes forward a minute at a time. Panics unless the server agrees that so much time has passed.
    pub async fn pass(&mut self, world: &World, time: Duration) {
        let (began, goal) = (server_time(world).await, self.lead + time);
        let mut now = began;
        while self.lead < goal {
            self.lead = goal.min(self.lead + STEP);
            self.publish();
            // The request also wakes the server's runtime, which then finds the timers that have fallen due.
            now = server_time(world).await;
        }
        assert!(now >= began + time, "the server's clock should have gone {time:?} from {began}, but says {now}");
    }

    /// By renaming, so that the server never reads half a file.
    fn publish(&self) {
        let draft = self.file.with_extension("new");
        let written = fs::write(&draft, format!("+{}", self.lead.as_secs()));
        written.and_then(|()| fs::rename(draft, &self.file)).expect("the clock's file");
    }
}

async fn server_time(world: &World) -> DateTime<Utc> {
    let response = world.get("/healthz").send().await.expect("an answer from /healthz");
    let date = response.headers().get(DATE).and_then(|date| date.to_str().ok()).expect("a Date header");
    DateTime::parse_from_rfc2822(date).expect("an HTTP date").to_utc()
}
