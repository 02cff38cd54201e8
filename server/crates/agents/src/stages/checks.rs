//! The server runs a workspace's checks on the exact commit, each in a checkout of its own.

use std::time::Duration;

use muster_domain::approvals::ApprovalKind;
use muster_domain::jobs::Setback;
use muster_domain::pipeline::{self, Finding};
use muster_domain::receipts::{self, CheckOutcome, Receipt};
use muster_domain::tasks::Stage;
use muster_domain::workspaces::{CheckRun, Gate};
use muster_workbench::{Cache, Command, Repository, Work};

use super::Shift;
use crate::halt::Halt;
use crate::site::Gear;
use crate::tools;

/// Runs the next check that the submitted commit has yet to pass.
pub(super) async fn check(shift: Shift<'_>) -> Result<(), Halt> {
    let Shift { lease, task, workspace, .. } = shift;
    let (id, receipt) = (task.id, receipts::current(lease.db(), task.id).await?);
    let gates =
        receipts::unpassed(lease.db(), receipt.id, workspace.gates_for(&receipt.files), &receipt.commit).await?;
    let Some(gate) = gates.into_iter().next() else { return shift.go_on().await };
    let work = shift.site()?.restored(&receipt.base_commit, &receipt.commit).await?;
    let finding = examine(shift, &receipt, &work, gate).await?;
    lease.write(async move |tx| pipeline::record_check(&tx, id, &finding).await).await?;
    Ok(())
}

/// A check that fails is run again, to tell a flaky one, and then without the change, to tell a broken target.
pub(super) async fn examine(shift: Shift<'_>, receipt: &Receipt, work: &Work, gate: Gate) -> Result<Finding, Halt> {
    let passes = async |work: &Work| Ok::<_, Halt>(run(shift, receipt, work, &gate).await?.is_ok_and(|run| run.passed));
    let (outcome, mut output, took) = match run(shift, receipt, work, &gate).await? {
        Err(account) => (CheckOutcome::Failed, account, Duration::ZERO),
        Ok(CheckRun { passed: true, output, took }) => (CheckOutcome::Passed, output, took),
        // One that hung has taken long enough.
        Ok(CheckRun { output, took, .. }) if took < gate.deadline && passes(work).await? => {
            (CheckOutcome::Flaky, output, took)
        }
        Ok(CheckRun { output, took, .. }) if passes(&Work::new(work.base.clone())).await? => {
            (CheckOutcome::Failed, output, took)
        }
        Ok(CheckRun { output, took, .. }) => (CheckOutcome::FailedOnTarget, output, took),
    };
    if outcome == CheckOutcome::FailedOnTarget {
        let submodules = shift.site()?.repository.submodules(&work.base).await?;
        output.extend((!submodules.is_empty()).then(|| {
            format!("\n[Muster does not check out submodules, so these are empty: {}]", submodules.join(", "))
        }));
    }
    Ok(Finding { gate, commit: work.tip.to_string(), outcome, output, took, changed_on_target: Vec::new() })
}

/// On a copy of the set-up's cache, so that nothing which the task's own commands made can help it pass. The inner
/// error is a set-up that failed on the task's own manifests.
async fn run(shift: Shift<'_>, receipt: &Receipt, work: &Work, gate: &Gate) -> Result<Result<CheckRun, String>, Halt> {
    let (site, gear) = (shift.site()?, Gear::of(shift.crew, shift.workspace.id).await?);
    let cache = match site.cache_for_check(&work.base, &work.tip, shift.task.stage != Stage::Checks).await? {
        Ok(cache) => cache,
        Err(failure) if failure.own => return Ok(Err(failure.account)),
        // Most often a registry that is down.
        Err(failure) => return Err(Halt::Setback(Setback::new(failure.account))),
    };
    // By its base, since a landing commit gets another id each time that it is made.
    let key = format!("check:{}:{}:{}", receipt.id, work.base, gate.command);
    site.leave_to_run(&gear, ApprovalKind::Check, key, &gate.command, work.tip.as_str()).await?;
    let (activity, command) = (format!("Checking with {}", gate.command), gear.check(gate));
    Ok(Ok(tokio::try_join!(site.show(&activity), run_check(&site.repository, work, cache.as_ref(), &command))?.1))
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
