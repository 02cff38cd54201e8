//! The task's agent works until it ends its turn. What it has then is a plan, a change or an answer.

use muster_domain::agents::{self, Agent};
use muster_domain::chats::files;
use muster_domain::pipeline::{self, Beginning, Plan};
use muster_domain::runs::{self, NewRun, Subject, Transcript};
use muster_domain::tasks::{self, Stage, Task};
use muster_domain::{Tx, receipts};

use super::{Shift, begin, outside, submit};
use crate::halt::Halt;
use crate::roles::Part;
use crate::runner::{Ending, Runner};
use crate::tool_servers::Asking;
use crate::{roles, tools};

pub(super) async fn work(shift: Shift<'_>) -> Result<(), Halt> {
    let Shift { lease, task, site, .. } = shift;
    let (agent, open) =
        tokio::try_join!(agents::of_task(lease.db(), task), runs::resume(lease.db(), Subject::Work(task.id)))?;
    if agent.is_outside() {
        return outside::take_up(shift, &agent).await;
    }
    let transcript = match (open, site) {
        (Some(transcript), _) => transcript,
        _ if task.work_commit.is_none() && begin::takes_up_a_change(task) => {
            return begin::take_up(shift, &agent).await;
        }
        _ if task.unattended && task.feedback.is_none() && receipts::latest(lease.db(), task.id).await?.is_none() => {
            return hand_in_unattended(shift, &agent).await;
        }
        (None, Some(site)) if task.base_commit.is_none() => {
            let target = begin::target(shift).await?;
            let beginning = Beginning { branch: target.branch, base: target.commit.to_string(), taken_up: None };
            let first_run = async { run(shift, &agent, start(shift, agent.clone(), Some(beginning)).await?).await };
            return tokio::join!(site.lay_out_early(target.commit), first_run).1;
        }
        (None, _) => start(shift, agent.clone(), None).await?,
    };
    run(shift, &agent, transcript).await
}

async fn run(shift: Shift<'_>, agent: &Agent, transcript: Transcript) -> Result<(), Halt> {
    let mut runner = shift.runner(transcript);
    if shift.task.stage == Stage::Plan {
        return plan(shift, runner).await;
    }
    match runner.run().await? {
        Ending::Said(summary) => hand_in(shift, agent, &summary, summary.clone()).await,
        Ending::Concluded => Ok(()),
    }
}

/// An agent that only says its plan has submitted it all the same.
async fn plan(shift: Shift<'_>, mut runner: Runner<'_>) -> Result<(), Halt> {
    let id = shift.task.id;
    while let Ending::Said(text) = runner.run().await? {
        if text.is_empty() {
            runner.remind("call submit_plan_approval with your plan.", "gave no plan")?;
            continue;
        }
        let submit = async move |tx: Tx| match tasks::get(&tx, id).await?.feedback {
            Some(_) => Ok(()),
            None => pipeline::submit_plan(&tx, id, Plan { text, ..Plan::default() }).await.map(drop),
        };
        return Ok(shift.lease.write(submit).await?);
    }
    Ok(())
}

/// `answer` is what the task ends with if it has nothing to submit.
async fn hand_in(shift: Shift<'_>, agent: &Agent, summary: &str, answer: String) -> Result<(), Halt> {
    if shift.site.is_some() && agent.role.writes() && submit::work(shift, agent, summary).await? {
        return Ok(());
    }
    let id = shift.task.id;
    shift.lease.write(async move |tx| pipeline::conclude(&tx, id, answer).await).await?;
    Ok(())
}

/// A revert or a feature branch needs no model to make it.
async fn hand_in_unattended(shift: Shift<'_>, agent: &Agent) -> Result<(), Halt> {
    let Task { start_branch, plan, description, .. } = shift.task;
    let summary = match start_branch {
        Some(branch) => {
            format!("This brings in the work of its subtasks from {branch}.\n\n{}", plan.as_deref().unwrap_or_default())
        }
        None => description.clone(),
    };
    hand_in(shift, agent, summary.trim_end(), "The target branch is already as this task would leave it.".into()).await
}

async fn start(shift: Shift<'_>, agent: Agent, beginning: Option<Beginning>) -> Result<Transcript, Halt> {
    let Shift { crew, lease, task, workspace, site, .. } = shift;
    let guide = match (site, &beginning) {
        (Some(site), Some(beginning)) => crew.guides.of(&site.repository, workspace.id, &beginning.base).await?,
        _ => shift.guide().await?,
    };
    let part = Part::own(lease.db(), agent).await?;
    let mut run = NewRun {
        subject: Subject::Work(task.id),
        system: crew.roles.worker(&part, workspace, &guide).await?,
        tools: part.tools(lease.db(), tools::for_worker(&part, site.is_some()), Asking::Possible).await?,
        prompt: roles::brief(task).into(),
        agent: part.agent,
    };
    let id = task.id;
    let begin = async move |tx: Tx| {
        if let Some(beginning) = beginning {
            pipeline::begin_work(&tx, id, beginning).await?;
        }
        // What people have said is in the brief already.
        if let Some(feedback) =
            pipeline::take_feedback(&tx, id).await?.filter(|feedback| !run.prompt.text.contains(feedback))
        {
            run.prompt.text += &format!("\n\n{feedback}");
        }
        run.prompt.files = files::pictures_for(&tx, id).await?;
        runs::start(&tx, run).await
    };
    Ok(lease.write(begin).await?)
}
