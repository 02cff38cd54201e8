//! What the server does for a task in each stage. Which stage comes next is for `muster_domain::pipeline` to say.

mod checks;
mod code;
mod merge;
mod review;

use std::sync::Arc;

pub(crate) use checks::run_check;
use muster_domain::jobs::{Lease, Outcome, Setback};
use muster_domain::pipeline::{self, AdvanceTask, RemoveCheckout};
use muster_domain::runs::{self, Subject, Transcript};
use muster_domain::tasks::{self, Stage, Status, Task};
use muster_domain::workspaces::{self, Workspace};
use muster_domain::{TaskId, Tx};

use crate::Crew;
use crate::halt::Halt;
use crate::runner::{Runner, Setting};
use crate::site::Site;

/// What a stage works with.
#[derive(Clone, Copy)]
struct Shift<'a> {
    crew: &'a Crew,
    lease: &'a Lease,
    task: &'a Task,
    workspace: &'a Workspace,
    site: Option<&'a Site>,
}

pub(crate) async fn advance(crew: Arc<Crew>, AdvanceTask(id): AdvanceTask, lease: Lease) -> Result<Outcome, Setback> {
    match go_through_stages(&crew, &lease, id).await {
        Ok(outcome) => Ok(outcome),
        Err(Halt::Setback(setback)) => Err(setback),
        Err(Halt::Model(reason)) => {
            lease.write(async move |tx| pipeline::hold(&tx, id, reason).await).await?;
            Ok(Outcome::Park)
        }
        Err(Halt::ContextFull(reason)) => {
            let block = async move |tx: Tx| {
                runs::close(&tx, Subject::Work(id)).await?;
                pipeline::block(&tx, id, format!("{reason} A retry keeps the files and starts a new run.")).await
            };
            lease.write(block).await?;
            Ok(Outcome::Done)
        }
        Err(Halt::Person(reason)) => {
            lease.write(async move |tx| pipeline::block(&tx, id, reason).await).await?;
            Ok(Outcome::Done)
        }
    }
}

pub(crate) async fn remove_checkout(crew: Arc<Crew>, job: RemoveCheckout, lease: Lease) -> Result<Outcome, Setback> {
    let remove = async {
        let workspace = workspaces::get(lease.db(), tasks::get(lease.db(), job.0).await?.workspace_id).await?;
        match Site::of(&crew, lease.store(), &workspace, job.0)? {
            Some(site) => site.remove_checkout().await,
            None => Ok(()),
        }
    };
    remove.await.map(|()| Outcome::Done).map_err(|halt| Setback::new(halt.into_reason()))
}

async fn go_through_stages(crew: &Crew, lease: &Lease, id: TaskId) -> Result<Outcome, Halt> {
    let mut task = tasks::get(lease.db(), id).await?;
    // A merge that waits for a folder's edits stays blocked while it is tried again.
    let waits_to_merge = (task.status, task.stage) == (Status::Blocked, Stage::Merge);
    if !waits_to_merge && (task.status != task.stage.status() || task.status_reason.is_some()) {
        task = lease.write(async move |tx| pipeline::take_up(&tx, id).await).await?;
    }
    let mut workspace = workspaces::get(lease.db(), task.workspace_id).await?;
    let site = Site::of(crew, lease.store(), &workspace, id)?;
    loop {
        let shift = Shift { crew, lease, task: &task, workspace: &workspace, site: site.as_ref() };
        match task.stage {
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
        // The stage's last write may have ended the job, and a person may have begun the next one already.
        if !lease.is_held().await? {
            return Ok(Outcome::Done);
        }
        task = tasks::get(lease.db(), id).await?;
        workspace = workspaces::get(lease.db(), task.workspace_id).await?;
    }
}

impl<'a> Shift<'a> {
    fn runner(self, transcript: Transcript) -> Runner<'a> {
        let setting = Setting::Task { id: self.task.id, budget_tokens: self.task.budget_tokens, site: self.site };
        Runner { crew: self.crew, lease: self.lease, setting, transcript }
    }

    /// For the stages after the first, which only a task with a repository reaches.
    fn site(self) -> Result<&'a Site, Halt> {
        self.site.ok_or_else(|| Halt::Person(format!("{} no longer has a repository.", self.workspace.name)))
    }
}
