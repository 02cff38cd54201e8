//! A repository's own instructions for agents. They are read from the target branch, which no task has changed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::future::try_join_all;
use muster_domain::WorkspaceId;
use muster_workbench::{CommitId, Repository};

use crate::halt::Halt;

/// Those that do not fit in this much, or come after this many, are only named.
const QUOTED_BYTES: usize = 40_000;
const QUOTED_FILES: usize = 16;
const NAMED_FILES: usize = 100;

/// Those of each workspace's latest commit, since most runs start from the same one.
#[derive(Default)]
pub(crate) struct Guides(Mutex<HashMap<WorkspaceId, (CommitId, Arc<str>)>>);

impl Guides {
    /// The end of a system prompt. Empty if the commit has none.
    pub(crate) async fn of(
        &self,
        repository: &Repository,
        workspace: WorkspaceId,
        commit: &str,
    ) -> Result<Arc<str>, Halt> {
        let commit: CommitId = commit.parse()?;
        if let Some((_, text)) = self.latest().get(&workspace).filter(|(known, _)| *known == commit) {
            return Ok(text.clone());
        }
        let text: Arc<str> = read(repository, &commit).await?.into();
        self.latest().insert(workspace, (commit, text.clone()));
        Ok(text)
    }

    fn latest(&self) -> MutexGuard<'_, HashMap<WorkspaceId, (CommitId, Arc<str>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn read(repository: &Repository, commit: &CommitId) -> Result<String, Halt> {
    repository.restore(&muster_workbench::Work::new(commit.clone())).await?;
    let all = repository.guides(commit).await?;
    // Where a folder has both, its CLAUDE.md is most often a link to the other.
    let twin =
        |path: &str| path.strip_suffix("CLAUDE.md").is_some_and(|folder| all.contains(&format!("{folder}AGENTS.md")));
    let paths: Vec<_> = all.iter().filter(|path| !twin(path)).take(NAMED_FILES).collect();
    let reads = paths.iter().take(QUOTED_FILES).map(|path| repository.read_file(commit, path, QUOTED_BYTES + 1));
    let mut contents = try_join_all(reads).await?.into_iter();

    let (mut text, mut room) = (String::new(), QUOTED_BYTES);
    for path in paths {
        let quoted = contents.next().flatten().filter(|content| content.len() <= room);
        room -= quoted.as_ref().map_or(0, String::len);
        let body = quoted.as_deref().unwrap_or("(Left out for size. Read it before you work in its folder.)");
        text += &format!("\n\n## {path}\n\n{body}");
    }
    if !text.is_empty() {
        text.insert_str(
            0,
            "\n\n# The repository's instructions for agents\n\nEach holds for its folder, and the nearest wins.",
        );
    }
    Ok(text)
}
