//! Submitting a plan, and the lead's answer to one.

use muster_domain::pipeline::{self, Plan, PlannedTask};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Report, Tool};

/// Submits a plan, and waits until it is accepted or rejected, which may take hours. You are told which.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SubmitPlanApproval {
    /// In Markdown, for a person who may read it on a phone.
    plan: String,
    /// Only for a lead, an architect or a pm: the tasks that accepting it creates.
    tasks: Option<Vec<Task>>,
    /// Has the tasks land on one feature branch, and reach the target together.
    share_branch: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Task {
    title: String,
    description: Option<String>,
    /// coder (default), tester or devops
    role: Option<String>,
    /// Paths or globs that it will change.
    files: Option<Vec<String>>,
    /// The places in this list, from 1, of earlier tasks that must be merged first.
    after: Option<Vec<usize>>,
}

impl Tool for SubmitPlanApproval {
    const NAME: &str = "submit_plan_approval";

    fn action(self) -> Action {
        let tasks = self.tasks.into_iter().flatten().map(|task| PlannedTask {
            title: task.title,
            description: task.description.unwrap_or_default(),
            role: task.role,
            files: task.files.unwrap_or_default(),
            after: task.after.unwrap_or_default(),
        });
        let plan =
            Plan { text: self.plan, tasks: tasks.collect(), share_branch: self.share_branch.unwrap_or_default() };
        Action::operation(true, async move |tx, caller| {
            pipeline::submit_plan(&tx, caller.own_task()?, plan).await?;
            Ok(Report::success("Submitted a plan", "It is submitted. The decision follows."))
        })
    }
}

/// Accepts or rejects the plan, and ends your turn.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RespondPlanApproval {
    approve: bool,
    /// With a rejection, what to change.
    feedback: Option<String>,
}

impl Tool for RespondPlanApproval {
    const NAME: &str = "respond_plan_approval";

    fn action(self) -> Action {
        Action::operation(true, async move |tx, caller| {
            let decided =
                pipeline::respond_to_plan(&tx, &caller.actor, caller.own_task()?, self.approve, self.feedback).await?;
            let label = if self.approve { "Accepted the plan" } else { "Rejected the plan" };
            Ok(Report::success(label, decided.comment.unwrap_or_else(|| label.into())))
        })
    }
}
