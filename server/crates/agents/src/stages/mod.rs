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
    if task.status.has_ended() {
        return clear_away(crew, lease, &workspace, id).await;
    }
    // It was revived after its job was woken to clear its checkout away, and has yet to be started.
    if task.status == Status::Pending {
        return Ok(Outcome::Done);
    }
    if let Some(reason) = pipeline::standstill(lease.db(), &workspace).await? {
        lease.write(async move |tx| pipeline::wait(&tx, id, reason).await).await?;
        return Ok(Outcome::Park(Change::Go, None));
    }
    // One that is blocked by an outage or by a folder's edits stays so until a try gets further.
    let tries_again = task.status == Status::Blocked && (lease.is_retry() || task.stage == Stage::Merge);
    if !tries_again && (task.status != task.stage.status() || task.status_reason.is_some()) {
        task = lease.write(async move |tx| pipeline::take_up(&tx, id).await).await?;
    }
    let site = Site::of(crew, lease, &workspace, id)?;
    loop {
        let shift = Shift { crew, lease, task: &task, workspace: &workspace, site: site.as_ref() };
        match task.stage {
            _ if task.status.has_ended() => return clear_away(crew, lease, &workspace, id).await,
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
        task = tasks::get(lease.db(), id).await?;
        workspace = workspaces::get(lease.db(), task.workspace_id).await?;
        // The stage's last write may have ended the job, and a person may have begun the next one already.
        if !lease.is_held().await? {
            return Ok(Outcome::Done);
        }
    }
}

/// Frees the disk space of a task that has ended. Whatever goes wrong, that must not block it.
async fn clear_away(crew: &Crew, lease: &Lease, workspace: &Workspace, id: TaskId) -> Result<Outcome, Halt> {
    let clear = async {
        match Site::of(crew, lease, workspace, id)? {
            Some(site) => site.clear_away().await,
            None => Ok(()),
        }
    };
    clear.await.map(|()| Outcome::Done).map_err(|halt| Halt::Setback(Setback::new(halt.into_reason())))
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
