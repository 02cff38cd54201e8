use std::time::{Duration, Instant};

use crate::fault::Fault;
use crate::status::{Direction, Status};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// Also the longest that messages wait once a platform is back.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A connection that has lasted this long was sound, whatever ended it.
const SOUND_AFTER: Duration = Duration::from_secs(10);

/// The pauses between attempts to reach a platform, each twice the one before.
#[derive(Default)]
pub(crate) struct Backoff(Duration);

impl Backoff {
    pub(crate) async fn wait(&mut self, retry_after: Option<Duration>) {
        self.0 = (self.0 * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        tokio::time::sleep(retry_after.unwrap_or_default().max(self.0)).await;
    }
}

/// Tries until it succeeds, and gives up only if the settings are at fault. The status shows each failure.
pub(crate) async fn persist<T, F>(status: &Status, direction: Direction, attempt: impl Fn() -> F) -> Option<T>
where
    F: Future<Output = Result<T, Fault>>,
{
    let mut backoff = Backoff::default();
    loop {
        let began = Instant::now();
        let fault = match attempt().await {
            Ok(done) => {
                status.works(direction);
                return Some(done);
            }
            Err(fault) => fault,
        };
        status.fails(direction, fault.to_string());
        if let Fault::Settings(_) = fault {
            return None;
        }
        if began.elapsed() > SOUND_AFTER {
            backoff = Backoff::default();
        }
        backoff.wait(fault.retry_after()).await;
    }
}

/// Opens a connection again whenever it ends. It ends with `Ok` if that is routine.
pub(crate) async fn keep_connected<F>(status: &Status, connection: impl Fn() -> F)
where
    F: Future<Output = Result<(), Fault>>,
{
    while persist(status, Direction::Receiving, &connection).await.is_some() {
        tokio::time::sleep(FIRST_PAUSE).await;
    }
}
