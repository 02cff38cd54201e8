//! An agent that Muster runs answers the messages that none of its tasks has taken, one at a time.

use std::sync::Arc;
use std::time::Duration;

use muster_domain::jobs::{Change, Lease, Outcome, Setback};
use muster_domain::messages::Message;
use muster_domain::messages::waking::{AnswerMail, Due};
use muster_domain::runs::{self, NewRun, Transcript};
use muster_domain::{Tx, agents, pipeline, workspaces};

use crate::halt::{Halt, LONGEST_WAIT_FOR_ROOM};
use crate::roles::Part;
use crate::runner::{Ending, Runner, Setting};
use crate::tool_servers::Asking;
use crate::{Crew, tools};

pub(crate) async fn answer(crew: Arc<Crew>, job: AnswerMail, lease: Lease) -> Result<Outcome, Setback> {
    let halt = match answer_all(&crew, &lease, job).await {
        Ok(()) => return Ok(Outcome::Done),
        Err(Halt::Setback(setback)) => return Err(setback),
        Err(Halt::Draining) => return Ok(Outcome::Snooze(Duration::ZERO)),
        Err(Halt::Room) => return Ok(Outcome::Park(Change::Room, Some(LONGEST_WAIT_FOR_ROOM))),
        Err(halt) => halt,
    };
    let tell = async move |tx: Tx| match halt {
        Halt::Until(change, at_most, reason) => job.excuse(&tx, &reason).await.map(|()| Outcome::Park(change, at_most)),
        other => job.fail(&tx, &other.into_reason()).await.map(|()| Outcome::Done),
    };
    Ok(lease.write(tell).await?)
}

async fn answer_all(crew: &Crew, lease: &Lease, job: AnswerMail) -> Result<(), Halt> {
    while let Some(due) = job.next(lease.db()).await? {
        let message = due.message.clone();
        if !job.is_wanted(lease.db(), &message).await? {
            lease.write(async move |tx| job.pass_over(&tx, &message).await).await?;
            continue;
        }
        if let Some(reason) = pipeline::standstill(lease.db(), &workspaces::get(lease.db(), job.1).await?).await? {
            return Err(Halt::Until(Change::Go, None, reason));
        }
        let mut runner = take_up(crew, lease, job, due).await?;
        // A tool that ends a task's run does not end this one, unless the agent has shut down.
        let Ending::Said(words) = runner.run().await? else { continue };
        let agent = runner.transcript.actor().clone();
        lease.write(async move |tx| job.finish(&tx, &agent, &message, words).await).await?;
    }
    Ok(())
}

async fn take_up<'a>(crew: &'a Crew, lease: &'a Lease, job: AnswerMail, due: Due) -> Result<Runner<'a>, Halt> {
    let (Due { message, taken }, runner) =
        (due, |transcript| Runner::new(crew, lease, Setting::Mail(job.1), transcript));
    let Some(open) = runs::resume(lease.db(), job.subject(&message)).await? else {
        return Ok(runner(start(crew, lease, job, message).await?));
    };
    let mut runner = runner(open);
    if !taken {
        runner.prompt(async move |tx| job.take(&tx, &message).await.map(|text| Some(text.into()))).await?;
    }
    Ok(runner)
}

async fn start(crew: &Crew, lease: &Lease, job: AnswerMail, message: Message) -> Result<Transcript, Halt> {
    let (agent, workspace) = tokio::try_join!(agents::get(lease.db(), job.0), workspaces::get(lease.db(), job.1))?;
    let part = Part::own(lease.db(), agent).await?;
    let (system, tools) = (
        crew.roles.correspondent(&part, &workspace).await?,
        part.tools(lease.db(), tools::for_mail(&part), Asking::Impossible).await?,
    );
    let begin = async move |tx: Tx| {
        let (subject, prompt) = (job.subject(&message), job.take(&tx, &message).await?.into());
        runs::start(&tx, NewRun { subject, agent: part.agent, system, tools, prompt }).await
    };
    Ok(lease.write(begin).await?)
}
