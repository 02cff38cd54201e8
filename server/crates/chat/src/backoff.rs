use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// Also the longest that messages wait once a platform is back.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A platform that asks for a longer wait is asked again after this one.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);

/// The pauses between attempts to reach a platform, each twice the one before.
#[derive(Default)]
pub(crate) struct Backoff(Duration);

impl Backoff {
    pub(crate) async fn wait(&mut self, retry_after: Option<Duration>) {
        self.0 = (self.0 * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        tokio::time::sleep(retry_after.unwrap_or_default().clamp(self.0, LONGEST_RETRY_AFTER)).await;
    }
}
