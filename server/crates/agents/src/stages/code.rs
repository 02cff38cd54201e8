//! The task's agent works until it ends its turn. What it has then is a plan, a change or an answer.

use muster_domain::agents::{self, Agent};
use muster_domain::pipeline::{self, Beginning, Plan};
use muster_domain::runs::{self, NewRun, Subject, Transcript};
use muster_domain::tasks::{Stage, Task};
use muster_domain::{Tx, receipts};

use super::{Shift, begin, submit};
use crate::halt::Halt;
use crate::runner::{Ending, Runner};
use crate::{roles, site, tools};

pub(super) async fn work(shift: Shift<'_>) -> Result<(), Halt> {
    let Shift { lease, task, .. } = shift;
    let agent = agents::of_task(lease.db(), task).await?;
    let mut runner = shift.runner(match runs::resume(lease.db(), Subject::Work(task.id)).await? {
        Some(transcript) => transcript,
        None if task.work_commit.is_none() && begin::takes_up_a_change(task) => {
            return begin::take_up(shift, &agent).await;
        }
        None if task.unattended
            && task.feedback.is_none()
            && receipts::latest(lease.db(), task.id).await?.is_none() =>
        {
            return hand_in(shift, &agent, account_of_unattended(task)).await;
        }
        None => start(shift, agent.clone()).await?,
    });
    if task.stage == Stage::Plan {
        return plan(shift, runner).await;
    }
    match runner.run().await? {
        Ending::Said(summary) => hand_in(shift, &agent, summary).await,
        Ending::Concluded => Ok(()),
    }
}

/// An agent that only says its plan has submitted it all the same.
async fn plan(shift: Shift<'_>, mut runner: Runner<'_>) -> Result<(), Halt> {
    let id = shift.task.id;
    while let Ending::Said(text) = runner.run().await? {
        if !text.is_empty() {
            shift
                .lease
                .write(async move |tx| pipeline::submit_plan(&tx, id, Plan { text, ..Plan::default() }).await)
                .await?;
            break;
        }
        runner.remind("call submit_plan_approval with your plan.", "gave no plan")?;
    }
    Ok(())
}

async fn hand_in(shift: Shift<'_>, agent: &Agent, summary: String) -> Result<(), Halt> {
    if shift.site.is_some() && agent.role.writes() && submit::work(shift, agent, &summary).await? {
        return Ok(());
    }
    let id = shift.task.id;
    let words = if shift.task.unattended && summary == account_of_unattended(shift.task) {
        "The target branch is already as this task would leave it.".into()
    } else {
        summary
    };
    shift.lease.write(async move |tx| pipeline::conclude(&tx, id, words).await).await?;
    Ok(())
}

fn account_of_unattended(task: &Task) -> String {
    match &task.start_branch {
        Some(branch) => format!(
            "This brings in the work of its subtasks from {branch}.\n\n{}",
            task.plan.as_deref().unwrap_or_default()
        )
        .trim_end()
        .into(),
        None => task.description.clone(),
    }
}

async fn start(shift: Shift<'_>, agent: Agent) -> Result<Transcript, Halt> {
    let Shift { crew, lease, task, workspace, site, .. } = shift;
    let (mut beginning, mut guide) = (None, "".into());
    if let Some(site) = site {
        if task.base_commit.is_none() {
            let target = begin::target(shift).await?;
            beginning = Some(Beginning { branch: target.branch, base: target.commit.to_string(), taken_up: None });
        }
        let base = beginning.as_ref().map_or_else(|| site::base_of(task), |beginning| Ok(&beginning.base))?;
        guide = crew.guides.of(&site.repository, workspace.id, base).await?;
    }
    let mut run = NewRun {
        subject: Subject::Work(task.id),
        person: task.owner_id,
        system: crew.roles.worker(agent.role, workspace, &guide).await?,
        tools: tools::for_worker(agent.role, site.is_some()),
        prompt: roles::brief(task),
        agent,
    };
    let id = task.id;
    let begin = async move |tx: Tx| {
        if let Some(beginning) = beginning {
            pipeline::begin_work(&tx, id, beginning).await?;
        }
        // What people have said is in the brief already.
        if let Some(feedback) =
            pipeline::take_feedback(&tx, id).await?.filter(|feedback| !run.prompt.contains(feedback))
        {
            run.prompt = format!("{}\n\n{feedback}", run.prompt);
        }
        runs::start(&tx, run).await
    };
    Ok(lease.write(begin).await?)
}
