//! Where one task's work lies: in the database for good, and in a checkout for as long as that is handy.

mod gear;
mod permits;
mod setup;

use std::sync::Arc;

pub(crate) use gear::Gear;
use muster_domain::jobs::Lease;
use muster_domain::pipeline::{self, Pack};
use muster_domain::tasks::{self, Task};
use muster_domain::workspaces::Workspace;
use muster_domain::{TaskId, WorkspaceId};
use muster_workbench::{Checkout, CommitId, Fingerprint, Repository, Saved, Target, Work};
use tokio::sync::{Mutex, OnceCell};

use crate::Crew;
use crate::halt::Halt;

pub(crate) struct Site<'a> {
    pub(crate) repository: Repository,
    pub(crate) task: TaskId,
    crew: &'a Crew,
    lease: &'a Lease,
    workspace: WorkspaceId,
    checkout: OnceCell<Arc<Checkout>>,
    /// The set-up command, base and changed manifests that the checkout was last readied for.
    equipped: Mutex<Option<(String, CommitId, Option<Fingerprint>)>>,
}

impl<'a> Site<'a> {
    /// `None` for a workspace without a repository. Runs no git.
    pub(crate) fn of(
        crew: &'a Crew,
        lease: &'a Lease,
        workspace: &Workspace,
        task: TaskId,
    ) -> Result<Option<Self>, Halt> {
        let Some(remote) = workspace.remote(lease.store())? else { return Ok(None) };
        let (repository, workspace) = (crew.repository(&remote)?, workspace.id);
        Ok(Some(Self {
            repository,
            task,
            crew,
            lease,
            workspace,
            checkout: OnceCell::new(),
            equipped: Mutex::default(),
        }))
    }

    /// On first use it is set to the last recorded step, which discards what an interrupted one left behind.
    pub(crate) async fn checkout(&self) -> Result<&Arc<Checkout>, Halt> {
        let open = async || {
            self.crew.stays.vacate(self.task).await;
            let task = tasks::get(self.lease.db(), self.task).await?;
            let base = base_of(&task)?;
            let work = self.work(base, task.work_commit.as_deref().unwrap_or(base)).await?;
            Ok(Arc::new(self.repository.checkout(&self.name(), &work).await?))
        };
        self.checkout.get_or_try_init(open).await
    }

    /// Takes over the checkout in which a program has waited, as it is.
    pub(crate) fn adopt(&self, checkout: Arc<Checkout>) {
        // Had one been opened here, that would have ended the program.
        drop(self.checkout.set(checkout));
    }

    /// For a task with no work yet, so that its first run need not wait. If it fails, the first tool to need it says so.
    pub(crate) async fn lay_out_early(&self, base: CommitId) {
        let open = async || self.repository.checkout(&self.name(), &Work::new(base)).await.map(Arc::new);
        drop(self.checkout.get_or_try_init(open).await);
    }

    /// A commit of this task, with its stored packs if the mirror has lost it.
    pub(crate) async fn work(&self, base: &str, tip: &str) -> Result<Work, Halt> {
        self.work_of(self.task, base, tip).await
    }

    /// [`Self::work`], for any task in this repository.
    pub(crate) async fn work_of(&self, task: TaskId, base: &str, tip: &str) -> Result<Work, Halt> {
        let mut work = Work { base: base.parse()?, tip: tip.parse()?, packs: Vec::new() };
        if work.tip != work.base && !self.repository.has(&work.tip).await? {
            work.packs = pipeline::packs(self.lease.db(), task, base).await?;
        }
        Ok(work)
    }

    /// [`Self::work`], which the mirror then holds.
    pub(crate) async fn restored(&self, base: &str, tip: &str) -> Result<Work, Halt> {
        let work = self.work(base, tip).await?;
        self.repository.restore(&work).await?;
        Ok(work)
    }

    /// Moves the task's files onto a newer target. Returns them for [`pipeline::save_work`], and those in conflict.
    pub(crate) async fn move_onto(&self, target: &Target) -> Result<(Pack, Vec<String>), Halt> {
        let updated = self.checkout().await?.update(&target.commit).await?;
        Ok((pack(&target.commit, updated.saved), updated.conflicts))
    }

    /// Sets the live line on the task's card.
    pub(crate) async fn show(&self, activity: &str) -> Result<(), Halt> {
        let (task, activity) = (self.task, activity.to_owned());
        Ok(self.lease.write(async move |tx| pipeline::set_activity(&tx, task, Some(&activity)).await).await?)
    }

    /// Removes the task's checkout and its own caches.
    pub(crate) async fn clear_away(&self) -> Result<(), Halt> {
        self.crew.stays.vacate(self.task).await;
        self.crew.workbench.remove_caches(&self.cache_name(true)).await?;
        match self.checkout.get() {
            Some(checkout) => Ok(checkout.remove().await?),
            None => Ok(self.repository.remove_checkout(&self.name()).await?),
        }
    }

    /// [`Self::work`] for any commit that the task has saved, whichever base it was on then.
    pub(crate) async fn stored_work(&self, commit: &str) -> Result<Work, Halt> {
        self.work(&pipeline::base_of_pack(self.lease.db(), self.task, commit).await?, commit).await
    }

    fn name(&self) -> String {
        format!("task-{}", self.task)
    }
}

/// The named branch, or else the default one.
pub(crate) async fn fetch_target(repository: &Repository, branch: Option<&str>) -> muster_workbench::Result<Target> {
    match branch {
        Some(branch) => repository.fetch_branch(branch).await,
        None => repository.fetch().await,
    }
}

/// The changes since the last snapshot, if there are any, for [`pipeline::save_work`].
pub(crate) async fn snapshot(checkout: &Checkout) -> muster_workbench::Result<Option<Pack>> {
    let base = checkout.base().await;
    Ok(checkout.snapshot().await?.map(|saved| pack(&base, saved)))
}

pub(crate) fn pack(base: &CommitId, saved: Saved) -> Pack {
    Pack { base: base.to_string(), commit: saved.commit.to_string(), data: saved.pack }
}

pub(crate) fn base_of(task: &Task) -> Result<&str, Halt> {
    task.base_commit.as_deref().ok_or_else(|| Halt::Person(format!("#{} was not started in a repository.", task.id)))
}
