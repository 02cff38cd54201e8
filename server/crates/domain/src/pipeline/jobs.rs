use serde::{Deserialize, Serialize};

use super::block;
use crate::events::Progress;
use crate::jobs::{Job, Lane};
use crate::store::Signal;
use crate::{Result, TaskId, Tx, tasks};

/// Moves a task on until it ends or has to wait. A task has this job exactly when the server has something to do for it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AdvanceTask(pub TaskId);

impl Job for AdvanceTask {
    const KIND: &str = "advance_task";
    const LANE: Lane = Lane::Tasks;
    /// About a quarter of an hour, which outlasts most outages.
    const MAX_FAILURES: i32 = 12;

    async fn note_setback(&self, tx: &Tx, cause: &str) -> Result<()> {
        let task = tasks::get(tx, self.0).await?;
        tasks::move_to(tx, &task, task.status, task.stage, Some(format!("{cause} Muster will try again."))).await?;
        tx.signal(Signal::Progress(Progress::Task(task.id)));
        Ok(())
    }

    async fn give_up(&self, tx: &Tx, cause: &str) -> Result<()> {
        block(tx, self.0, format!("{cause} Muster tried {} times.", Self::MAX_FAILURES)).await.map(drop)
    }
}

/// Frees the disk space of a task that has ended. Its work stays in the database.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RemoveCheckout(pub TaskId);

impl Job for RemoveCheckout {
    const KIND: &str = "remove_checkout";
    const LANE: Lane = Lane::Errands;
    const MAX_FAILURES: i32 = 5;

    async fn give_up(&self, _: &Tx, cause: &str) -> Result<()> {
        tracing::warn!(task = %self.0, cause, "a checkout is left on disk");
        Ok(())
    }
}
