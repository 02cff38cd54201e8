//! Where one task's work lies: in the database for good, and in a checkout for as long as that is handy.

use std::sync::Arc;

use muster_domain::pipeline::{self, Pack};
use muster_domain::tasks::{self, Task};
use muster_domain::workspaces::Workspace;
use muster_domain::{Store, TaskId};
use muster_workbench::{Checkout, CommitId, Repository, Saved, Work};
use tokio::sync::OnceCell;

use crate::Crew;
use crate::halt::Halt;

pub(crate) struct Site {
    pub(crate) repository: Repository,
    store: Store,
    task: TaskId,
    checkout: OnceCell<Arc<Checkout>>,
}

impl Site {
    /// `None` for a workspace without a repository. Runs no git.
    pub(crate) fn of(crew: &Crew, store: &Store, workspace: &Workspace, task: TaskId) -> Result<Option<Self>, Halt> {
        let Some(source) = workspace.source(store)? else { return Ok(None) };
        Ok(Some(Self { repository: crew.repository(&source)?, store: store.clone(), task, checkout: OnceCell::new() }))
    }

    /// On first use it is set to the last recorded step, which discards what an interrupted one left behind.
    pub(crate) async fn checkout(&self) -> Result<&Arc<Checkout>, Halt> {
        let open = async || {
            let task = tasks::get(self.store.db(), self.task).await?;
            let base = base_of(&task)?;
            let work = self.work(base, task.work_commit.as_deref().unwrap_or(base)).await?;
            Ok(Arc::new(self.repository.checkout(&self.name(), &work).await?))
        };
        self.checkout.get_or_try_init(open).await
    }

    /// A commit of this task, with its stored packs if the mirror has lost it.
    pub(crate) async fn work(&self, base: &str, tip: &str) -> Result<Work, Halt> {
        let mut work = Work { base: base.parse()?, tip: tip.parse()?, packs: Vec::new() };
        if work.tip != work.base && !self.repository.has(&work.tip).await? {
            work.packs = pipeline::packs(self.store.db(), self.task, base).await?;
        }
        Ok(work)
    }

    pub(crate) async fn remove_checkout(&self) -> Result<(), Halt> {
        Ok(self.repository.remove_checkout(&self.name()).await?)
    }

    fn name(&self) -> String {
        format!("task-{}", self.task)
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
