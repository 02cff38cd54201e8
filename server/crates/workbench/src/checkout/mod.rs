//! A task's files, and the commits made from them.

mod clean;
mod extras;
mod given;
mod pipes;
mod seed;
mod stage;
mod tree;

use tokio::sync::Mutex;

pub use clean::CleanCheckout;
pub use stage::MAX_SNAPSHOT_BYTES;
use tree::Tree;

use crate::repository::Mirror;
use crate::{
    Author, Cache, Command, CommitId, Diff, Files, Outcome, Repository, Result, SandboxError, Saved, Work, disk,
};

/// A plain folder of files for one task. Its git metadata lives outside it, out of any agent's reach.
///
/// Dropping it leaves the folder in place. Keep at most one per name, and let commands end before taking a snapshot.
pub struct Checkout {
    tree: Tree,
    name: String,
    position: Mutex<Position>,
}

/// A task's work, moved onto a newer target.
#[derive(Clone, Debug)]
pub struct Updated {
    /// The first snapshot on the new base. Earlier packs are no longer needed.
    pub saved: Saved,
    /// The files to resolve. Between conflict markers, the target's side comes first.
    pub conflicts: Vec<String>,
}

struct Position {
    base: CommitId,
    tip: CommitId,
    /// Whether the index may hold changes that `tip` lacks.
    staged: bool,
}

impl Repository {
    /// Gives the checkout called `name` (letters, digits, `-` and `_`), holding exactly `work.tip`.
    ///
    /// A missing one is built, with one git call if the commit was just fetched. An existing one is reset: whatever
    /// changed after that snapshot is discarded, but ignored, seeded and given files stay, as does its home folder.
    pub async fn checkout(&self, name: &str, work: &Work) -> Result<Checkout> {
        let tree = Tree::new(self.clone(), self.workbench.checkout_folder(name)?);
        self.restore(work).await?;
        tree.lay_out(&work.base, &work.tip).await?;
        let position = Position { base: work.base.clone(), tip: work.tip.clone(), staged: false };
        Ok(Checkout { tree, name: name.to_owned(), position: Mutex::new(position) })
    }

    /// Deletes the checkout called `name`, if there is one. Its files, ignored ones aside, are first committed under
    /// `refs/removed/NAME` in the mirror. If that fails, the checkout stays.
    pub async fn remove_checkout(&self, name: &str) -> Result<()> {
        let folder = self.workbench.checkout_folder(name)?;
        let tree = Tree::new(self.clone(), folder.clone());
        if let Some(base) = tree.base().await {
            self.restore(&Work::new(base.clone())).await?;
            // The index may name objects that went with a deleted mirror.
            tree.unstage(&base).await?;
            tree.stage(&base).await?;
            let commit = self.mirror.commit(&tree.write().await?, &base, "Removed checkout", None).await?;
            self.mirror.set_ref(format!("refs/removed/{name}"), &commit).await?;
            tree.forget().await?;
        }
        disk::at(&folder, disk::remove_folder).await
    }
}

impl Checkout {
    /// The files, for an agent's file tools.
    pub fn files(&self) -> &Files {
        self.tree.files()
    }

    /// The commit of the source that the work is on top of.
    pub async fn base(&self) -> CommitId {
        self.position.lock().await.base.clone()
    }

    /// Adds a copy of a cache in place of any earlier one, leaving out whatever would take the place of a tracked file.
    /// If the checkout has this cache already, even from before a reset or restart, it does nothing and runs no process.
    ///
    /// The copy is never part of a snapshot, except for a lockfile that a command goes on to change.
    pub async fn seed(&self, cache: &Cache) -> Result<()> {
        let mut position = self.position.lock().await;
        if self.tree.is_seeded(cache).await? {
            return Ok(());
        }
        // Unsaved work is tracked from here on, and so is safe.
        self.stage(&mut position).await?;
        self.tree.seed(cache).await
    }

