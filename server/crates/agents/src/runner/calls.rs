//! Carrying out a model's calls, so that each has its effect once and gets one result.

use muster_domain::approvals::{self, Permit};
use muster_domain::runs::{Next, Step, ToolCall};
use muster_domain::tasks::{Stage, claims};
use muster_domain::{Tx, pipeline};
use muster_workbench::Checkout;
use muster_workbench::Error::{InSubmodule, TooLarge};

use super::outside::CALL_INTERRUPTED;
use super::{Ending, Runner, Setting, circles};
use crate::halt::Halt;
use crate::site::{self, Site};
use crate::tools::{self, Action, Caller, Effect, ExecuteCommand, OnCheckout, Report};

const INTERRUPTED: &str = "The command was interrupted, and was not run again. Tracked files are as they were before \
    it. Run it again if you still need it.";

const PLAN_FIRST: &str =
    "Nothing can be changed or run until your plan is accepted. Read what you need, and call submit_plan_approval.";
const CLASHES_NAMED: usize = 10;

pub(super) fn is_interruption(output: &str) -> bool {
    [INTERRUPTED, CALL_INTERRUPTED].contains(&output)
}

impl Runner<'_> {
    /// Gives each open call its result, in order.
    pub(super) async fn finish_calls(&mut self) -> Result<Option<Ending>, Halt> {
        loop {
            match self.transcript.next() {
                Next::Call(call) if self.is_for_outside(call) => self.call_outside(&call.clone()).await?,
                Next::Call(call) => {
                    if self.carry_out(call.clone()).await? {
                        return Ok(Some(Ending::Concluded));
                    }
                }
                Next::ReportInterrupted(call) => {
                    let call = call.clone();
                    let report = if self.is_for_outside(&call) {
                        Report::failure("A call was interrupted", CALL_INTERRUPTED)
                    } else {
                        Report::failure("A command was interrupted", INTERRUPTED)
                    };
                    self.note(&call, report);
                }
                Next::AskModel | Next::Rest(_) => return Ok(None),
            }
        }
    }

    /// Returns whether the call has ended the run.
    async fn carry_out(&mut self, call: ToolCall) -> Result<bool, Halt> {
        let refused = |reason: &dyn ToString| Report::refusal(&call.name, reason.to_string());
        let site = if let Setting::Task { site, .. } = self.setting { site } else { None };
        let planning = matches!(self.setting, Setting::Task { task, .. } if task.stage == Stage::Plan);
        let report = match (tools::parse(&self.transcript.run().tools, &call), site) {
            (Err(reason), _) => refused(&reason),
            (Ok(Action::Query { run, waits }), _) => {
                if waits {
                    self.transcript.save(self.lease).await?;
                }
                match run(self.lease.store().clone(), self.caller()).await {
                    Err(error) if error.is_refusal() => refused(&error),
                    report => report?,
                }
            }
            (Ok(Action::Operation { .. }), _) if circles::has_worked(self.transcript.steps(), &call) => {
                refused(&"You have already done exactly this, and it was not done again.")
            }
            (Ok(Action::Operation { run, ends_run }), _) => {
                let (caller, id) = (self.caller(), call.id.clone());
                let record = async move |tx| Ok(Step::Result(run(tx, caller).await?.result(&id)));
                match self.transcript.append_with(self.lease, record).await {
                    Err(error) if error.is_refusal() => refused(&error),
                    recorded => return Ok(recorded.map(|()| ends_run)?),
                }
            }
            (Ok(Action::Question(question)), _) => match question.permit(self.call_key("question")) {
                Ok(permit) => self.ask_person(permit).await?,
                Err(fault) => refused(&fault),
            },
            (Ok(Action::Checkout { effect: Effect::Writes, .. } | Action::Command(_)), _) if planning => {
                refused(&PLAN_FIRST)
            }
            (Ok(Action::Checkout { effect, run }), Some(site)) => {
                return self.use_files(site, &call, effect, run).await.map(|()| false);
            }
            (Ok(Action::Command(command)), Some(site)) => {
                return self.execute(site, &call, command).await.map(|()| false);
            }
            (Ok(Action::Register(_)), _) => refused(&"You are registered already."),
            (Ok(Action::Checkout { .. } | Action::Command(_)), None) => refused(&"There is no checkout here."),
        };
        self.note(&call, report);
        Ok(false)
    }

    /// Halts the task to ask. The same call is carried out again when it goes on, and finds the reply.
    async fn ask_person(&mut self, permit: Permit) -> Result<Report, Halt> {
        self.transcript.save(self.lease).await?;
        match approvals::reply_to(self.lease.db(), self.caller().own_task()?, &permit.key).await? {
            Some(reply) => Ok(Report::success(format!("Asked: {}", permit.command), reply)),
            None => Err(Halt::Permit(Box::new(permit))),
        }
    }

    /// Names the open call, within its task.
    pub(super) fn call_key(&self, kind: &str) -> String {
        format!("{kind}:{}:{}", self.transcript.run().id, self.transcript.next_position())
    }

    /// A write that was cut off needs no report: the checkout goes back to the last result, and it is made again.
    async fn use_files(
        &mut self,
        site: &Site<'_>,
        call: &ToolCall,
        effect: Effect,
        run: OnCheckout,
    ) -> Result<(), Halt> {
        if effect != Effect::Glances {
            self.transcript.save(self.lease).await?;
        }
        let checkout = site.checkout().await?;
        let report = run(checkout.clone()).await?;
        if effect == Effect::Writes {
            return self.save_with_files(checkout, call, report).await;
        }
        self.note(call, report);
        Ok(())
    }

    /// A command may do more than change files, so it is announced, and one that was cut off is never run again.
    async fn execute(&mut self, site: &Site<'_>, call: &ToolCall, asked: ExecuteCommand) -> Result<(), Halt> {
        if self.lease.is_draining() {
            return Err(Halt::Draining);
        }
        self.transcript.save(self.lease).await?;
        let command = match site.permit(asked, self.call_key("command")).await? {
            Ok(command) => command,
            Err(refusal) => {
                self.note(call, Report::refusal(&call.name, refusal));
                return Ok(());
            }
        };
        let warning = site.equip().await?;
        let (task, activity, call_id) = (site.task, format!("Running {}", command.script), call.id.clone());
        let announce = async move |tx: Tx| {
            pipeline::set_activity(&tx, task, Some(&activity)).await?;
            Ok(Step::Intent { call_id })
        };
        self.transcript.append_with(self.lease, announce).await?;
        let checkout = site.checkout().await?;
        let report = tools::run_command(checkout, &command).await?.after(warning);
        self.save_with_files(checkout, call, report).await
    }

    /// The changed files are stored in the same write as the result.
    async fn save_with_files(&mut self, checkout: &Checkout, call: &ToolCall, mut report: Report) -> Result<(), Halt> {
        let Some(task) = self.transcript.run().task_id else { return Ok(()) };
        let ran = matches!(self.transcript.steps().last(), Some(Step::Intent { .. }));
        let changes = match self.snapshot_if_allowed(checkout).await? {
            Ok(changes) => changes,
            Err(fault) => {
                checkout.revert().await?;
                let undone = format!("{fault} All that this call changed has been undone.");
                report = if ran { report.after(Some(undone)).failed() } else { Report::refusal(&call.name, undone) };
                None
            }
        };
        self.note(call, report);
        let record = async move |tx: Tx| {
            if let Some(changes) = changes {
                pipeline::save_work(&tx, task, changes).await?;
            }
            if ran { pipeline::set_activity(&tx, task, None).await } else { Ok(()) }
        };
        Ok(self.transcript.save_with(self.lease, record).await?)
    }

    /// The changes since the last snapshot, or else why they cannot be kept.
    pub(super) async fn snapshot_if_allowed(
        &self,
        checkout: &Checkout,
    ) -> Result<Result<Option<pipeline::Pack>, String>, Halt> {
        let unfit = |error| match error {
            TooLarge { .. } | InSubmodule { .. } => Ok(Err(error.to_string())),
            other => Err(Halt::from(other)),
        };
        if let Setting::Task { task, .. } = self.setting
            && claims::any_held(self.lease.db(), task).await?
        {
            let written = match checkout.unsaved_paths().await {
                Ok(written) => written,
                Err(error) => return unfit(error),
            };
            let clashes = claims::trespasses(self.lease.db(), task, &written).await?;
            if !clashes.is_empty() {
                let (id, named) =
                    (task.id, clashes.iter().take(CLASHES_NAMED).map(ToString::to_string).collect::<Vec<_>>());
                self.lease.write(async move |tx| claims::note_refused(&tx, id, clashes).await).await?;
                return Ok(Err(format!(
                    "Another task owns that: {}. Do your task without it if you can. Otherwise end your turn with nothing changed, and the task starts again when it is free.",
                    named.join("; ")
                )));
            }
        }
        site::snapshot(checkout).await.map_or_else(unfit, |changes| Ok(Ok(changes)))
    }

    pub(super) fn note(&mut self, call: &ToolCall, report: Report) {
        let max_bytes = report.max_bytes;
        self.transcript.note_result(report.result(&call.id), max_bytes);
    }

    fn caller(&self) -> Caller {
        let run = self.transcript.run();
        let latest = self.transcript.steps().iter().rfind(|step| step.request().is_some());
        let message = || latest.and_then(Step::as_prompt).cloned().unwrap_or_default();
        let origin =
            if let Setting::Chat(conversation) = self.setting { Some((conversation.id, message())) } else { None };
        Caller { actor: self.transcript.actor().clone(), run: Some(run.id), task: run.task_id, origin }
    }
}
