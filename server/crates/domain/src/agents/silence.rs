//! No task waits for ever for an outside agent that is not there.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::{Agent, get, tokens};
use crate::events::{self, About, SERVER};
use crate::jobs::{self, Job, Lane, Outcome};
use crate::tasks::{self, Status};
use crate::{AgentId, Db, Result, TaskId, Tx};

/// Hands an outside agent's tasks back once it has fallen silent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct WatchSilence(pub AgentId);

/// Hands back a task that was given to an outside agent which is not there, and does not come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AwaitClaim(pub TaskId);

impl WatchSilence {
    /// Nobody could call before `listening_since`, so the time until then is not held against the agent.
    pub async fn run(self, tx: &Tx, listening_since: DateTime<Utc>) -> Result<Outcome> {
        let agent = get(tx, self.0).await?;
        let (Some(token), Some(seen), false) = (agent.token_id, agent.seen_at, agent.gone) else {
            return Ok(Outcome::Done);
        };
        let token = tokens::get(tx, token).await?;
        if let Ok(left) = (seen.max(listening_since) + token.silence() - Utc::now()).to_std() {
            return Ok(Outcome::Snooze(left));
        }
        let summary = format!("has not heard from {}, which now counts as offline", agent.name);
        events::record(tx, About::Work(token.workspace_id), "agent.silent", SERVER, summary).await?;
        tasks::hand_back_all(tx, &agent, "fell silent").await.map(|()| Outcome::Done)
    }
}

impl Job for WatchSilence {
    const KIND: &str = "watch_silence";
    const MAX_FAILURES: i32 = 100;

    fn lane(&self) -> Lane {
        Lane::Errands
    }

    async fn give_up(&self, _: &Tx, cause: &str) -> Result<()> {
        tracing::error!(agent = %self.0, cause, "a silent agent keeps its tasks");
        Ok(())
    }
}

impl AwaitClaim {
    /// [`WatchSilence`] sees to the tasks of an agent that is there.
    pub(crate) async fn if_absent(self, tx: &Tx, agent: &Agent) -> Result<()> {
        match absence(tx, agent).await? {
            Some(patience) => jobs::enqueue_after(tx, &self, patience).await,
            None => Ok(()),
        }
    }

    pub async fn run(self, tx: &Tx, listening_since: DateTime<Utc>) -> Result<Outcome> {
        let task = tasks::get(tx, self.0).await?;
        if task.status != Status::Assigned {
            return Ok(Outcome::Done);
        }
        let agent = super::of_task(tx, &task).await?;
        let Some(patience) = absence(tx, &agent).await? else { return Ok(Outcome::Done) };
        match (task.updated_at.max(listening_since) + patience - Utc::now()).to_std() {
            Ok(left) => Ok(Outcome::Snooze(left)),
            Err(_) => tasks::hand_back_claim(tx, &task, &format!("{} did not come for it", agent.name))
                .await
                .map(|()| Outcome::Done),
        }
    }
}

impl Job for AwaitClaim {
    const KIND: &str = "await_claim";
    const MAX_FAILURES: i32 = 100;

    fn lane(&self) -> Lane {
        Lane::Errands
    }

    async fn give_up(&self, _: &Tx, cause: &str) -> Result<()> {
        tracing::error!(task = %self.0, cause, "an absent agent keeps a task");
        Ok(())
    }
}

/// For an outside agent that is silent, how long its token lets it be.
async fn absence(db: &Db, agent: &Agent) -> Result<Option<TimeDelta>> {
    let Some(token) = agent.token_id else { return Ok(None) };
    let token = tokens::get(db, token).await?;
    Ok(token.is_silent(agent.seen_at).then(|| token.silence()))
}
