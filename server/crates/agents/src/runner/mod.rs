//! The run loop: ask the model, carry out its calls, and record each step before anything comes of it.

mod ask;
mod calls;
mod circles;
mod goal;
mod live_text;
mod model_notes;
mod outside;
mod program;

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use ask::Terms;
pub(crate) use model_notes::ModelNotes;
use muster_domain::chats::{Conversation, files};
use muster_domain::jobs::Lease;
use muster_domain::runs::{Next, Prompt, REMINDER, Step, Stop, Transcript};
use muster_domain::tasks::{self, Stage, Task};
use muster_domain::{ChatFileId, Tx, WorkspaceId, pipeline};

use crate::Crew;
use crate::halt::Halt;
use crate::models::ModelError;
use crate::site::Site;

const MAX_REMINDERS: usize = 3;

pub(crate) struct Runner<'a> {
    crew: &'a Crew,
    lease: &'a Lease,
    setting: Setting<'a>,
    pub(crate) transcript: Transcript,
    /// Read again whenever the job is woken.
    terms: Option<Terms>,
    /// Those of the route that have failed since the last turn, by their place in it.
    failures: Vec<(usize, ModelError)>,
    /// Guessed for models that said "too long" without saying how long, by their place in the route.
    guessed_windows: HashMap<usize, i64>,
    /// Those that have refused a request with pictures, likewise.
    blind: HashSet<usize>,
    /// When it began to repeat its earlier rounds, while it keeps to that.
    repeating_since: Option<Instant>,
    /// The task shows as blocked until the run gets further.
    blocked: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Setting<'a> {
    Task {
        task: &'a Task,
        site: Option<&'a Site<'a>>,
    },
    /// The model's closing words go to the person, in the write that records them.
    Chat(&'a Conversation),
    Mail(WorkspaceId),
}

impl Setting<'_> {
    fn workspace(self) -> Option<WorkspaceId> {
        match self {
            Self::Task { task, .. } => Some(task.workspace_id),
            Self::Mail(workspace) => Some(workspace),
            Self::Chat(_) => None,
        }
    }

    /// It has no end, and each message pays for all that is kept of it.
    fn is_talk(self) -> bool {
        !matches!(self, Self::Task { .. })
    }
}

pub(crate) enum Ending {
    /// The model ended its turn with these words.
    Said(String),
    /// It called a tool that ends its run.
    Concluded,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(crew: &'a Crew, lease: &'a Lease, setting: Setting<'a>, transcript: Transcript) -> Self {
        let blocked = matches!(setting, Setting::Task { task, .. } if task.status == tasks::Status::Blocked);
        Self {
            crew,
            lease,
            setting,
            transcript,
            terms: None,
            failures: Vec::new(),
            guessed_windows: HashMap::new(),
            blind: HashSet::new(),
            repeating_since: None,
            blocked,
        }
    }

    /// Goes on from the last recorded step, until there is nothing more to do without a new prompt.
    pub(crate) async fn run(&mut self) -> Result<Ending, Halt> {
        let ending = self.take_steps().await;
        // Also after a halt: a turn that was paid for must not be lost.
        self.transcript.save(self.lease).await?;
        ending
    }

    /// Adds a prompt, in the write that takes it from where it waited. No call may be open.
    pub(crate) async fn prompt<F>(&mut self, take: impl FnOnce(Tx) -> F + Send + 'static) -> Result<(), Halt>
    where
        F: Future<Output = muster_domain::Result<Option<Prompt>>> + Send + 'static,
    {
        let prompt = async |tx| Ok(Step::Prompt(take(tx).await?.unwrap_or_default()));
        Ok(self.transcript.append_with(self.lease, prompt).await?)
    }

    /// After a few reminders, the run is stuck with the `fault`, which goes on from the agent's name.
    pub(crate) fn remind(&mut self, reminder: &str, fault: &str) -> Result<(), Halt> {
        if self.transcript.streak().reminders >= MAX_REMINDERS {
            return Err(self.stuck(fault));
        }
        self.transcript.note(Step::prompt(format!("{REMINDER}{reminder}")));
        Ok(())
    }

    async fn take_steps(&mut self) -> Result<Ending, Halt> {
        loop {
            if let Some(ending) = self.finish_calls().await? {
                return Ok(ending);
            }
            let Next::Rest(turn) = self.transcript.next() else {
                match self.ask().await? {
                    Some(ending) => return Ok(ending),
                    None => continue,
                }
            };
            let (stop, text) = (turn.stop, turn.text.trim().to_owned());
            match stop {
                _ if matches!(self.setting, Setting::Chat(_)) => return Ok(Ending::Said(text)),
                _ if self.take_feedback().await? => {}
                Stop::CutOff => self.remind(
                    "your turn hit the output limit, and none of its tool calls ran. Go on in smaller steps.",
                    "keeps running into the model's output limit",
                )?,
                Stop::Refused => {
                    return Err(Halt::Stuck(format!("The model declined to do this. {text}").trim_end().into()));
                }
                _ => return Ok(Ending::Said(text)),
            }
        }
    }

    /// Tells a task's agent what has come in for it. Returns whether anything had.
    async fn take_feedback(&mut self) -> Result<bool, Halt> {
        let Setting::Task { task: &Task { id, stage: Stage::Plan | Stage::Code, .. }, .. } = self.setting else {
            return Ok(false);
        };
        let waits = tasks::get(self.lease.db(), id).await?.feedback.is_some();
        if waits {
            let seen: Vec<_> = self.pictures().collect();
            let take = async move |tx: Tx| {
                let mut files = files::pictures_for(&tx, id).await?;
                files.retain(|file| !seen.contains(&file.id));
                Ok(pipeline::take_feedback(&tx, id).await?.map(|text| Prompt { text, files }))
            };
            self.prompt(take).await?;
        }
        Ok(waits)
    }

    /// Those in the context.
    fn pictures(&self) -> impl Iterator<Item = ChatFileId> {
        self.transcript.steps().iter().filter_map(Step::as_prompt).flat_map(Prompt::pictures)
    }

    fn stuck(&self, fault: &str) -> Halt {
        Halt::Stuck(format!("{} {fault}.", self.transcript.actor().name()))
    }
}
