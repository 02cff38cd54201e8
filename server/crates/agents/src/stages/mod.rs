//! What the server does for a task in each stage. Which stage comes next is for `muster_domain::pipeline` to say.

mod checks;
mod code;
mod merge;
mod review;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use checks::run_check;
use muster_domain::jobs::{Change, Lease, Outcome, Setback};
use muster_domain::pipeline::{self, AdvanceTask};
use muster_domain::runs::Transcript;
use muster_domain::tasks::{self, Stage, Status, Task};
use muster_domain::workspaces::{self, Workspace};
use muster_domain::{TaskId, Tx, approvals};

use crate::Crew;
use crate::halt::{Halt, LONGEST_WAIT_FOR_ROOM, WAITING_FOR_ROOM};
use crate::runner::{Runner, Setting};
use crate::site::Site;

/// What a stage works with.
#[derive(Clone, Copy)]
struct Shift<'a> {
    crew: &'a Crew,
    lease: &'a Lease,
    task: &'a Task,
    workspace: &'a Workspace,
    site: Option<&'a Site<'a>>,
}

pub(crate) async fn advance(crew: Arc<Crew>, AdvanceTask(id): AdvanceTask, lease: Lease) -> Result<Outcome, Setback> {
    let halt = match go_through_stages(&crew, &lease, id).await {
        Ok(outcome) => return Ok(outcome),
        Err(Halt::Setback(setback)) => return Err(setback),
        Err(halt) => halt,
    };
    let record = async move |tx: Tx| match halt {
        // Nothing that goes wrong while clearing up may bring an ended task back.
        halt if tasks::get(&tx, id).await?.status.has_ended() => {
            tracing::warn!(task = %id, cause = halt.into_reason(), "a checkout is left on disk");
            Ok(Outcome::Done)
        }
        Halt::Until(Change::Caps, at_most, reason) => {
            pipeline::hold_for_budget(&tx, id, reason).await.map(|()| Outcome::Park(Change::Caps, at_most))
        }
        Halt::Until(change, at_most, reason) => {
            pipeline::hold(&tx, id, reason).await.map(|_| Outcome::Park(change, at_most))
        }
        Halt::Room => {
            pipeline::wait(&tx, id, WAITING_FOR_ROOM.into()).await?;
            Ok(Outcome::Park(Change::Room, Some(LONGEST_WAIT_FOR_ROOM)))
        }
        Halt::Permit(permit) => approvals::ask(&tx, id, *permit).await.map(|_| Outcome::Done),
        Halt::Stuck(cause) => pipeline::escalate(&tx, id, &cause).await.map(|()| Outcome::Done),
        Halt::Person(reason) => pipeline::block(&tx, id, reason).await.map(|_| Outcome::Done),
        Halt::Draining | Halt::Setback(_) => Ok(Outcome::Snooze(Duration::ZERO)),
    };
    Ok(lease.write(record).await?)
}

async fn go_through_stages(crew: &Crew, lease: &Lease, id: TaskId) -> Result<Outcome, Halt> {
    let mut task = tasks::get(lease.db(), id).await?;
    let mut workspace = workspaces::get(lease.db(), task.workspace_id).await?;
    let site = Site::of(crew, lease, &workspace, id)?;
    if let Some(site) = site.as_ref().filter(|_| task.work_commit.is_some())
        && merge::resolve_doubt(lease, site).await?
    {
        task = tasks::get(lease.db(), id).await?;
    }
    if task.status.has_ended() {
        return clear_away(site.as_ref()).await;
    }
    // It was revived after its job was woken to clear its checkout away, and has yet to be started.
    if task.status == Status::Pending {
        return Ok(Outcome::Done);
    }
    if let Some(reason) = pipeline::standstill(lease.db(), &workspace).await? {
        lease.write(async move |tx| pipeline::wait(&tx, id, reason).await).await?;
        return Ok(Outcome::Park(Change::Go, None));
    }
    // One that is blocked stays so until a try gets further, so that its owner is not told again and again.
    if task.status != Status::Blocked && (task.status != task.stage.status() || task.status_reason.is_some()) {
        task = lease.write(async move |tx| pipeline::take_up(&tx, id).await).await?;
    }
    loop {
        let shift = Shift { crew, lease, task: &task, workspace: &workspace, site: site.as_ref() };
        match task.stage {
            _ if task.status.has_ended() => return clear_away(site.as_ref()).await,
            _ if lease.is_draining() => return Err(Halt::Draining),
            Stage::Code => code::work(shift).await?,
            Stage::Checks => checks::check(shift).await?,
            Stage::Review => review::review(shift).await?,
            Stage::Approval => return Ok(Outcome::Done),
            Stage::Merge => {
                if let Some(wait) = merge::land(shift).await? {
                    return Ok(Outcome::Snooze(wait));
                }
            }
        }
        lease.advanced();
        task = tasks::get(lease.db(), id).await?;
        workspace = workspaces::get(lease.db(), task.workspace_id).await?;
        // The stage's last write may have ended the job, and a person may have begun the next one already.
        if !lease.is_held().await? {
            return Ok(Outcome::Done);
        }
    }
}

/// Frees the disk space of a task that has ended.
async fn clear_away(site: Option<&Site<'_>>) -> Result<Outcome, Halt> {
    if let Some(site) = site {
        site.clear_away().await.map_err(|halt| Halt::Setback(Setback::new(halt.into_reason())))?;
    }
    Ok(Outcome::Done)
}

impl<'a> Shift<'a> {
    fn runner(self, transcript: Transcript) -> Runner<'a> {
        Runner::new(self.crew, self.lease, Setting::Task { task: self.task, site: self.site }, transcript)
    }

    /// For the stages after the first, which only a task with a repository reaches.
    fn site(self) -> Result<&'a Site<'a>, Halt> {
        self.site.ok_or_else(|| Halt::Person(format!("{} no longer has a repository.", self.workspace.name)))
    }
}
