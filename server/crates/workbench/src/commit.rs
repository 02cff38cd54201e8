//! Commits, and the form in which the caller stores them.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A full commit hash. Make one from stored text with `parse`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CommitId(String);

/// A commit that Muster made, with the thin pack that holds what it adds to its parent.
#[derive(Clone)]
pub struct Saved {
    pub commit: CommitId,
    pub pack: Vec<u8>,
}

/// All that is needed to bring a commit back on an empty workbench.
#[derive(Clone)]
pub struct Work {
    /// The commit of the source that the work started from.
    pub base: CommitId,
    /// The newest saved commit, or `base` if there is none.
    pub tip: CommitId,
    /// The packs that lead from `base` to `tip`, oldest first. They may be left out when
    /// [`Repository::has`](crate::Repository::has) finds `tip`.
    pub packs: Vec<Vec<u8>>,
}

/// Who a commit is by.
#[derive(Clone, Debug)]
pub struct Author {
    pub name: String,
    pub email: String,
}

impl CommitId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The first seven digits, for people.
    pub fn short(&self) -> &str {
        &self.0[..7]
    }
}

impl FromStr for CommitId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(Self(text.to_ascii_lowercase()))
        } else {
            Err(Error::InvalidCommit(text.to_owned()))
        }
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Saved({}, {} bytes)", self.commit, self.pack.len())
    }
}

impl Work {
    /// Work that has not changed anything yet.
    pub fn new(base: CommitId) -> Self {
        Self { tip: base.clone(), base, packs: Vec::new() }
    }

    /// This work, followed by one more saved commit.
    #[must_use]
    pub fn then(mut self, saved: Saved) -> Self {
        self.tip = saved.commit;
        self.packs.push(saved.pack);
        self
    }
}
