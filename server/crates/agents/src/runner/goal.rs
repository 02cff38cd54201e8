//! What a run must still know once its context has been shortened. It is read from the records, not from the run.

use muster_domain::agents::{self, Role};
use muster_domain::tasks;

use super::{Runner, Setting};
use crate::halt::Halt;
use crate::{roles, tools};

impl Runner<'_> {
    /// `None` keeps the first prompt of a task, and nothing of a conversation.
    pub(super) async fn goal(&self) -> Result<Option<String>, Halt> {
        let (db, actor) = (self.lease.db(), self.transcript.actor());
        let task = match self.setting {
            Setting::Task { task, .. } if task.stage.is_work() => tasks::get(db, task.id).await?,
            Setting::Mail(workspace) => return Ok(Some(tools::team(db, actor, workspace).await?)),
            _ => return Ok(None),
        };
        let assignment = roles::assignment(&task);
        if agents::of_task(db, &task).await?.role == Role::Lead {
            return Ok(Some(format!("{assignment}\n\n{}", tools::team(db, actor, task.workspace_id).await?)));
        }
        Ok((!task.instructions.is_empty() || task.plan.is_some()).then_some(assignment))
    }
}
