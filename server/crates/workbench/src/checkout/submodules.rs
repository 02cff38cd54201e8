//! Submodules, which are laid out as empty folders and never changed.

use std::path::Path;

use super::Tree;
use crate::disk::{self, Scratch};
use crate::git::{path_after_tab, records};
use crate::spot::Spot;
use crate::{CommitId, Repository, Result};

impl Repository {
    /// The paths of the submodules in `commit`. One git call.
    pub async fn submodules(&self, commit: &CommitId) -> Result<Vec<String>> {
        let folders = self.mirror.git("ls-tree").args(["-r", "-d", "-z", commit.as_str()]).run().await?;
        let links = records(&folders).filter(|record| record.starts_with(b"160000 "));
        Ok(links.map(|record| path_after_tab(record).to_string_lossy().into_owned()).collect())
    }
}

impl Tree {
    /// Takes away what is in the place of each submodule of `tip`, which git would leave alone.
    pub(super) async fn clear_submodules(&self, tip: &CommitId) -> Result<()> {
        let (submodules, scratch) = (self.repository().submodules(tip).await?, self.scratch_folder());
        disk::at(self.files().root(), move |root| {
            for path in submodules.iter().map(Path::new).filter(|path| is_occupied(root, path)) {
                if let Some(spot) = Spot::find(root, path)? {
                    spot.move_to(&Scratch::new(&scratch)?.path().join("submodule"))?;
                }
            }
            Ok(())
        })
        .await
    }
}

/// Whether there is anything in the submodule at `path`, or a file or link where it or a folder above it belongs.
pub(super) fn is_occupied(root: &Path, path: &Path) -> bool {
    path.ancestors().any(|folder| root.join(folder).symlink_metadata().is_ok_and(|found| !found.is_dir()))
        || root.join(path).read_dir().is_ok_and(|mut entries| entries.next().is_some())
}
