//! Following a program until its turn is over, and interrupting it when something calls for that.

use std::time::Duration;

use muster_domain::events::News;
use muster_domain::programs;
use muster_domain::runs::Stop;
use muster_domain::tasks::{self, Stage};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::record::TRESPASSES;
use super::{Assignment, cap_reached};
use crate::acp::{Event, Fault, Stay};
use crate::halt::Halt;
use crate::runner::Runner;
use crate::tools::Report;

/// How long a program that is interrupted has to end its turn.
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_STEPS: i32 = 10_000;

pub(super) struct Follower<'f, 'a> {
    pub(super) runner: &'f mut Runner<'a>,
    pub(super) stay: &'f mut Stay,
    pub(super) assignment: Assignment<'a>,
    pub(super) live: &'f watch::Sender<String>,
    /// Since its last step.
    pub(super) saying: String,
    /// Stands in for its closing words, if it ends on a tool.
    pub(super) last_said: String,
    /// It has been asked to end its turn, and this is why.
    pub(super) interrupted: Option<Cause>,
    deadline: Instant,
    first_step: i32,
}

pub(super) enum Cause {
    /// There is something to tell it.
    Message,
    /// Its settings have changed.
    Outdated,
    Halt(Halt),
}

/// Why a process is done with, if no halt is.
pub(super) enum End {
    /// With its closing words.
    Turn(Stop, String),
    /// It called a tool that ends its run.
    Concluded,
    /// Another has to take its place, through no fault of the program's.
    Restart,
    Fault(Fault),
}

impl<'f, 'a> Follower<'f, 'a> {
    pub(super) fn new(
        runner: &'f mut Runner<'a>,
        stay: &'f mut Stay,
        assignment: Assignment<'a>,
        live: &'f watch::Sender<String>,
    ) -> Self {
        let (deadline, first_step) =
            (Instant::now() + stay.session.program.time_limit(), runner.transcript.next_position());
        let (saying, last_said) = Default::default();
        Self { runner, stay, assignment, live, saying, last_said, interrupted: None, deadline, first_step }
    }

    pub(super) async fn follow(mut self, mut news: News) -> Result<End, Halt> {
        let end = self.until_end(&mut news).await;
        self.note_text();
        end
    }

    /// A graver cause takes the place of a message.
    pub(super) fn interrupt(&mut self, cause: Cause) {
        if self.interrupted.is_none() {
            self.stay.session.cancel();
            self.deadline = Instant::now() + PATIENCE;
        }
        if matches!(self.interrupted, None | Some(Cause::Message)) {
            self.interrupted = Some(cause);
        }
    }

    /// Looks for what may have changed around the run. A message waits for the tools that are under way.
    pub(super) async fn look_around(&mut self) -> Result<(), Halt> {
        let (db, task) = (self.runner.lease.db(), self.assignment.task);
        self.stay.session.tab.set_meter(self.runner.meter().await?);
        let (program, own) =
            (programs::of_agent(db, self.runner.transcript.run().agent_id).await?, &self.stay.session.program);
        if program.is_none_or(|program| (program.id, program.revision()) != (own.id, own.revision())) {
            self.interrupt(Cause::Outdated);
        } else if let Some(halt) = cap_reached(&self.stay.session.tab).await? {
            self.interrupt(Cause::Halt(halt));
        } else if matches!(task.stage, Stage::Plan | Stage::Code)
            && self.stay.busy_with.is_empty()
            && tasks::get(db, task.id).await?.feedback.is_some()
        {
            self.interrupt(Cause::Message);
        }
        Ok(())
    }

    async fn until_end(&mut self, news: &mut News) -> Result<End, Halt> {
        let lease = self.runner.lease;
        loop {
            let end = tokio::select! {
                event = self.stay.session.next() => self.take(event).await?,
                () = news.next() => self.look_around().await.map(|()| None)?,
                () = lease.draining(), if self.interrupted.is_none() => {
                    self.interrupt(Cause::Halt(Halt::Draining));
                    None
                }
                () = sleep_until(self.deadline) => self.run_out_of_time()?,
            };
            if let Some(end) = end {
                return Ok(end);
            }
            if self.runner.transcript.next_position() - self.first_step > MAX_STEPS {
                return Err(self.runner.stuck(&format!("took {MAX_STEPS} steps without finishing")));
            }
        }
    }

    async fn take(&mut self, event: Event) -> Result<Option<End>, Halt> {
        match event {
            Event::Text(text) => self.hear(&text).await?,
            Event::Working { tool, title } => self.begin_tool(tool, title).await?,
            Event::Finished { tool, title, report, may_have_written } => {
                self.finish_tool(&tool, &title, report, may_have_written).await?;
            }
            Event::Plan(plan) => self.record(plan).await?,
            Event::Cost(total) => {
                if self.stay.session.tab.charge(total).await? && self.interrupted.is_none() {
                    self.deadline = Instant::now() + self.stay.session.program.time_limit();
                    self.look_around().await?;
                }
            }
            Event::Permission(asked) => self.decide(asked).await?,
            Event::Call(call) => return self.carry_out(call).await,
            Event::Garbled(line) => {
                let label =
                    format!("{} sent a line that is not ACP, which was skipped", self.stay.session.program.name);
                self.record(Report::failure(label, line)).await?;
            }
            Event::Ended(ended) => return self.end_turn(ended).await,
        }
        Ok(None)
    }

    async fn end_turn(&mut self, ended: Result<Option<Stop>, Fault>) -> Result<Option<End>, Halt> {
        Ok(Some(match (ended, self.interrupted.take()) {
            (Ok(_), Some(Cause::Message)) => return self.pass_on_message().await.map(|()| None),
            (Ok(Some(stop)), None) => End::Turn(stop, self.closing_words()),
            // Some programs report their cost only as they finish, and that turn has been paid for.
            (Ok(Some(Stop::Finished)), Some(Cause::Halt(Halt::Until(..)))) => {
                End::Turn(Stop::Finished, self.closing_words())
            }
            (_, Some(Cause::Halt(halt))) => return Err(halt),
            (_, Some(_)) => End::Restart,
            (Ok(None), None) => End::Fault(Fault::Broken("broke off its turn".into())),
            (Err(fault), None) => End::Fault(fault),
        }))
    }

    async fn pass_on_message(&mut self) -> Result<(), Halt> {
        self.note_text();
        self.stay.busy_with.clear();
        self.stay.granted.clear();
        self.stay.session.open_hosts([].into_iter());
        if let Some(undone) = self.runner.keep_files(self.assignment).await? {
            self.runner.remind(&undone, TRESPASSES)?;
        }
        self.deadline = Instant::now() + self.stay.session.program.time_limit();
        self.runner.prompt_again(self.stay).await
    }

    fn run_out_of_time(&mut self) -> Result<Option<End>, Halt> {
        match self.interrupted.take() {
            Some(Cause::Halt(halt)) => Err(halt),
            Some(Cause::Message | Cause::Outdated) => Ok(Some(End::Restart)),
            None => {
                let program = &self.stay.session.program;
                let limit = match program.time_limit_seconds {
                    seconds @ ..120 => format!("{seconds} s"),
                    seconds => format!("{} minutes", seconds / 60),
                };
                Err(Halt::Person(format!(
                    "{} was stopped at its time limit: in {limit} it neither finished nor reported a cost. Its work \
                     is kept, and a retry gives it as long again.",
                    program.name
                )))
            }
        }
    }
}
