//! A reviewer, a tester or a security reviewer lets the commit through, or sends it back with comments.

use sea_orm::ActiveValue::Set;

use super::route::proceed;
use super::work::open_receipt;
use super::{Submission, in_stage, send_back};
use crate::comments::{self, Note};
use crate::events::{self, About};
use crate::input::Field;
use crate::receipts::{self, Receipt, Review, Verdict};
use crate::tasks::{self, Stage, Task};
use crate::{Actor, AgentId, Db, Error, Result, TaskId, Tx, agents, runs};

const SUMMARY: Field = Field { name: "summary", label: "summary", max_chars: 50_000 };

#[derive(Clone, Debug)]
pub struct NewReview {
    pub verdict: Verdict,
    pub summary: String,
    pub comments: Vec<Note>,
}

/// A tester that has changed files passes only the commit that has them, which [`submit_tests`] then brings.
pub async fn record_review(tx: &Tx, reviewer: &Actor, id: TaskId, review: NewReview) -> Result<Task> {
    let task = in_stage(tx, id, &[Stage::Review, Stage::Test, Stage::Security]).await?;
    let (agent, receipt) = (judge(tx, reviewer, &task).await?, receipts::current(tx, id).await?);
    let stored =
        receipts::add_review(tx, receipt.id, (agent, task.stage), review.verdict, SUMMARY.required(&review.summary)?)
            .await?;
    let (name, label, summary) = (reviewer.name(), task.label(), &stored.summary);
    let list = comments::record(tx, &receipt, name, Some(stored.id), review.comments).await?;
    let wrote = task.work_commit.as_ref().is_some_and(|work| *work != receipt.work_commit);
    if review.verdict == Verdict::RequestChanges {
        events::record(
            tx,
            About::Task(&task),
            "review.changes_requested",
            reviewer,
            format!("asked for changes to {label}"),
        )
        .await?;
        let tests = if wrote { "\n\nThe tests that it wrote are in your checkout." } else { "" };
        let feedback = format!("{name} asks for changes:\n\n{summary}\n{list}{tests}");
        return send_back(tx, &task, &format!("{name} asks for changes: {summary}"), feedback).await;
    }
    events::record(tx, About::Task(&task), "review.approved", reviewer, format!("passed {label}")).await?;
    if wrote && task.stage == Stage::Test { Ok(task) } else { proceed(tx, &task).await }
}

/// The work with what its tester has added, which has to pass all the other stages again. `None` if the tester has
/// left the files as they were after all.
pub async fn submit_tests(tx: &Tx, id: TaskId, submission: Option<Submission>) -> Result<Task> {
    let (task, receipt, passed) = tested(tx, id).await?;
    match submission {
        Some(mut submission) => {
            let added = submission.since.iter().filter(|(earlier, _)| *earlier == receipt.id).map(|(_, diff)| diff);
            submission.flags.extend(added.flat_map(receipts::flags_of_tester).collect::<Vec<_>>());
            let tester = agents::get(tx, passed.agent_id).await?.name;
            receipts::move_review(tx, passed.id, open_receipt(tx, &task, &tester, submission).await?.id).await?;
        }
        None => {
            tasks::change(tx, id, tasks::Changes { work_commit: Set(Some(receipt.work_commit)), ..Default::default() })
                .await?
        }
    }
    proceed(tx, &task).await
}

/// Takes back the tester's files, and the verdict that was about them.
pub async fn discard_tests(tx: &Tx, id: TaskId) -> Result<()> {
    let (_, receipt, passed) = tested(tx, id).await?;
    receipts::remove_review(tx, passed.id).await?;
    tasks::change(tx, id, tasks::Changes { work_commit: Set(Some(receipt.work_commit)), ..Default::default() }).await
}

async fn tested(tx: &Tx, id: TaskId) -> Result<(Task, Receipt, Review)> {
    let (task, receipt) = (in_stage(tx, id, &[Stage::Test]).await?, receipts::current(tx, id).await?);
    let passed = receipts::reviews(tx, &[receipt.id]).await?.into_iter().find(|review| review.stage == Stage::Test);
    Ok((task, receipt, passed.ok_or_else(|| Error::Conflict(format!("The tester has yet to pass #{id}.")))?))
}

/// The actor as an agent that may judge the task in its stage.
pub(super) async fn judge(db: &Db, actor: &Actor, task: &Task) -> Result<AgentId> {
    let authors = runs::authors(db, task).await?;
    let Some(agent) = actor.agent().filter(|agent| !authors.contains(agent)) else {
        return Err(Error::Forbidden("Only another agent may review an agent's work.".into()));
    };
    let role = agents::get(db, agent).await?.role;
    if !task.stage.judges().contains(&role) {
        return Err(Error::Forbidden(format!("A {role} has no say in the {} stage.", task.stage)));
    }
    Ok(agent)
}
