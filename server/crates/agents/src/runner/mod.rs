//! The run loop: ask the model, carry out its calls, and record each step before the next begins.

mod calls;

use muster_domain::chats::{self, Conversation};
use muster_domain::jobs::Lease;
use muster_domain::runs::{Next, Step, Stop, Transcript, Turn};
use muster_domain::{TaskId, Tx, tasks};

use crate::Crew;
use crate::halt::Halt;
use crate::models::Request;
use crate::site::Site;

/// The most that a model may write in one turn, thinking included. More is refused by some servers.
const MAX_OUTPUT_TOKENS: u32 = 16_384;
/// With less of a budget left than this, a turn would only be cut off.
const MIN_OUTPUT_TOKENS: u32 = 256;
/// Turns between one prompt and the next, after which an agent is taken to be going in circles.
const MAX_TASK_TURNS: usize = 500;
const MAX_CHAT_TURNS: usize = 25;
/// Starts a prompt with which Muster reminds an agent of its job. It does not count as a new request.
const REMINDER: &str = "Reminder from Muster: ";
const MAX_REMINDERS: usize = 3;

pub(crate) struct Runner<'a> {
    pub(crate) crew: &'a Crew,
    pub(crate) lease: &'a Lease,
    pub(crate) setting: Setting<'a>,
    pub(crate) transcript: Transcript,
}

#[derive(Clone, Copy)]
pub(crate) enum Setting<'a> {
    Task {
        id: TaskId,
        budget_tokens: Option<i64>,
        site: Option<&'a Site>,
    },
    /// The model's closing words go to the person, in the write that records them.
    Chat(&'a Conversation),
}

pub(crate) enum Ending {
    /// The model ended its turn with these words.
    Said(String),
    /// It called a tool that ends its run.
    Concluded,
}

impl Runner<'_> {
    /// Goes on from the last recorded step, until there is nothing more to do without a new prompt.
    pub(crate) async fn run(&mut self) -> Result<Ending, Halt> {
        loop {
            if let Some(ending) = self.finish_calls().await? {
                return Ok(ending);
            }
            let Next::Rest(turn) = self.transcript.next() else {
                self.ask_model().await?;
                continue;
            };
            match (turn.stop, self.setting) {
                (Stop::CutOff, Setting::Task { .. }) => {
                    let reminder =
                        "your turn hit the output limit, and none of its tool calls ran. Go on in smaller steps.";
                    self.remind(reminder, "keeps running into the model's output limit").await?;
                }
                (Stop::Refused, Setting::Task { .. }) => {
                    return Err(Halt::Person(
                        format!("The model declined to do this. {}", turn.text).trim_end().into(),
                    ));
                }
                _ => return Ok(Ending::Said(turn.text.trim().to_owned())),
            }
        }
    }

    /// Adds a prompt, in the write that takes it from where it waited. No call may be open.
    pub(crate) async fn prompt<F>(&mut self, take: impl FnOnce(Tx) -> F + Send + 'static) -> Result<(), Halt>
    where
        F: Future<Output = muster_domain::Result<Option<String>>> + Send + 'static,
    {
        let prompt = async |tx| Ok(Step::Prompt { text: take(tx).await?.unwrap_or_default() });
        Ok(self.transcript.append_with(self.lease, prompt).await?)
    }

    /// After a few reminders, the run halts with the `fault`, which goes on from the agent's name.
    pub(crate) async fn remind(&mut self, reminder: &str, fault: &str) -> Result<(), Halt> {
        if self.since_request().filter(|step| matches!(step, Step::Prompt { .. })).count() >= MAX_REMINDERS {
            return Err(Halt::Person(format!("{} {fault}.", self.transcript.actor().name())));
        }
        Ok(self.transcript.append(self.lease, Step::Prompt { text: format!("{REMINDER}{reminder}") }).await?)
    }

    async fn ask_model(&mut self) -> Result<(), Halt> {
        self.check_turns()?;
        let endpoint = self.crew.models.current().await.map_err(|error| match Halt::from(error) {
            Halt::Person(reason) => Halt::Model(reason),
            other => other,
        })?;
        let (run, steps) = (self.transcript.run(), self.transcript.steps());
        let request = Request { system: &run.system, tools: &run.tools, steps, max_tokens: self.output_limit().await? };
        // The checkout is laid out while the model thinks. If that fails, the first tool to need it says so.
        let prepare = async {
            if let Setting::Task { site: Some(site), .. } = self.setting {
                drop(site.checkout().await);
            }
        };
        let (turn, ()) = tokio::join!(self.crew.model.answer(&endpoint, request), prepare);
        let turn = turn?;
        let reply = match self.setting {
            Setting::Chat(conversation) => reply_in(&turn).map(|text| (conversation.clone(), text)),
            Setting::Task { .. } => None,
        };
        let record = async move |tx: Tx| {
            if let Some((conversation, text)) = reply {
                chats::say(&tx, &conversation, text.into()).await?;
            }
            Ok(Step::Turn(turn))
        };
        self.transcript.append_with(self.lease, record).await?;
        self.lease.advanced();
        Ok(())
    }

    fn check_turns(&self) -> Result<(), Halt> {
        let limit = if matches!(self.setting, Setting::Chat(_)) { MAX_CHAT_TURNS } else { MAX_TASK_TURNS };
        if self.since_request().filter(|step| matches!(step, Step::Turn(_))).count() < limit {
            return Ok(());
        }
        Err(Halt::Person(format!("{} took {limit} turns without finishing.", self.transcript.actor().name())))
    }

    /// Lowered so that the call fits in what is left of the task's budget.
    async fn output_limit(&self) -> Result<u32, Halt> {
        let Setting::Task { id, budget_tokens: Some(budget), .. } = self.setting else { return Ok(MAX_OUTPUT_TOKENS) };
        let spent = tasks::get(self.lease.db(), id).await?.tokens;
        let room = (budget - spent - self.transcript.estimated_tokens()).min(MAX_OUTPUT_TOKENS.into());
        u32::try_from(room).ok().filter(|&room| room >= MIN_OUTPUT_TOKENS).ok_or_else(|| {
            Halt::Person(format!(
                "It has used {spent} of its budget of {budget} tokens, and the next call would not fit."
            ))
        })
    }

    /// The steps since the agent was last asked for something, newest first.
    fn since_request(&self) -> impl Iterator<Item = &Step> {
        let is_request = |step: &Step| matches!(step, Step::Prompt { text } if !text.starts_with(REMINDER));
        self.transcript.steps().iter().rev().take_while(move |step| !is_request(step))
    }
}

/// What the person hears of a turn. Remarks between tool calls are left out.
fn reply_in(turn: &Turn) -> Option<String> {
    let text = turn.text.trim();
    Some(match turn.stop {
        Stop::ToolUse | Stop::Paused => return None,
        Stop::Refused => format!("The model declined to answer that. {text}"),
        Stop::CutOff => format!("{text}\n\n(The answer was cut off at the model's output limit.)"),
        Stop::Finished if text.is_empty() => "The model gave no answer. /status shows what is under way.".into(),
        Stop::Finished => text.into(),
    })
}
