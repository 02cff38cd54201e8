//! What the files of a commit say about how the project is set up, checked and worked on.

mod manifests;
mod node;
mod python;
mod suggest;

use std::collections::BTreeMap;

pub(crate) use manifests::is_lockfile;
pub use manifests::{Fingerprint, ManifestChange, is_manifest};

use crate::git::{as_text, records};
use crate::{CommitId, Repository, Result};

const MAX_MANIFEST_BYTES: usize = 256 << 10;
const GUIDES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

struct Project<'a> {
    repository: &'a Repository,
    commit: &'a CommitId,
    /// Each path, and whether it is executable.
    files: BTreeMap<String, bool>,
}

impl Repository {
    /// The paths of all `AGENTS.md` and `CLAUDE.md` files in `commit`, the shallowest first. One git call.
    pub async fn guides(&self, commit: &CommitId) -> Result<Vec<String>> {
        let paths = Project::open(self, commit).await?.files.into_keys();
        let mut guides: Vec<_> = paths.filter(|path| GUIDES.contains(&file_name(path))).collect();
        guides.sort_by_key(|path| path.matches('/').count());
        Ok(guides)
    }

    /// A `MODE TYPE ID\tPATH` record for each file.
    async fn listing(&self, commit: &CommitId) -> Result<Vec<u8>> {
        self.mirror.git("ls-tree").args(["-r", "-z", commit.as_str()]).run().await
    }
}

impl<'a> Project<'a> {
    async fn open(repository: &'a Repository, commit: &'a CommitId) -> Result<Self> {
        let entry = |record: String| Some((record.split_once('\t')?.1.to_owned(), record.starts_with("100755")));
        let files = records(&repository.listing(commit).await?).map(as_text).filter_map(entry).collect();
        Ok(Self { repository, commit, files })
    }

    fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// A file's text, which is empty if there is no such file.
    async fn read(&self, path: &str) -> Result<String> {
        if !self.has(path) {
            return Ok(String::new());
        }
        Ok(self.repository.read_file(self.commit, path, MAX_MANIFEST_BYTES).await?.unwrap_or_default())
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
