//! The server runs the workspace's check command on the exact commit, in a checkout of its own.

use std::time::Duration;

use muster_domain::workspaces::CheckRun;
use muster_domain::{pipeline, receipts};
use muster_workbench::{Command, Repository, Work};

use super::Shift;
use crate::halt::Halt;
use crate::{Crew, tools};

/// Long enough for a cold build of a large project. A check that hangs holds its task for this long.
const DEADLINE: Duration = Duration::from_secs(60 * 60);

pub(super) async fn check(shift: Shift<'_>) -> Result<(), Halt> {
    let (lease, id) = (shift.lease, shift.task.id);
    let Some(command) = shift.workspace.check_command.clone() else {
        lease.write(async move |tx| pipeline::skip_check(&tx, id).await).await?;
        return Ok(());
    };
    let receipt = receipts::current(lease.db(), id).await?;
    let work = shift.site()?.work(&receipt.base_commit, &receipt.commit).await?;
    let run = run_for_task(shift, &work, &command).await?;
    lease.write(async move |tx| pipeline::record_check(&tx, id, &command, &receipt.commit, &run).await).await?;
    Ok(())
}

/// Shows it on the task's card meanwhile.
pub(super) async fn run_for_task(shift: Shift<'_>, work: &Work, command: &str) -> Result<CheckRun, Halt> {
    let (id, activity) = (shift.task.id, format!("Checking with {command}"));
    shift.lease.write(async move |tx| pipeline::set_activity(&tx, id, Some(&activity)).await).await?;
    run_check(shift.crew, &shift.site()?.repository, work, command).await
}

pub(crate) async fn run_check(
    crew: &Crew,
    repository: &Repository,
    work: &Work,
    command: &str,
) -> Result<CheckRun, Halt> {
    crew.prove_sandbox().await?;
    let command = Command { deadline: DEADLINE, ..Command::new(command) };
    let outcome = repository.clean_checkout(work).await?.run(&command).await?;
    Ok(CheckRun { passed: outcome.succeeded(), took: outcome.duration, output: tools::output_with_ending(outcome) })
}
