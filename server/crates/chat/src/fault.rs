use std::time::Duration;

/// Why a call to another server failed, sorted by what to do about it. No text holds a credential.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Fault {
    /// It may pass by itself.
    #[error("{0}")]
    Passing(String),
    /// A rate limit: of one chat, or of the whole bot.
    #[error("The platform asks for a pause of {wait:.0?}.")]
    Limited { wait: Duration, everywhere: bool },
    /// The same text may be accepted without its markup.
    #[error("{0}")]
    Markup(String),
    /// Nothing works until the settings are mended.
    #[error("{0}")]
    Settings(String),
    /// This call will never succeed.
    #[error("{0}")]
    Refused(String),
    #[error("The platform takes no message until its reader writes again.")]
    WindowClosed,
    #[error("The answer is too large.")]
    TooLarge,
}

impl Fault {
    /// For a platform that names a wait, or should have.
    pub(crate) fn limited(seconds: Option<f64>, everywhere: bool) -> Self {
        let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        // One that asks for a longer wait is asked again after an hour.
        Self::Limited { wait: wait.unwrap_or(Duration::from_secs(5)).min(Duration::from_secs(3600)), everywhere }
    }

    pub(crate) fn retry_after(&self) -> Option<Duration> {
        if let Self::Limited { wait, .. } = self { Some(*wait) } else { None }
    }
}

impl From<muster_domain::Error> for Fault {
    fn from(error: muster_domain::Error) -> Self {
        Self::Passing(format!("A message could not be stored: {error}"))
    }
}
