//! A task's files, and the commits made from them.

mod clean;
mod extras;
mod given;
mod pipes;
mod seed;
mod stage;
mod submodules;
mod tree;

use tokio::sync::Mutex;

pub use clean::CleanCheckout;
pub use stage::MAX_SNAPSHOT_BYTES;
use tree::Tree;

use crate::repository::{Commit, Mirror};
use crate::{
    Author, Cache, Command, CommitId, Diff, Files, Outcome, Program, Repository, Result, SandboxError, Saved, Started,
    Updated, Work, disk,
};

/// A plain folder of files for one task. Its git metadata lives outside it, out of any agent's reach.
///
/// Dropping it leaves the folder in place. Keep at most one per name, and let commands end before taking a snapshot.
pub struct Checkout {
    tree: Tree,
    name: String,
    position: Mutex<Position>,
}

struct Position {
    base: CommitId,
    tip: CommitId,
    /// The paths at which the index differs from `tip`, if they are known.
    staged: Option<Vec<String>>,
    /// Whether the last thing done was to list the unsaved paths.
    listed: bool,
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
        let position = Position::new(&work.base, &work.tip);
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
            let commit = self.mirror.commit(Commit::new(&tree.write().await?, &base, "Removed checkout")).await?;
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

    /// Starts a program here. A snapshot that is taken while it runs may catch a file half written, or fail.
    pub async fn start(&self, program: &Program) -> Result<Started, SandboxError> {
        self.tree.start(program).await
    }

    /// The paths that the next snapshot would change, with both sides of a move. It fails as that would.
    ///
    /// A snapshot that follows before any write or command saves exactly these, and does not look at the files again.
    pub async fn unsaved_paths(&self) -> Result<Vec<String>> {
        let mut position = self.position.lock().await;
        self.stage(&mut position).await?;
        let paths = match position.staged.take() {
            Some(paths) => paths,
            None => self.tree.staged_since(&position.tip).await?,
        };
        (position.staged, position.listed) = (Some(paths.clone()), true);
        Ok(paths)
    }

    /// Saves the files, ignored ones aside. `None` if nothing has changed since the last snapshot.
    ///
    /// The pack builds on the previous snapshot, so if it cannot be stored, get the checkout again from what was.
    /// After [`Error::TooLarge`](crate::Error::TooLarge) or [`Error::InSubmodule`](crate::Error::InSubmodule) the files
    /// are untouched and the checkout remains usable.
    pub async fn snapshot(&self) -> Result<Option<Saved>> {
        let mut position = self.position.lock().await;
        if !std::mem::take(&mut position.listed) || self.files().were_touched() {
            self.stage(&mut position).await?;
        }
        if position.is_saved() {
            return Ok(None);
        }
        let (tree, last) = tokio::try_join!(self.tree.write(), self.mirror().read(&position.tip))?;
        let saved = if tree == last.tree { None } else { Some(self.save(&tree, &position.tip).await?) };
        *position = Position::new(&position.base, saved.as_ref().map_or(&position.tip, |saved| &saved.commit));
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
        let (tip, base) = tokio::try_join!(mirror.read(&position.tip), mirror.read(&position.base))?;
        if tip.tree == base.tree {
            return Ok(None);
        }
        mirror.save(Commit::new(&tip.tree, &position.base, message).by(author)).await.map(Some)
    }

    /// Undoes all that has changed since the last snapshot. Ignored files stay.
    pub async fn revert(&self) -> Result<()> {
        let mut position = self.position.lock().await;
        position.lose_track();
        self.tree.lay_out(&position.base, &position.tip).await?;
        position.staged = Some(Vec::new());
        Ok(())
    }

    /// [`Repository::remove_checkout`], which is much quicker when the last snapshot holds everything.
    pub async fn remove(&self) -> Result<()> {
        let mut position = self.position.lock().await;
        if self.stage(&mut position).await.is_ok() && position.is_saved() {
            self.tree.forget().await?;
        }
        self.tree.repository().remove_checkout(&self.name).await
    }

    /// Moves the files as they are now onto `target`, which becomes the base.
    pub async fn update(&self, target: &CommitId) -> Result<Updated> {
        let mut position = self.position.lock().await;
        self.stage(&mut position).await?;
        let work = self.mirror().commit(Commit::new(&self.tree.write().await?, &position.base, "Work")).await?;
        let merged = self.tree.repository().merge(&work, &position.base, target).await?;
        let saved = self.save(&merged.tree, target).await?;
        position.lose_track();
        self.tree.lay_out(target, &saved.commit).await?;
        *position = Position::new(target, &saved.commit);
        Ok(Updated { saved, conflicts: merged.conflicts })
    }

    async fn stage(&self, position: &mut Position) -> Result<()> {
        let earlier = position.lose_track();
        // Only what touches the files from here on can be missed.
        self.files().were_touched();
        position.staged = match (earlier, self.tree.stage(&position.base).await?) {
            (Some(none), paths) | (paths, Some(none)) if none.is_empty() => paths,
            // A path may have been changed back.
            _ => None,
        };
        Ok(())
    }

    async fn save(&self, tree: &str, parent: &CommitId) -> Result<Saved> {
        let commit = self.mirror().commit(Commit::new(tree, parent, "Snapshot")).await?;
        self.mirror().set_ref(format!("refs/checkouts/{}", self.name), &commit).await?;
        self.mirror().pack(commit, parent).await
    }

    fn mirror(&self) -> &Mirror {
        &self.tree.repository().mirror
    }
}

impl Position {
    fn new(base: &CommitId, tip: &CommitId) -> Self {
        Self { base: base.clone(), tip: tip.clone(), staged: Some(Vec::new()), listed: false }
    }

    fn is_saved(&self) -> bool {
        self.staged.as_ref().is_some_and(Vec::is_empty)
    }

    /// Called before the index is changed, in case that fails or is dropped half-way. Returns what was known.
    fn lose_track(&mut self) -> Option<Vec<String>> {
        self.listed = false;
        self.staged.take()
    }
}
