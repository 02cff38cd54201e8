use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use muster_domain::jobs::Worker;
use muster_domain::models::Models;
use muster_domain::{Store, WorkspaceId};
use muster_workbench::{Host, Repository, SandboxError, Workbench};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::{OnceCell, OwnedMutexGuard};

use crate::models::Model;
use crate::roles::{Guides, Roles};
use crate::runner::ModelNotes;
use crate::{concierge, stages};

/// The built-in agents, and what they work with.
pub struct Crew {
    pub(crate) models: Models,
    pub(crate) model: Arc<dyn Model>,
    pub(crate) model_notes: ModelNotes,
    pub(crate) roles: Roles,
    pub(crate) guides: Guides,
    pub(crate) store: Store,
    pub(crate) workbench: Workbench,
    sandbox_proven: OnceCell<()>,
    landing: Mutex<HashMap<WorkspaceId, Arc<tokio::sync::Mutex<()>>>>,
}

impl Crew {
    /// Commands will see nothing of `data_folder` but their own checkout.
    pub async fn open(
        store: Store,
        models: Models,
        model: Arc<dyn Model>,
        data_folder: &Path,
    ) -> anyhow::Result<Arc<Self>> {
        let workbench = Workbench::open(data_folder, Host::current()).await?;
        Ok(Arc::new(Self {
            store,
            models,
            model,
            model_notes: ModelNotes::default(),
            roles: Roles::new(data_folder.join("roles")),
            guides: Guides::default(),
            workbench,
            sandbox_proven: OnceCell::new(),
            landing: Mutex::default(),
        }))
    }

    /// Has the worker run tasks and the concierge.
    pub fn register(self: &Arc<Self>, worker: Worker) -> Worker {
        let (tasks, chats) = (self.clone(), self.clone());
        worker
            .handle(move |job, lease| stages::advance(tasks.clone(), job, lease))
            .handle(move |job, lease| concierge::converse(chats.clone(), job, lease))
    }

    pub(crate) fn repository(&self, source: &SecretString) -> muster_workbench::Result<Repository> {
        Ok(self.workbench.repository(&source.expose_secret().parse()?))
    }

    /// No command runs unasked before this has passed. It is tried again until it does, so mending it needs no restart.
    pub(crate) async fn prove_sandbox(&self) -> Result<(), SandboxError> {
        self.sandbox_proven.get_or_try_init(|| self.workbench.sandbox().self_test()).await.copied()
    }

    /// Taking turns saves checks that a lost race would waste. It is the compare-and-swap that keeps merges right.
    pub(crate) async fn turn_to_land(&self, workspace: WorkspaceId) -> OwnedMutexGuard<()> {
        let turn = self.landing.lock().unwrap_or_else(PoisonError::into_inner).entry(workspace).or_default().clone();
        turn.lock_owned().await
    }
}
