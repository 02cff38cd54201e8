//! A person's own working tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::git_in;
use crate::git::{Git, as_path, as_text, records};
use crate::{Result, disk};

pub(super) struct WorkingTree {
    folder: PathBuf,
    /// The settings of the repository's filters. A landed `.gitattributes` could call on them, so they are emptied.
    filter_keys: Vec<u8>,
}

impl WorkingTree {
    pub(super) async fn open(folder: PathBuf) -> Result<Self> {
        let git = git_in(&folder, "config").args(["-z", "--name-only", "--get-regexp", r"^filter\."]);
        let output = git.output().await?;
        output.answer()?;
        Ok(Self { folder, filter_keys: output.stdout })
    }

    /// The uncommitted edits, and the untracked and ignored files, that moving from `old` to `new` would touch.
    pub(super) async fn in_the_way(&self, old: &str, new: &str) -> Result<Vec<String>> {
        // Files that were only touched must not count as edited. It answers no if there are real edits.
        self.git("update-index").args(["--ignore-submodules", "--unmerged", "--refresh"]).output().await?.answer()?;
        let (changed, unstaged, unlike_old, unlike_new) = tokio::try_join!(
            self.names("diff-tree", ["-r", old, new]),
            self.names("diff-files", ["--ignore-submodules"]),
            self.names("diff-index", ["--cached", old]),
            self.names("diff-index", ["--cached", new]),
        )?;
        // What is staged exactly as it will land is no obstacle: an interrupted attempt leaves that.
        let edited = unstaged.iter().chain(unlike_old.intersection(&unlike_new));
        let mut found: BTreeSet<String> =
            edited.filter(|path| overlaps(&changed, path)).map(|path| path.to_string_lossy().into_owned()).collect();

        // Git itself would overwrite ignored files without a word. Without exclusions it lists them as untracked.
        let occupied = disk::at(&self.folder, move |folder| Ok(occupied(folder, &changed))).await?;
        for paths in occupied.chunks(200) {
            let untracked = self.git("ls-files").args(["-z", "--others", "--"]).args(paths).run().await?;
            found.extend(records(&untracked).map(as_text));
        }
        Ok(found.into_iter().collect())
    }

    /// Updates the files and index entries that differ between the commits, and no others.
    pub(super) async fn follow(&self, old: &str, new: &str) -> Result<()> {
        self.git("read-tree").args(["-m", "-u", old, new]).run().await.map(drop)
    }

    async fn names<const N: usize>(&self, action: &'static str, args: [&str; N]) -> Result<BTreeSet<PathBuf>> {
        let listing = self.git(action).args(["-z", "--name-only", "--no-renames"]).args(args).run().await?;
        Ok(records(&listing).map(|record| as_path(record).to_owned()).collect())
    }

    fn git<'a>(&self, action: &'static str) -> Git<'a> {
        records(&self.filter_keys).fold(git_in(&self.folder, action), |git, key| git.setting(as_path(key), ""))
    }
}

/// Whether `path` is one of `changed`, or lies inside or around one.
fn overlaps(changed: &BTreeSet<PathBuf>, path: &Path) -> bool {
    path.ancestors().any(|ancestor| changed.contains(ancestor))
        || changed.range(path.to_owned()..).next().is_some_and(|next| next.starts_with(path))
}

/// Whatever stands where a changed file goes, or where it needs a folder.
fn occupied(folder: &Path, changed: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let obstacle = |path: &PathBuf| {
        let mut reached = PathBuf::new();
        for part in path {
            reached.push(part);
            if !folder.join(&reached).symlink_metadata().ok()?.is_dir() {
                break;
            }
        }
        Some(reached)
    };
    changed.iter().filter_map(obstacle).collect()
}
