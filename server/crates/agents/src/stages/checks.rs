//! The server runs the workspace's check command on the exact commit, in a checkout of its own.

use std::time::Duration;

use muster_domain::approvals::ApprovalKind;
use muster_domain::jobs::Setback;
use muster_domain::receipts::Receipt;
use muster_domain::tasks::Stage;
use muster_domain::workspaces::CheckRun;
use muster_domain::{pipeline, receipts};
use muster_workbench::{Cache, Command, Repository, Work};

use super::Shift;
use crate::halt::Halt;
use crate::site::Gear;
use crate::tools;

pub(super) async fn check(shift: Shift<'_>) -> Result<(), Halt> {
    let (lease, id) = (shift.lease, shift.task.id);
    let Some(command) = shift.workspace.check_command.clone() else {
        lease.write(async move |tx| pipeline::skip_check(&tx, id).await).await?;
        return Ok(());
    };
    let receipt = receipts::current(lease.db(), id).await?;
    let work = shift.site()?.work(&receipt.base_commit, &receipt.commit).await?;
    let run = run_for_task(shift, &receipt, &work, &command).await?;
    lease.write(async move |tx| pipeline::record_check(&tx, id, &command, &receipt.commit, &run).await).await?;
    Ok(())
}

/// On a copy of the set-up's cache, so that nothing which the task's own commands made can help it pass.
pub(super) async fn run_for_task(
    shift: Shift<'_>,
    receipt: &Receipt,
    work: &Work,
    script: &str,
) -> Result<CheckRun, Halt> {
    let (site, gear) = (shift.site()?, Gear::of(shift.crew, shift.workspace.id).await?);
    site.repository.restore(work).await?;
    let cache = match site.cache_for_check(&work.base, &work.tip, shift.task.stage == Stage::Merge).await? {
        Ok(cache) => cache,
        Err(failure) if failure.own => {
            return Ok(CheckRun { passed: false, output: failure.account, took: Duration::ZERO });
        }
        // Most often a registry that is down.
        Err(failure) => return Err(Halt::Setback(Setback::new(failure.account))),
    };
    // By its base, since a landing commit gets another id each time that it is made.
    let key = format!("check:{}:{}:{script}", receipt.id, work.base);
    site.leave_to_run(&gear, ApprovalKind::Check, key, script, work.tip.as_str()).await?;
    site.show(&format!("Checking with {script}")).await?;
    run_check(&site.repository, work, cache.as_ref(), &gear.command(script)).await
}

pub(crate) async fn run_check(
    repository: &Repository,
    work: &Work,
    cache: Option<&Cache>,
    command: &Command,
) -> Result<CheckRun, Halt> {
    let checkout = repository.clean_checkout(work).await?;
    if let Some(cache) = cache {
        checkout.seed(cache).await?;
    }
    let outcome = checkout.run(command).await?;
    Ok(CheckRun { passed: outcome.succeeded(), took: outcome.duration, output: tools::output_with_ending(outcome) })
}
