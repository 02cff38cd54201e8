use serde::{Deserialize, Serialize};

use super::halts::{hand_over, with_attempts};
use super::{block, hold, merge_queue};
use crate::events::Progress;
use crate::jobs::{Job, Lane};
use crate::store::Signal;
use crate::{Result, TaskId, Tx, tasks};

/// Failures in a row, over about half a minute, after which another agent or a person is brought in.
const PATIENCE: i32 = 6;

/// Moves a task on until it has to wait, and clears its checkout away once it has ended.
///
/// A task has this job exactly when the server has something to do for it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AdvanceTask(pub TaskId);

impl Job for AdvanceTask {
    const KIND: &str = "advance_task";
    /// About eight hours, so that an outage in the night mends itself. The owner hears of it long before.
    const MAX_FAILURES: i32 = 120;

    fn lane(&self) -> Lane {
        Lane::Tasks
    }

    async fn note_setback(&self, tx: &Tx, cause: &str, failures: i32) -> Result<()> {
        let task = tasks::get(tx, self.0).await?;
        merge_queue::leave(tx, task.id).await?;
        if task.status.has_ended() || failures > PATIENCE {
            return Ok(());
        }
        if failures < PATIENCE {
            tasks::move_to(tx, &task, task.status, task.stage, Some(format!("{cause} Muster will try again."))).await?;
            tx.signal(Signal::Progress(Progress::Task(task.id)));
        } else if !hand_over(tx, &task, cause).await? {
            hold(tx, task.id, with_attempts(tx, &task, cause, failures).await?).await?;
        }
        Ok(())
    }

    async fn give_up(&self, tx: &Tx, cause: &str) -> Result<()> {
        let task = tasks::get(tx, self.0).await?;
        if task.status.has_ended() {
            tracing::warn!(task = %task.id, cause, "a checkout is left on disk");
            return Ok(());
        }
        block(tx, task.id, with_attempts(tx, &task, cause, Self::MAX_FAILURES).await?).await.map(drop)
    }
}
