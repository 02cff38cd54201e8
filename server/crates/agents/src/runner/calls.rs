//! Carrying out a model's calls, so that each has its effect once and gets one result.

use muster_domain::runs::{Next, Step, ToolCall};
use muster_domain::{TaskId, Tx, pipeline};
use muster_workbench::Error::TooLarge;

use super::{Ending, Runner, Setting};
use crate::halt::Halt;
use crate::site::{self, Site};
use crate::tools::{self, Action, Caller, Effect, OnCheckout, Report};

const INTERRUPTED: &str = "The command was interrupted, and was not run again. Tracked files are as they were before \
    it. Run it again if you still need it.";

impl Runner<'_> {
    /// Gives each open call its result, in order.
    pub(crate) async fn finish_calls(&mut self) -> Result<Option<Ending>, Halt> {
        loop {
            let call = match self.transcript.next() {
                Next::Call(call) => call.clone(),
                Next::ReportInterrupted(call) => {
                    let step = Report::failure("A command was interrupted", INTERRUPTED).step(&call.id);
                    self.transcript.append(self.lease, step).await?;
                    continue;
                }
                Next::AskModel | Next::Rest(_) => return Ok(None),
            };
            if self.carry_out(call).await? {
                return Ok(Some(Ending::Concluded));
            }
        }
    }

    /// Returns whether the call has ended the run.
    async fn carry_out(&mut self, call: ToolCall) -> Result<bool, Halt> {
        let refused = |reason: &dyn ToString| Report::refusal(&call.name, reason.to_string());
        let report = match (tools::parse(&self.transcript.run().tools, &call), self.setting) {
            (Err(reason), _) => refused(&reason),
            (Ok(Action::Query(query)), _) => match query(self.lease.store().clone(), self.caller()).await {
                Err(error) if error.is_refusal() => refused(&error),
                report => report?,
            },
            (Ok(Action::Operation { run, ends_run }), _) => {
                let (caller, id) = (self.caller(), call.id.clone());
                let record = async move |tx| Ok(run(tx, caller).await?.step(&id));
                match self.transcript.append_with(self.lease, record).await {
                    Err(error) if error.is_refusal() => refused(&error),
                    recorded => return Ok(recorded.map(|()| ends_run)?),
                }
            }
            (Ok(Action::Checkout { effect, run }), Setting::Task { id, site: Some(site), .. }) => {
                return self.work_in(site, id, call, effect, run).await.map(|()| false);
            }
            (Ok(Action::Checkout { .. }), _) => refused(&"There is no checkout here."),
        };
        self.transcript.append(self.lease, report.step(&call.id)).await?;
        Ok(false)
    }

    /// Changed files are stored with the result. A write that was cut off needs no report, since the checkout goes
    /// back to the last result and the write is simply made again. A command could have done more, so it is announced.
    async fn work_in(
        &mut self,
        site: &Site,
        task: TaskId,
        call: ToolCall,
        effect: Effect,
        run: OnCheckout,
    ) -> Result<(), Halt> {
        let checkout = site.checkout().await?;
        if let Effect::Runs(command) = &effect {
            self.crew.prove_sandbox().await?;
            let (activity, call_id) = (format!("Running {command}"), call.id.clone());
            let announce = async move |tx: Tx| {
                pipeline::set_activity(&tx, task, Some(&activity)).await?;
                Ok(Step::Intent { call_id })
            };
            self.transcript.append_with(self.lease, announce).await?;
        }
        let mut report = run(checkout.clone()).await?;
        let changes = match effect {
            Effect::Reads => None,
            Effect::Writes | Effect::Runs(_) => match site::snapshot(checkout).await {
                Err(too_large @ TooLarge { .. }) => {
                    report = report.and_failure(too_large);
                    None
                }
                changes => changes?,
            },
        };
        let record = async move |tx: Tx| {
            if let Some(changes) = changes {
                pipeline::save_work(&tx, task, changes).await?;
            }
            if matches!(effect, Effect::Runs(_)) {
                pipeline::set_activity(&tx, task, None).await?;
            }
            Ok(report.step(&call.id))
        };
        Ok(self.transcript.append_with(self.lease, record).await?)
    }

    fn caller(&self) -> Caller {
        let (task, origin) = match self.setting {
            Setting::Task { id, .. } => (Some(id), None),
            Setting::Chat(conversation) => (None, Some(conversation.id)),
        };
        Caller { actor: self.transcript.actor().clone(), task, origin }
    }
}
