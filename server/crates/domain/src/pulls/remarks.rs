//! What people and CI say on a pull request goes back to the task's agent, once.

use sea_orm::ActiveValue::Set;

use super::record::ActiveModel;
use super::{Pull, change, get};
use crate::comments::{self, Note};
use crate::events::{self, About, SERVER};
use crate::github::{Remark, RemarkKind};
use crate::input::abridge;
use crate::pipeline::{self, fenced, in_stage};
use crate::tasks::{self, Stage, Task};
use crate::{Json, Result, TaskId, Tx, receipts};

const REMARK_CHARS: usize = 10_000;

impl Pull {
    pub fn unseen(&self, mut remarks: Vec<Remark>) -> Vec<Remark> {
        remarks.retain(|remark| !self.seen.contains(&remark.key));
        remarks
    }
}

/// Sends the work back with remarks that its agent has yet to see.
pub async fn record_remarks(tx: &Tx, id: TaskId, remarks: Vec<Remark>) -> Result<Task> {
    let mut task = in_stage(tx, id, &[Stage::PullRequest]).await?;
    let (pull, receipt) = (get(tx, id).await?, receipts::current(tx, id).await?);
    let mut sources = Vec::new();
    for remark in &remarks {
        match &remark.kind {
            RemarkKind::Comment { author, path, line } => {
                let note = Note { path: path.clone(), line: *line, text: words(remark), ..Note::default() };
                comments::record(tx, &receipt, &format!("{author} on GitHub"), None, vec![note]).await?;
                sources.push(format!("{author} has commented"));
                // A person has had a say.
                task.reworks = 0;
            }
            RemarkKind::FailedRun { name } => sources.push(format!("{name} failed")),
        }
    }
    sources.dedup();
    let why = format!("On pull request {}, {}.", pull.number.unwrap_or_default(), abridge(&sources.join(", "), 500));
    events::record(
        tx,
        About::Task(&task),
        "pull_request.remarked",
        SERVER,
        format!("sent {} back. {why}", task.label()),
    )
    .await?;
    let feedback =
        format!("Your pull request needs more work. Deal with each of these.\n{}", take(tx, &pull, &remarks).await?);
    pipeline::send_back(tx, &task, &why, feedback).await
}

/// For a task that continues a pull request: what has been said there is part of its brief.
pub(super) async fn brief(tx: &Tx, pull: &Pull, remarks: &[Remark]) -> Result<()> {
    if remarks.is_empty() {
        return Ok(());
    }
    let said = format!(
        "This has been said on the pull request so far. Some of it may be dealt with already.\n{}",
        take(tx, pull, remarks).await?
    );
    pipeline::add_instruction(tx, &tasks::get(tx, pull.task_id).await?, said).await
}

/// Marks them as seen, and gives them as text.
async fn take(tx: &Tx, pull: &Pull, remarks: &[Remark]) -> Result<String> {
    let seen = pull.seen.iter().cloned().chain(remarks.iter().map(|remark| remark.key.clone())).collect();
    change(tx, pull.task_id, ActiveModel { seen: Set(Json(seen)), ..Default::default() }).await?;
    let told = remarks.iter().map(|remark| {
        let source = match &remark.kind {
            RemarkKind::Comment { author, path: Some(path), line: Some(line) } => format!("{author} on {path}:{line}"),
            RemarkKind::Comment { author, path: Some(path), .. } => format!("{author} on {path}"),
            RemarkKind::Comment { author, .. } => author.clone(),
            RemarkKind::FailedRun { name } => format!("The CI run {name} failed, and reports"),
        };
        format!("\n{source}:\n\n{}\n", fenced(&words(remark)))
    });
    Ok(told.collect())
}

fn words(remark: &Remark) -> String {
    if remark.text.trim().is_empty() { "(No words.)".into() } else { abridge(&remark.text, REMARK_CHARS) }
}
