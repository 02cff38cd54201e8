//! The processes that outlast their job: while a person is asked, and for a moment after they are told to stop.

use std::collections::{HashMap, HashSet};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use muster_domain::events::News;
use muster_domain::tasks::{self, Status};
use muster_domain::{Db, RunId, Store, TaskId, pipeline, workspaces};
use muster_workbench::{Checkout, Policy};
use tokio::task::JoinHandle;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::Session;

/// After this, the process is ended, and another takes up the run once the answer has come.
const LONGEST_WAIT: Duration = Duration::from_secs(12 * 3600);

/// A session, and how far its run has come with it.
pub(crate) struct Stay {
    pub(crate) session: Session,
    pub(crate) run: RunId,
    /// Opening it anew would reset it under the process.
    pub(crate) checkout: Option<Arc<Checkout>>,
    /// How many of the run's steps it knows of.
    pub(crate) told: usize,
    /// Its own tools that are under way.
    pub(crate) busy_with: HashSet<String>,
    /// The hosts that some of those have been granted.
    pub(crate) granted: HashMap<String, Policy>,
}

#[derive(Default)]
pub(crate) struct Stays(Mutex<HashMap<TaskId, Keeper>>);

struct Keeper {
    recall: CancellationToken,
    keeping: JoinHandle<Option<Stay>>,
}

/// A job's hold on a stay. If the job is cancelled, the session is still ended in good order.
pub(crate) struct Visit<'a> {
    stays: &'a Stays,
    task: TaskId,
    stay: Option<Stay>,
}

impl Stays {
    pub(crate) fn begin(&self, task: TaskId, stay: Stay) -> Visit<'_> {
        Visit { stays: self, task, stay: Some(stay) }
    }

    /// The task's process, if one has waited. One that is ending has gone when this returns.
    pub(crate) async fn resume(&self, task: TaskId) -> Option<Visit<'_>> {
        let keeper = self.keepers().remove(&task)?;
        keeper.recall.cancel();
        Some(self.begin(task, keeper.keeping.await.ok()??))
    }

    /// Returns once no process of the task's is left.
    pub(crate) async fn vacate(&self, task: TaskId) {
        // One that has waited is ending after the first round.
        while self.resume(task).await.is_some() {}
    }

    fn keep<F>(&self, task: TaskId, keeping: impl FnOnce(CancellationToken) -> F)
    where
        F: Future<Output = Option<Stay>> + Send + 'static,
    {
        let (recall, mut keepers) = (CancellationToken::new(), self.keepers());
        keepers.retain(|_, keeper| !keeper.keeping.is_finished());
        keepers.insert(task, Keeper { keeping: tokio::spawn(keeping(recall.clone())), recall });
    }

    fn keepers(&self) -> MutexGuard<'_, HashMap<TaskId, Keeper>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Visit<'_> {
    /// Returns once the process has gone.
    pub(crate) async fn end(self) {
        let (stays, task) = (self.stays, self.task);
        drop(self);
        stays.vacate(task).await;
    }

    /// Keeps the process for the task's next job, unless the task stops first or the program does not wait.
    pub(crate) fn wait(mut self, store: Store) {
        let (task, Some(mut stay)) = (self.task, self.stay.take()) else { return };
        let mut news = News::about(&store, task);
        let stopped = async move {
            while goes_on(store.db(), task).await.unwrap_or_default() {
                news.next().await;
            }
        };
        self.stays.keep(task, async move |recall: CancellationToken| {
            tokio::select! {
                () = recall.cancelled() => return Some(stay),
                () = stay.session.stops_waiting() => {}
                () = stopped => {}
                () = sleep(LONGEST_WAIT) => {}
            }
            end(stay).await
        });
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        if let Some(stay) = self.stay.take() {
            self.stays.keep(self.task, |_| end(stay));
        }
    }
}

impl Deref for Visit<'_> {
    type Target = Stay;

    fn deref(&self) -> &Stay {
        self.stay.as_ref().expect("it is taken only as the visit ends")
    }
}

impl DerefMut for Visit<'_> {
    fn deref_mut(&mut self) -> &mut Stay {
        self.stay.as_mut().expect("it is taken only as the visit ends")
    }
}

async fn end(stay: Stay) -> Option<Stay> {
    stay.session.end().await;
    None
}

async fn goes_on(db: &Db, task: TaskId) -> muster_domain::Result<bool> {
    let task = tasks::get(db, task).await?;
    let standstill = pipeline::standstill(db, &workspaces::get(db, task.workspace_id).await?).await?;
    Ok(!task.status.has_ended() && task.status != Status::Blocked && standstill.is_none())
}
