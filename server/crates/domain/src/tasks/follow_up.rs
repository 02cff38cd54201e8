//! Asking more of a task, whatever has become of it.

use std::fmt::Write;

use super::{NewTask, Status, Task, create, retry, seen_by, steer};
use crate::agents::{self, Role};
use crate::input::abridge;
use crate::{Actor, ConversationId, Db, Result, TaskId, Tx, receipts};

const QUOTED_CHARS: usize = 8000;
const FILES_NAMED: usize = 50;

/// Steers a task that is under way, which updates its pull request if it has one, and takes up one that was stopped.
/// After one that is complete, it starts and returns a new task that depends on it and knows what it did.
pub async fn follow_up(
    tx: &Tx,
    actor: &Actor,
    id: TaskId,
    words: &str,
    origin: Option<ConversationId>,
) -> Result<Task> {
    let task = seen_by(tx, actor, id).await?;
    match task.status {
        Status::Completed => {}
        Status::Cancelled | Status::Failed => return retry(tx, actor, id, Some(words)).await,
        _ => return steer(tx, actor, id, words).await,
    }
    let writer = agents::by_ids(tx, task.agent_id.as_slice()).await?.pop().filter(|agent| agent.role.writes());
    let new = NewTask {
        description: Some(format!("{}\n\n{}", words.trim(), context(tx, &task).await?)),
        role: Some(writer.map_or_else(|| Role::Coder.to_string(), |agent| agent.role_name)),
        priority: task.priority,
        depends_on: vec![id],
        // A feature branch may be gone by now.
        target_branch: task.branch.clone().filter(|_| !task.into_feature_branch),
        origin,
        ..NewTask::asking(words)
    };
    create(tx, actor, task.workspace_id, new).await
}

async fn context(db: &Db, task: &Task) -> Result<String> {
    let asked = abridge(&task.request(), QUOTED_CHARS);
    let mut text = format!("## This follows #{}, which is complete\n\nThat one asked:\n\n{asked}", task.id);
    if let Some(answer) = &task.answer {
        let _ = write!(text, "\n\nIts agent answered:\n\n{}", abridge(answer, QUOTED_CHARS));
    }
    for receipt in receipts::merged(db, task.id).await? {
        let files: Vec<_> = receipt.files.iter().take(FILES_NAMED).map(|file| file.path.as_str()).collect();
        let (commit, summary) =
            (receipt.merged_commit.as_deref().unwrap_or_default(), abridge(&receipt.summary, QUOTED_CHARS));
        let _ = write!(
            text,
            "\n\nIt was merged as {commit}, and changed {}. Its agent said:\n\n{summary}",
            files.join(", ")
        );
    }
    Ok(text)
}
