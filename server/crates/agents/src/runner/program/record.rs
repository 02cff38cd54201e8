//! Putting what a program says and does in the transcript, and its files in the database.

use std::mem;

use muster_domain::models::Provider;
use muster_domain::runs::{Step, Stop, ToolCall, Turn};
use muster_domain::{Tx, pipeline};
use serde_json::Value;

use super::Assignment;
use super::follow::{Cause, End, Follower};
use crate::acp::{self, Call, Event};
use crate::halt::Halt;
use crate::models::show_writing;
use crate::runner::Runner;
use crate::tools::Report;

pub(super) const TRESPASSES: &str = "keeps making changes that cannot be kept";
/// More than this without a tool in between becomes a step of its own.
const MAX_TEXT_BYTES: usize = 200_000;

impl Follower<'_, '_> {
    pub(super) async fn hear(&mut self, text: &str) -> Result<(), Halt> {
        self.saying += text;
        show_writing(&self.saying, self.live);
        if self.saying.len() > MAX_TEXT_BYTES {
            self.note_text();
            self.runner.transcript.save(self.runner.lease).await?;
        }
        Ok(())
    }

    /// Notes what it has said since its last step, as a turn that it will go on from.
    pub(super) fn note_text(&mut self) {
        let text = self.take_text();
        if !text.is_empty() {
            self.runner.transcript.note(turn(text.clone(), Vec::new(), Stop::Paused));
            self.last_said = text;
        }
    }

    pub(super) fn closing_words(&mut self) -> String {
        Some(self.take_text()).filter(|text| !text.is_empty()).unwrap_or_else(|| mem::take(&mut self.last_said))
    }

    pub(super) async fn record(&mut self, report: Report) -> Result<(), Halt> {
        self.note(report);
        Ok(self.runner.transcript.save(self.runner.lease).await?)
    }

    pub(super) async fn begin_tool(&mut self, tool: String, title: String) -> Result<(), Halt> {
        self.stay.busy_with.insert(tool);
        self.note_text();
        self.runner.unblock().await?;
        let task = self.assignment.task.id;
        let show = async move |tx: Tx| pipeline::set_activity(&tx, task, Some(&title)).await;
        Ok(self.runner.transcript.save_with(self.runner.lease, show).await?)
    }

    pub(super) async fn finish_tool(
        &mut self,
        tool: &str,
        title: &str,
        report: Report,
        wrote: bool,
    ) -> Result<(), Halt> {
        self.stay.busy_with.remove(tool);
        if self.stay.granted.remove(tool).is_some() {
            self.stay.session.open_hosts(self.stay.granted.values());
        }
        // A call to one of Muster's tools is in the transcript already.
        if !acp::is_served(&self.runner.transcript.run().tools, title) {
            self.note(report);
        }
        self.save_step(wrote).await?;
        self.look_around().await
    }

    /// Has the run carry it out, as it would a model's. One that has waited for a person has its result by now.
    pub(super) async fn carry_out(&mut self, mut call: Call) -> Result<Option<End>, Halt> {
        let mut ends_run = false;
        if call.id.is_none() {
            // A tester's verdict is about the files as they are now.
            self.save_step(true).await?;
            if self.interrupted.is_some() {
                return Ok(None);
            }
            self.note_text();
            let id = format!("call_{}", self.runner.transcript.next_position());
            let made = ToolCall { id: id.clone(), name: call.name.clone(), arguments: mem::take(&mut call.arguments) };
            self.runner.transcript.note(turn(String::new(), vec![made], Stop::ToolUse));
            call.id = Some(id);
            ends_run = match self.runner.finish_calls().await {
                Ok(ending) => ending.is_some(),
                Err(halt) => {
                    self.stay.session.put_back(Event::Call(call));
                    return Err(halt);
                }
            };
            self.runner.transcript.save(self.runner.lease).await?;
        }
        let result = self.runner.transcript.steps().iter().rev().find_map(|step| match step {
            Step::Result(result) if Some(&result.call_id) == call.id.as_ref() => Some(result),
            _ => None,
        });
        if let Some(result) = result {
            let report = Report::success(&result.label, &result.output);
            drop(call.reply.send(if result.failed { report.failed() } else { report }));
        }
        if ends_run { Ok(Some(End::Concluded)) } else { self.look_around().await.map(|()| None) }
    }

    /// Stores what is noted in one write with the files. The program goes on meanwhile, so changes that cannot be kept
    /// are undone only once it has stopped, and a snapshot that trips over a moving file is left to the next.
    async fn save_step(&mut self, may_have_written: bool) -> Result<(), Halt> {
        self.runner.unblock().await?;
        let mut changes = None;
        if let Some(checkout) = self.stay.checkout.clone().filter(|_| may_have_written && self.assignment.writes()) {
            match self.runner.snapshot_if_allowed(&checkout).await {
                Ok(Ok(pack)) => changes = pack,
                Ok(Err(_)) => self.interrupt(Cause::Message),
                Err(halt) => tracing::debug!(cause = halt.into_reason(), "a snapshot is put off"),
            }
        }
        self.runner.save_files(self.assignment, changes, self.stay.busy_with.is_empty()).await
    }

    fn note(&mut self, report: Report) {
        self.note_text();
        let max_bytes = report.max_bytes;
        self.runner.transcript.note_result(report.result(""), max_bytes);
    }

    fn take_text(&mut self) -> String {
        show_writing("", self.live);
        mem::take(&mut self.saying).trim().to_owned()
    }
}

impl Runner<'_> {
    /// For when the program stands still. Returns what it has to be told, if its changes had to be undone.
    pub(super) async fn keep_files(&mut self, assignment: Assignment<'_>) -> Result<Option<String>, Halt> {
        let (mut changes, mut undone) = (None, None);
        if let Some(site) = assignment.site.filter(|_| assignment.writes()) {
            let checkout = site.checkout().await?;
            match self.snapshot_if_allowed(checkout).await? {
                Ok(pack) => changes = pack,
                Err(fault) => {
                    checkout.revert().await?;
                    undone = Some(format!("your latest changes have been undone. {fault}"));
                }
            }
        }
        self.save_files(assignment, changes, true).await.map(|()| undone)
    }

    async fn save_files(
        &mut self,
        of: Assignment<'_>,
        changes: Option<pipeline::Pack>,
        is_idle: bool,
    ) -> Result<(), Halt> {
        let task = of.task.id;
        let record = async move |tx: Tx| {
            if let Some(changes) = changes {
                pipeline::save_work(&tx, task, changes).await?;
            }
            if is_idle { pipeline::set_activity(&tx, task, None).await } else { Ok(()) }
        };
        Ok(self.transcript.save_with(self.lease, record).await?)
    }
}

/// The provider says only whose format `raw` is in, and there is none.
pub(super) fn turn(text: String, calls: Vec<ToolCall>, stop: Stop) -> Step {
    Step::Turn(Turn { text, calls, stop, usage: None, provider: Provider::OpenAi, raw: Value::Null })
}
