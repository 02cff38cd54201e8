//! The lead reads another agent's plan, in a workspace that lets it decide.

use muster_domain::approvals;
use muster_domain::jobs::Outcome;
use muster_domain::pipeline::{Plan, fenced};
use muster_domain::runs::{self, NewRun, Subject};

use super::{Shift, review};
use crate::halt::Halt;
use crate::tool_servers::Asking;
use crate::{roles, tools};

pub(super) async fn judge(shift: Shift<'_>) -> Result<Option<Outcome>, Halt> {
    let Shift { crew, lease, task, workspace, .. } = shift;
    let waiting = approvals::pending_for(lease.db(), &[task.id]).await?.pop();
    let Some((subject, plan)) =
        waiting.and_then(|approval| Some((Subject::Plan(task.id, approval.id), approval.plan.0?)))
    else {
        return Ok(Some(Outcome::Done));
    };
    let transcript = match runs::resume(lease.db(), subject).await? {
        Some(transcript) => transcript,
        None => {
            let part = review::judge(shift).await?;
            let run = NewRun {
                subject,

                system: crew.roles.judge(&part, task.stage, workspace, &shift.guide().await?).await?,
                tools: part
                    .tools(
                        lease.db(),
                        tools::for_judge(&part.role, task.stage, shift.site.is_some()),
                        Asking::Impossible,
                    )
                    .await?,
                agent: part.agent,
                prompt: format!(
                    "Decide on the plan for this task.\n\n{}\n\n## The plan\n\n{}",
                    roles::assignment(task),
                    fenced(&shown(&plan))
                )
                .into(),
            };
            lease.write(async |tx| runs::start(&tx, run).await).await?
        }
    };
    review::until_verdict(shift.runner(transcript), "respond_plan_approval").await.map(|()| None)
}

fn shown(plan: &Plan) -> String {
    let tasks =
        (1..).zip(&plan.tasks).map(|(place, task)| format!("\n\nTask {place}: {}\n{}", task.line(), task.description));
    plan.text.clone() + &tasks.collect::<String>()
}