    /// Runs a command, with a home folder that lasts as long as the checkout.
    /// Dropping the future kills everything that the command started.
    pub async fn run(&self, command: &Command) -> Result<Outcome, SandboxError> {
        self.tree.run(command).await
    }

    /// Saves the files, ignored ones aside. `None` if nothing has changed since the last snapshot.
    ///
    /// The pack builds on the previous snapshot, so if it cannot be stored, get the checkout again from what was.
    /// After [`Error::TooLarge`](crate::Error::TooLarge) the files are untouched and the checkout remains usable.
    pub async fn snapshot(&self) -> Result<Option<Saved>> {
        let mut position = self.position.lock().await;
        self.stage(&mut position).await?;
        if !position.staged {
            return Ok(None);
        }
        let (tree, last) = tokio::try_join!(self.tree.write(), self.mirror().tree_of(&position.tip))?;
        let saved = if tree == last { None } else { Some(self.save(&tree, &position.tip).await?) };
        if let Some(saved) = &saved {
            position.tip = saved.commit.clone();
        }
        position.staged = false;
        Ok(saved)
    }

    /// How the files differ from the base right now, new files included.
    pub async fn diff(&self) -> Result<Diff> {
        let mut position = self.position.lock().await;
        self.stage(&mut position).await?;
        Diff::between(self.mirror(), position.base.as_str(), &self.tree.write().await?).await
    }

    /// Makes one commit on the base from the last snapshot. `None` if that does not differ from the base.
    ///
    /// Its pack builds on the base alone. The checkout is unaffected, and later snapshots follow the earlier ones.
    pub async fn submit(&self, message: &str, author: &Author) -> Result<Option<Saved>> {
        let position = self.position.lock().await;
        let mirror = self.mirror();
        let (tree, base_tree) = tokio::try_join!(mirror.tree_of(&position.tip), mirror.tree_of(&position.base))?;
        if tree == base_tree {
            return Ok(None);
        }
        let commit = mirror.commit(&tree, &position.base, message, Some(author)).await?;
        mirror.keep(&commit).await?;
        mirror.pack(commit, &position.base).await.map(Some)
    }

    /// Undoes all that has changed since the last snapshot. Ignored files stay.
    pub async fn revert(&self) -> Result<()> {
        let mut position = self.position.lock().await;
        self.tree.lay_out(&position.base, &position.tip).await?;
        position.staged = false;
        Ok(())
    }

    /// [`Repository::remove_checkout`], which is much quicker when the last snapshot holds everything.
    pub async fn remove(&self) -> Result<()> {
        let mut position = self.position.lock().await;
        if self.stage(&mut position).await.is_ok() && !position.staged {
            self.tree.forget().await?;
        }
        self.tree.repository().remove_checkout(&self.name).await
    }

    /// Moves the files as they are now onto `target`, which becomes the base.
    pub async fn update(&self, target: &CommitId) -> Result<Updated> {
        let mut position = self.position.lock().await;
        self.stage(&mut position).await?;
        let work = self.mirror().commit(&self.tree.write().await?, &position.base, "Work", None).await?;
        let merged = self.tree.repository().merge(&work, &position.base, target).await?;
        let saved = self.save(&merged.tree, target).await?;
        self.tree.lay_out(target, &saved.commit).await?;
        *position = Position { base: target.clone(), tip: saved.commit.clone(), staged: false };
        Ok(Updated { saved, conflicts: merged.conflicts })
    }

    async fn stage(&self, position: &mut Position) -> Result<()> {
        // Set beforehand, in case staging fails or is dropped half-way.
        let already = std::mem::replace(&mut position.staged, true);
        position.staged = self.tree.stage(&position.base).await? || already;
        Ok(())
    }

    async fn save(&self, tree: &str, parent: &CommitId) -> Result<Saved> {
        let commit = self.mirror().commit(tree, parent, "Snapshot", None).await?;
        self.mirror().set_ref(format!("refs/checkouts/{}", self.name), &commit).await?;
        self.mirror().pack(commit, parent).await
    }

    fn mirror(&self) -> &Mirror {
        &self.tree.repository().mirror
    }
}
