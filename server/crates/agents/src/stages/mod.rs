//! What the server does for a task in each stage. Which stage comes next is for `muster_domain::pipeline` to say.

mod begin;
mod checks;
mod code;
mod landing;
mod merge;
mod outside;
mod plan;
mod pull_request;
mod review;
mod submit;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use checks::run_check;
use muster_domain::github::Repo;
use muster_domain::jobs::{Change, Lease, Outcome, Setback};
use muster_domain::pipeline::{self, AdvanceTask};
use muster_domain::runs::Transcript;
use muster_domain::tasks::{self, Stage, Status, Task};
use muster_domain::workspaces::{self, Workspace};
use muster_domain::{TaskId, Tx, approvals};

use crate::Crew;
use crate::halt::{Halt, LONGEST_WAIT_FOR_ROOM, WAITING_FOR_ROOM};
use crate::runner::{Runner, Setting};
use crate::site::{Site, base_of};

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
    // It was revived after its job was woken to clear its checkout away, and has yet to be started.
    if task.status == Status::Pending {
        return Ok(Outcome::Done);
    }
    if !task.status.has_ended()
        && let Some(reason) = pipeline::standstill(lease.db(), &workspace).await?
    {
        lease.write(async move |tx| pipeline::stand_by(&tx, id, reason).await).await?;
        return Ok(Outcome::Park(Change::Go, None));
    }
    loop {
        if is_waiting_for_a_worker(&task) {
            task = lease.write(async move |tx| pipeline::take_up(&tx, id).await).await?;
        }
        let shift = Shift { crew, lease, task: &task, workspace: &workspace, site: site.as_ref() };
        if let Some(outcome) = shift.work_on_stage().await? {
            return Ok(outcome);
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

/// One that is blocked stays so until a try gets further, so that its owner is not told again and again. One that is
/// being delivered keeps its reason until it knows that its wait is over.
fn is_waiting_for_a_worker(task: &Task) -> bool {
    match (task.status, task.stage) {
        (Status::Assigned, _) => true,
        (_, Stage::Merge | Stage::PullRequest | Stage::Approval) => false,
        (status, _) => matches!(status, Status::InProgress | Status::Review) && task.status_reason.is_some(),
    }
}

impl<'a> Shift<'a> {
    /// Gives an outcome if the job has to end or wait, and none if the task is to be looked at again.
    async fn work_on_stage(self) -> Result<Option<Outcome>, Halt> {
        match self.task.stage {
            _ if self.task.status.has_ended() => return self.clear_away().await.map(|()| Some(Outcome::Done)),
            _ if self.lease.is_draining() => return Err(Halt::Draining),
            Stage::Plan | Stage::Code => code::work(self).await?,
            Stage::PlanApproval => return plan::judge(self).await,
            Stage::Checks => checks::check(self).await?,
            Stage::Review | Stage::Test | Stage::Security => review::review(self).await?,
            Stage::Approval => return Ok(Some(Outcome::Done)),
            Stage::Merge => return merge::land(self).await,
            Stage::PullRequest => return pull_request::deliver(self).await,
        }
        Ok(None)
    }

    /// Frees the disk space of a task that has ended, and closes the pull request of one that was cancelled.
    async fn clear_away(self) -> Result<(), Halt> {
        let Some(site) = self.site else { return Ok(()) };
        site.clear_away().await.map_err(|halt| Halt::Setback(Setback::new(halt.into_reason())))?;
        if self.task.status == Status::Cancelled { pull_request::withdraw(self).await } else { Ok(()) }
    }

    /// For when the pipeline no longer has the task where it is.
    async fn go_on(self) -> Result<(), Halt> {
        let id = self.task.id;
        Ok(self.lease.write(async move |tx| pipeline::go_on(&tx, id).await.map(drop)).await?)
    }

    /// The repository's instructions for agents, as of the task's base.
    async fn guide(self) -> Result<Arc<str>, Halt> {
        match self.site {
            Some(site) => self.crew.guides.of(&site.repository, self.workspace.id, base_of(self.task)?).await,
            None => Ok("".into()),
        }
    }

    fn github_repo(self) -> Result<Repo, Halt> {
        match (&self.workspace.github_repo, self.workspace.remote(self.lease.store())?) {
            (Some(name), Some(remote)) => Ok(self.crew.github_repo(name.clone(), &remote)),
            _ => Err(Halt::Person(format!("{} no longer has a GitHub repository.", self.workspace.name))),
        }
    }

    fn runner(self, transcript: Transcript) -> Runner<'a> {
        Runner::new(self.crew, self.lease, Setting::Task { task: self.task, site: self.site }, transcript)
    }

    /// For the stages after the first, which only a task with a repository reaches.
    fn site(self) -> Result<&'a Site<'a>, Halt> {
        self.site.ok_or_else(|| Halt::Person(format!("{} no longer has a repository.", self.workspace.name)))
    }
}
