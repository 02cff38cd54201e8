//! What an agent says of a task, and how it ends its part in one.

use muster_domain::messages::{self, Draft, Kind, To};
use muster_domain::pipeline::outside::{self, Change};
use muster_domain::tasks::{self, Stage, Update};
use muster_domain::{Error, pipeline};
use schemars::JsonSchema;
use serde::Deserialize;

use super::review::Verdict;
use super::schema::{Reference, given};
use super::tasks::line;
use super::{Action, Report, Tool};

/// Adds a note to a task, reassigns it, blocks it or completes it. Its reporter hears of it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskUpdate {
    task: Option<Reference>,
    note: Option<String>,
    assignee: Option<String>,
    /// Why you cannot go on.
    blocked: Option<String>,
    /// Completes a task that changes no code.
    result: Option<String>,
    /// On a colleague's work, with a note. It passes no stage.
    verdict: Option<Verdict>,
}

impl Tool for TaskUpdate {
    const NAME: &str = "task_update";

    fn action(self) -> Action {
        let [note, assignee, blocked, result] = [self.note, self.assignee, self.blocked, self.result].map(given);
        let ends_run = assignee.is_some() || blocked.is_some() || result.is_some();
        let update = Update { note, assignee, blocked, result, verdict: self.verdict.map(Into::into) };
        Action::operation(ends_run, async move |tx, caller| {
            let task = tasks::report(&tx, &caller.actor, caller.task(self.task)?, update).await?;
            Ok(Report::success(format!("Updated {}", task.label()), line(&tx, &task).await?))
        })
    }
}

/// Gives your task, with its files, to an agent that suits it better.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Handoff {
    /// A role or a name.
    to: String,
    /// What you have done, and what is left.
    note: String,
}

impl Tool for Handoff {
    const NAME: &str = "handoff";

    fn action(self) -> Action {
        TaskUpdate { assignee: Some(self.to), note: Some(self.note), ..TaskUpdate::default() }.action()
    }
}

/// Gives up on your task. Another agent of your role tries it, or else a person is told.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Escalate {
    reason: String,
}

impl Tool for Escalate {
    const NAME: &str = "escalate";

    fn action(self) -> Action {
        Action::operation(true, async move |tx, caller| {
            let (id, cause) = (caller.own_task()?, format!("{} gave up: {}", caller.actor.name(), self.reason.trim()));
            pipeline::tell_agent(&tx, id, cause.clone()).await?;
            pipeline::escalate(&tx, id, &cause).await?;
            Ok(Report::success("Gave up", self.reason))
        })
    }
}

/// Hands in your task's whole change, for Muster's checks, review and approval. A message tells you the outcome.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestReview {
    task: Reference,
    summary: String,
    /// One that you have pushed.
    branch: Option<String>,
    /// Or else git diff against the target branch.
    patch: Option<String>,
    /// A colleague to ask for an opinion too.
    reviewer: Option<String>,
}

impl Tool for RequestReview {
    const NAME: &str = "request_review";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let (actor, id, branch) = (&caller.actor, caller.task(Some(self.task))?, given(self.branch));
            let change = match (branch.clone(), given(self.patch)) {
                (Some(_), Some(_)) => {
                    return Err(Error::invalid("patch", "Name a branch or send a patch, but not both."));
                }
                (branch, patch) => branch.map(Change::Branch).or(patch.map(Change::Patch)),
            };
            let task = outside::hand_in(&tx, actor, id, &self.summary, change).await?;
            if let Some(reviewer) = given(self.reviewer) {
                let place = branch.map(|branch| format!(" It is on the branch {branch}.")).unwrap_or_default();
                let request = Draft {
                    to: To::One(reviewer),
                    subject: Some(format!("Review #{id}")),
                    content: format!("{}\n\nGive your verdict with task_update.{place}", self.summary),
                    kind: Some(Kind::Request),
                    task: Some(id),
                    ..Draft::default()
                };
                messages::send(&tx, actor, task.workspace_id, request).await?;
            }
            let what =
                if task.stage == Stage::Code { "Handed in. It is not merged yet" } else { "Your plan is submitted" };
            Ok(Report::success(
                format!("Handed in {}", task.label()),
                format!("{what}. Wait for the outcome with get_messages."),
            ))
        })
    }
}
