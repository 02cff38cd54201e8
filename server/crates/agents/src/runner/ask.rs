//! One attempt at the model's next turn: choose a model, fit the context to it, reserve the cost, call, and settle.

use std::sync::Arc;

use muster_domain::chats::files::{self, Picture};
use muster_domain::jobs::{Change, Setback};
use muster_domain::models::{Candidate, NONE_SET};
use muster_domain::money::{Bill, Call, Grant, Meter, Payer, Quote};
use muster_domain::runs::{Step, Stop, Turn, Usage, tokens_in};
use muster_domain::tasks::Task;
use muster_domain::{chats, pipeline};

use super::live_text::LiveText;
use super::{Runner, Setting};
use crate::halt::{ASK_AGAIN, Halt};
use crate::models::{Cost, ErrorKind, ModelError, Request};

/// The most that a model may write in one turn, thinking included. More is refused by some servers.
const MAX_OUTPUT_TOKENS: i64 = 16_384;
/// For a model whose window nobody has named. Its server corrects this if it is too much.
const USUAL_WINDOW: i64 = 200_000;
/// A conversation never ends, and each message pays for all that is kept of it.
const CHAT_WINDOW: i64 = 64_000;
/// How much of the room beside the instructions compaction leaves filled, in percent. The rest is for going on without
/// losing the prompt cache.
const COMPACTED_SHARE: i64 = 65;

/// What a run may call and spend.
pub(super) struct Terms {
    wakes: i32,
    route: Arc<[Candidate]>,
    meter: Meter,
}

