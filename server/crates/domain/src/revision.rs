use std::fmt;

use serde::Serialize;

use crate::secrets::fingerprint;
use crate::{Error, Json, Result};

/// Stands for what a form shows of something. It follows from those values alone, so a change to any other part of the
/// same record makes no conflict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision(String);

impl Revision {
    const LENGTH: usize = 16;

    pub(crate) fn of(shown: impl Serialize) -> Self {
        Self(fingerprint(&Json(shown).text())[..Self::LENGTH].into())
    }

    /// Refuses an edit that began at another revision. One that names none is let through.
    pub(crate) fn admit(&self, seen: Option<&str>, what: &str) -> Result<()> {
        if seen.is_none_or(|seen| seen == self.0) {
            return Ok(());
        }
        Err(Error::Conflict(format!(
            "Someone has changed {what} since you opened it, so nothing was saved. Open it again to see their change."
        )))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
