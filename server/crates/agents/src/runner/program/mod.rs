//! A program takes the place of the model, and of the tools on the checkout. All else about the run stays the same.
//!
//! What it does by itself is recorded as results that answer no call. A process lasts for one turn and the messages
//! that interrupt it, and the next one is told what the transcript holds.

mod briefing;
mod follow;
mod permissions;
mod record;

use std::collections::{HashMap, HashSet};

use follow::{End, Follower};
use muster_domain::chats::files;
use muster_domain::events::News;
use muster_domain::jobs::{Change, Setback};
use muster_domain::money::{Grant, Meter, Tab};
use muster_domain::programs::{self, Program};
use muster_domain::runs::{Prompt, Step, Stop};
use muster_domain::tasks::{Stage, Task};
use muster_workbench::{Access, Command};

use super::live_text::LiveText;
use super::{Ending, Runner, Setting};
use crate::acp::{Fault, Session, Stay, Visit, Workplace};
use crate::halt::Halt;
use crate::site::{Gear, Site};

/// The tools of which a run needs one to change its checkout.
const EDITING: [&str; 2] = ["write_file", "edit_file"];
const EXECUTING: [&str; 1] = ["execute_command"];

/// A run that a program does.
#[derive(Clone, Copy)]
struct Assignment<'a> {
    task: &'a Task,
    site: Option<&'a Site<'a>>,
    may_edit: bool,
    may_execute: bool,
}

impl<'a> Runner<'a> {
    /// One attempt at the agent's next turn, by whatever it runs on. Gives an ending if a call has ended the run.
    pub(super) async fn ask(&mut self) -> Result<Option<Ending>, Halt> {
        if let (Setting::Task { task, site }, None) = (self.setting, &self.terms)
            && let Some(program) = programs::of_agent(self.lease.db(), self.transcript.run().agent_id).await?
        {
            let offered = &self.transcript.run().tools;
            let may = |tools: &[&str]| task.stage != Stage::Plan && offered.iter().any(|it| tools.contains(&&*it.name));
            let assignment = Assignment { task, site, may_edit: may(&EDITING), may_execute: may(&EXECUTING) };
            return Box::pin(self.ask_program(program, assignment)).await;
        }
        self.ask_model().await.map(|()| None)
    }

    async fn ask_program(&mut self, program: Program, assignment: Assignment<'a>) -> Result<Option<Ending>, Halt> {
        if self.lease.is_draining() {
            return Err(Halt::Draining);
        }
        let (store, task, agent) = (self.lease.store(), assignment.task.id, self.transcript.actor().name().to_owned());
        let news = News::about(store, task);
        let mut visit = match self.resume(assignment).await {
            Some(visit) => visit,
            None => self.start(program, assignment).await?,
        };
        let live = LiveText::new(store, task, &agent);
        let end = live.during(Follower::new(self, &mut visit, assignment, live.text()).follow(news)).await;
        let name = visit.session.program.name.clone();
        let account = match &end {
            Ok(End::Fault(fault)) => visit.session.account_of(fault).await,
            _ => String::new(),
        };
        if let Err(halt @ Halt::Permit(_)) = end {
            self.transcript.save(self.lease).await?;
            visit.wait(store.clone());
            return Err(halt);
        }
        visit.end().await;
        if matches!(end, Ok(End::Concluded)) {
            return Ok(Some(Ending::Concluded));
        }

        let undone = self.keep_files(assignment).await?;
        match (end?, undone) {
            (End::Turn(stop, text), None) => {
                self.lease.advanced();
                self.transcript.note(record::turn(text, Vec::new(), stop));
                self.unblock().await?;
            }
            (End::Turn(_, text), Some(undone)) => {
                self.transcript.note(record::turn(text, Vec::new(), Stop::Paused));
                self.remind(&undone, record::TRESPASSES)?;
            }
            (End::Fault(Fault::Gone | Fault::Broken(_)), _) => self.remind(
                &format!("your process was started again, because {name} {account}"),
                &format!("got no further, because {name} {}", account.trim_end_matches('.')),
            )?,
            (End::Fault(Fault::Failed(_)), _) => return Err(Halt::Setback(Setback::new(format!("{name} {account}")))),
            (End::Fault(fault), _) => return Err(fault.into_halt(format!("{name} {account}"))),
            (End::Concluded | End::Restart, _) => {}
        }
        Ok(None)
    }

    /// The process that has waited for a person, if it is this run's.
    async fn resume(&self, assignment: Assignment<'a>) -> Option<Visit<'a>> {
        let visit = self.crew.stays.resume(assignment.task.id).await?;
        if visit.run != self.transcript.run().id {
            visit.end().await;
            return None;
        }
        if let Some((site, checkout)) = assignment.site.zip(visit.checkout.clone()) {
            site.adopt(checkout);
        }
        Some(visit)
    }

    async fn start(&mut self, program: Program, assignment: Assignment<'a>) -> Result<Visit<'a>, Halt> {
        let Assignment { task, site, .. } = assignment;
        self.take_feedback().await?;
        self.transcript.save(self.lease).await?;
        let tab = Tab::new(self.lease.store().clone(), self.meter().await?, program.name.clone());
        if let Some(halt) = cap_reached(&tab).await? {
            return Err(halt);
        }
        if task.over_budget {
            self.unblock().await?;
        }
        let (command, warning) = match site {
            Some(site) if assignment.writes() => {
                (Gear::of(self.crew, task.workspace_id).await?.command(""), site.equip().await?)
            }
            Some(_) => (Command { access: Access::ReadOnly, ..Command::new("") }, None),
            None => (Command::new(""), None),
        };
        let checkout = match site {
            Some(site) => Some(site.checkout().await?.clone()),
            None => None,
        };
        let (run, steps) = (self.transcript.run(), self.transcript.steps());
        let pictures = files::pictures(self.lease.db(), self.pictures().collect()).await?;
        let workplace = Workplace { checkout: checkout.as_deref(), command, tools: &run.tools };
        let mut session = Session::start(self.crew, program, tab, workplace).await?;
        session.prompt(briefing::first(&run.system, steps, assignment, warning), &pictures);
        let (busy_with, granted) = (HashSet::new(), HashMap::new());
        Ok(self
            .crew
            .stays
            .begin(task.id, Stay { session, run: run.id, checkout, told: steps.len(), busy_with, granted }))
    }

    /// Begins the next turn of a process that was interrupted, with the prompts that it has yet to hear.
    async fn prompt_again(&mut self, stay: &mut Stay) -> Result<(), Halt> {
        self.take_feedback().await?;
        self.transcript.save(self.lease).await?;
        let untold: Vec<_> = self.transcript.steps().iter().skip(stay.told).filter_map(Step::as_prompt).collect();
        let pictures = untold.iter().copied().flat_map(Prompt::pictures).collect();
        stay.session.prompt(briefing::next(&untold), &files::pictures(self.lease.db(), pictures).await?);
        stay.told = self.transcript.steps().len();
        Ok(())
    }

    async fn meter(&self) -> Result<Meter, Halt> {
        Ok(Meter::read(self.lease, self.transcript.run().id, self.payer()).await?)
    }
}

impl Assignment<'_> {
    fn writes(self) -> bool {
        self.may_edit || self.may_execute
    }
}

async fn cap_reached(tab: &Tab) -> Result<Option<Halt>, Halt> {
    Ok(match tab.stopped_by().await? {
        Some(Grant::Capped { reason, resets_in }) => Some(Halt::Until(Change::Caps, resets_in, reason)),
        _ => None,
    })
}