impl Runner<'_> {
    /// May also return without a turn, for the loop to come back: with another model, a shorter context or new terms.
    pub(super) async fn ask_model(&mut self) -> Result<(), Halt> {
        if self.lease.is_draining() {
            return Err(Halt::Draining);
        }
        let Some(Terms { wakes, route, meter }) = &self.terms else { return self.read_terms().await };
        let (wakes, route, meter) = (*wakes, route.clone(), meter.clone());
        self.check_for_circles()?;
        let place = self.choose(&route)?;
        let model = &route[place];
        let Some(quote) = self.quote(place, model).await? else { return Ok(()) };
        let shown: Vec<_> = self.pictures().filter(|_| !self.blind.contains(&place)).collect();
        let pictures = if shown.is_empty() { Vec::new() } else { files::pictures(self.lease.db(), shown).await? };
        let call = match self.transcript.save_and_reserve(self.lease, wakes, &meter, quote).await? {
            Some(Grant::Reserved(call)) => call,
            Some(Grant::Obstructed) => return Err(Halt::Room),
            Some(Grant::Capped { reason, resets_in }) => return Err(Halt::Until(Change::Caps, resets_in, reason)),
            None => {
                self.terms = None;
                return Ok(());
            }
        };
        if matches!(self.setting, Setting::Task { task, .. } if task.over_budget) {
            self.unblock().await?;
        }
        match self.call(model, &call, &pictures).await {
            Ok(turn) => self.take_turn(&meter, model, call, turn).await,
            Err(error) => {
                let asked = call.input_tokens + call.output_tokens;
                let bill = match error.cost {
                    Cost::Nothing => Bill::refused(call),
                    Cost::Input => {
                        let input = call.input_tokens.try_into().unwrap_or(u32::MAX);
                        Bill::used(call, &model.tariff, Usage { input, ..Usage::default() }, false)
                    }
                    Cost::Unknown => Bill::cut_off(call),
                };
                self.transcript.note_bill(&meter, bill);
                if !pictures.is_empty() && error.may_be_about_pictures() {
                    self.blind.insert(place);
                } else {
                    self.learn(place, model, asked, error);
                }
                Ok(())
            }
        }
    }

    async fn read_terms(&mut self) -> Result<(), Halt> {
        let (wakes, run) = (self.lease.wakes(), self.transcript.run());
        let (route, meter) =
            tokio::try_join!(self.crew.models.route(run.agent_id), Meter::read(self.lease, run.id, self.payer()))?;
        self.terms = Some(Terms { wakes, route: route.into(), meter });
        self.failures.clear();
        self.blind.clear();
        self.take_feedback().await.map(drop)
    }

    pub(super) fn payer(&self) -> Payer {
        let run = self.transcript.run();
        let (workspace, sponsor) = (self.setting.workspace(), self.transcript.actor().sponsor());
        Payer { task: run.task_id, workspace, person: run.person_id, agent: run.agent_id, sponsor }
    }

    /// The first model that has not just failed. Once all have, the halt is that of the most hopeful failure.
    fn choose(&mut self, route: &[Candidate]) -> Result<usize, Halt> {
        let untried = (0..route.len()).filter(|place| self.failures.iter().all(|(failed, _)| failed != place));
        if let Some(place) = untried.min_by_key(|&place| self.crew.model_notes.is_resting(&route[place].endpoint)) {
            return Ok(place);
        }
        // If a task's very first request is rejected, the settings are at fault. Later, it is what the run has read.
        let has_worked =
            self.setting.is_talk() || self.transcript.steps().iter().any(|step| matches!(step, Step::Turn(_)));
        let hope = |(place, error): &(usize, ModelError)| (!matches!(error.kind, ErrorKind::Transient { .. }), *place);
        Err(match self.failures.drain(..).min_by_key(hope) {
            None => Halt::Until(Change::Settings, None, NONE_SET.into()),
            Some((_, ModelError { kind, message, .. })) => match kind {
                ErrorKind::Transient { retry_after } => Halt::Setback(Setback { cause: message, retry_after }),
                ErrorKind::NeedsPerson => Halt::Until(Change::Settings, Some(ASK_AGAIN), message),
                ErrorKind::Rejected if !has_worked => Halt::Until(Change::Settings, Some(ASK_AGAIN), message),
                ErrorKind::Rejected | ErrorKind::ContextFull => Halt::Stuck(message),
            },
        })
    }

    /// Compacts the context if it has to. `None` if it cannot be made to fit, which counts as the model's failure.
    async fn quote(&mut self, place: usize, model: &Candidate) -> Result<Option<Quote>, Halt> {
        let window = self.window(place, model);
        let max_output_tokens = MAX_OUTPUT_TOKENS.min(window / 4);
        let room = window - max_output_tokens;
        if self.transcript.estimated_tokens() > room {
            let (frozen, goal) = (self.transcript.frozen_tokens(), Box::pin(self.goal()).await?);
            self.transcript.compact(frozen + (room - frozen) * COMPACTED_SHARE / 100, goal.as_deref());
        }
        let (input_tokens, name) = (self.transcript.estimated_tokens(), model.endpoint.name.clone());
        if input_tokens > room {
            let message =
                format!("The agent's instructions alone do not fit in the context of {name}. Choose a larger model.");
            self.failures.push((place, ModelError { kind: ErrorKind::ContextFull, message, cost: Cost::Nothing }));
            return Ok(None);
        }
        Ok(Some(Quote { model: name, tariff: model.tariff.clone(), input_tokens, max_output_tokens }))
    }

    fn window(&self, place: usize, model: &Candidate) -> i64 {
        let found = [self.guessed_windows.get(&place).copied(), self.crew.model_notes.window(&model.endpoint)];
        let of_chat = self.setting.is_talk().then_some(CHAT_WINDOW);
        found.into_iter().chain([of_chat]).flatten().fold(model.context_window.unwrap_or(USUAL_WINDOW), i64::min)
    }

    async fn call(&self, model: &Candidate, reserved: &Call, pictures: &[Picture]) -> Result<Turn, ModelError> {
        let (run, max_tokens) = (self.transcript.run(), reserved.output_tokens.try_into().unwrap_or(u32::MAX));
        let live = run.task_id.map(|task| LiveText::new(self.lease.store(), task, self.transcript.actor().name()));
        let writing = live.as_ref().map(LiveText::text);
        let request = Request {
            system: &run.system,
            tools: &run.tools,
            steps: self.transcript.steps(),
            pictures,
            max_tokens,
            writing,
        };
        // The checkout is laid out while the model thinks. If that fails, the first tool to need it says so.
        let prepare = async {
            if let Setting::Task { site: Some(site), .. } = self.setting {
                drop(site.checkout().await);
            }
        };
        let answer = Box::pin(async { tokio::join!(self.crew.model.answer(&model.endpoint, request), prepare).0 });
        match &live {
            Some(live) => live.during(answer).await,
            None => answer.await,
        }
    }

    async fn take_turn(&mut self, meter: &Meter, model: &Candidate, call: Call, turn: Turn) -> Result<(), Halt> {
        // A server that counts nothing must not make a budget endless.
        let counted = turn.usage.filter(|usage| usage.total() > 0);
        let [input, output] = [call.input_tokens, tokens_in(turn.size()).min(call.output_tokens)]
            .map(|tokens| tokens.try_into().unwrap_or(u32::MAX));
        let usage = counted.unwrap_or(Usage { input, output, ..Usage::default() });
        self.transcript.note_bill(meter, Bill::used(call, &model.tariff, usage, counted.is_some()));
        let reply = reply_in(&turn).filter(|_| matches!(self.setting, Setting::Chat(_)));
        self.transcript.note(Step::Turn(turn));
        self.failures.clear();
        self.lease.advanced();
        if let (Setting::Chat(conversation), Some(text)) = (self.setting, reply) {
            let conversation = conversation.clone();
            self.transcript
                .save_with(self.lease, async move |tx| chats::say(&tx, &conversation, text.into()).await)
                .await?;
        }
        self.unblock().await
    }

    pub(super) async fn unblock(&mut self) -> Result<(), Halt> {
        if let Setting::Task { task: &Task { id, .. }, .. } = self.setting
            && std::mem::take(&mut self.blocked)
        {
            self.transcript.save_with(self.lease, async move |tx| pipeline::take_up(&tx, id).await).await?;
        }
        Ok(())
    }

    /// `asked` is the size of the request with its room for output.
    fn learn(&mut self, place: usize, model: &Candidate, asked: i64, error: ModelError) {
        match (error.kind, error.named_window()) {
            (ErrorKind::ContextFull, Some(named)) if named < asked => {
                self.crew.model_notes.set_window(&model.endpoint, named)
            }
            // The server named no window, or one that the request should have fitted: this text takes more tokens.
            (ErrorKind::ContextFull, _) => drop(self.guessed_windows.insert(place, asked * 3 / 4)),
            (kind, _) => {
                let asked = if let ErrorKind::Transient { retry_after } = kind { retry_after } else { None };
                self.crew.model_notes.rest(&model.endpoint, asked);
                self.failures.push((place, error));
            }
        }
    }
}

/// What a person hears of a turn. Remarks between tool calls are left out.
fn reply_in(turn: &Turn) -> Option<String> {
    let text = turn.text.trim();
    Some(match turn.stop {
        Stop::ToolUse | Stop::Paused => return None,
        Stop::Refused => format!("The model declined to answer that. {text}"),
        Stop::CutOff => format!("{text}\n\n(The answer was cut off at the model's output limit.)"),
        Stop::Finished if text.is_empty() => "The model gave no answer. Please ask again.".into(),
        Stop::Finished => text.into(),
    })
}
