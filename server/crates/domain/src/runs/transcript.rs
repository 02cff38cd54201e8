use std::mem;
use std::sync::Arc;

use chrono::Utc;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::stored_step::{ActiveModel, Column, Entity};
use super::{Compaction, Run, Step, Stop, Streak, ToolCall, ToolResult, Turn, excerpt, tokens_in};
use crate::events::Progress;
use crate::jobs::Lease;
use crate::money::{self, Bill, Grant, Meter, Quote};
use crate::store::Signal;
use crate::{Actor, Db, Json, Result, Tx};

/// An open run in memory: its context since the last compaction.
///
/// A step is first *noted*, and stored by the next save. Save before anything that has an effect or takes time. That
/// lets a model's turn, the reads that it asked for and the next reservation share one commit.
pub struct Transcript {
    run: Arc<Run>,
    actor: Actor,
    /// `None` until there has been one.
    compaction: Option<Compaction>,
    steps: Vec<Step>,
    next_position: i32,
    tokens: i64,
    streak: Streak,
    unsaved: Unsaved,
}

#[derive(Clone, Default)]
struct Unsaved {
    rows: Vec<ActiveModel>,
    context_from: Option<i32>,
    bill: Option<(Meter, Bill)>,
}

/// What a run has to do next. This follows from its steps alone, so a run goes on the same after a crash.
#[derive(Debug, PartialEq)]
pub enum Next<'a> {
    AskModel,
    Call(&'a ToolCall),
    /// It was started, and how it ended was never recorded.
    ReportInterrupted(&'a ToolCall),
    /// The model has had its say.
    Rest(&'a Turn),
}

impl Transcript {
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The run's agent, with the rights of the person that it serves.
    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// What the model sees.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The position that the next step will have.
    pub fn next_position(&self) -> i32 {
        self.next_position
    }

    pub fn streak(&self) -> Streak {
        self.streak
    }

    /// The size of the next request, estimated on the high side.
    pub fn estimated_tokens(&self) -> i64 {
        self.tokens
    }

    /// Of that, what the system prompt and the tools take.
    pub fn frozen_tokens(&self) -> i64 {
        tokens_in(frozen_bytes(&self.run))
    }

    pub fn next(&self) -> Next<'_> {
        let mut answered = 0;
        for step in self.steps.iter().rev() {
            match step {
                Step::Result(_) => answered += 1,
                Step::Intent { .. } => {}
                Step::Prompt(_) | Step::Compaction(_) => break,
                Step::Turn(turn) if turn.calls.is_empty() && turn.stop != Stop::Paused => return Next::Rest(turn),
                Step::Turn(turn) => {
                    let started = matches!(self.steps.last(), Some(Step::Intent { .. }));
                    let next = if started { Next::ReportInterrupted } else { Next::Call };
                    return turn.calls.get(answered).map_or(Next::AskModel, next);
                }
            }
        }
        Next::AskModel
    }

    /// Whether the run has been closed since it was loaded.
    pub async fn is_closed(&self, db: &Db) -> Result<bool> {
        Ok(super::Entity::find_by_id(self.run.id).one(db).await?.is_none_or(|run| run.closed))
    }

    pub fn note(&mut self, step: Step) {
        self.note_with_whole(step, None);
    }

    /// The model gets at most `max_bytes` of the output, and can read the rest.
    pub fn note_result(&mut self, mut result: ToolResult, max_bytes: usize) {
        result.position = self.next_position;
        let shown =
            (result.output.len() > max_bytes).then(|| excerpt(&result.output, max_bytes, Some(result.position)));
        let whole = shown.map(|shown| mem::replace(&mut result.output, shown));
        self.note_with_whole(Step::Result(result), whole);
    }

    /// Settled by the next save.
    pub fn note_bill(&mut self, meter: &Meter, bill: Bill) {
        self.unsaved.bill = Some((meter.clone(), bill));
    }

    /// Shortens the context to about this many tokens, if that leaves any room beside the instructions.
    /// A `goal` takes the place of the first prompt.
    pub fn compact(&mut self, tokens: i64, goal: Option<&str>) {
        let room = usize::try_from(tokens * super::BYTES_PER_TOKEN)
            .unwrap_or_default()
            .saturating_sub(frozen_bytes(&self.run));
        if room < Compaction::MIN_ROOM {
            return;
        }
        let mut compaction = match (&self.compaction, self.run.task_id) {
            (Some(earlier), _) => earlier.clone().with_goal(goal).then(&self.steps[1..], room),
            (None, Some(_)) => Compaction::before(goal.or(self.steps[0].request())).then(&self.steps[1..], room),
            (None, None) => Compaction::before(goal).then(&self.steps, room),
        };
        compaction.streak = self.streak;
        self.unsaved.context_from = Some(self.next_position);
        self.note(Step::Compaction(compaction));
    }

    pub async fn save(&mut self, lease: &Lease) -> Result<()> {
        if self.unsaved.rows.is_empty() && self.unsaved.bill.is_none() {
            return Ok(());
        }
        self.save_with(lease, async |_| Ok(())).await
    }

    /// Commits an operation together with what is noted.
    pub async fn save_with<T, F>(
        &mut self,
        lease: &Lease,
        operation: impl FnOnce(Tx) -> F + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let (run, unsaved) = (self.run.clone(), mem::take(&mut self.unsaved));
        let kept = unsaved.clone();
        let value = lease.write(async move |tx| {
            unsaved.store(&tx, &run, None).await?;
            operation(tx).await
        });
        // After any other failure the run is over, and what was noted must not be stored without its operation.
        value.await.inspect_err(|error| {
            if error.is_refusal() {
                self.unsaved = kept;
            }
        })
    }

    /// Commits an operation together with the step that reports it, so that it happens exactly once.
    pub async fn append_with<F>(
        &mut self,
        lease: &Lease,
        operation: impl FnOnce(Tx) -> F + Send + 'static,
    ) -> Result<()>
    where
        F: Future<Output = Result<Step>> + Send + 'static,
    {
        let (run, position) = (self.run.clone(), self.next_position);
        let append = self.save_with(lease, async move |tx| {
            let mut step = operation(tx.share()).await?;
            if let Step::Result(result) = &mut step {
                result.position = position;
            }
            insert(&tx, &run, vec![row(&run, position, &step, None)]).await?;
            Ok(step)
        });
        let step = append.await?;
        self.push(step);
        Ok(())
    }

    /// Saves, and reserves the next call. `None` if the job has been woken since `wakes`: there may be a message for
    /// the agent or a new cap, so nothing is reserved.
    pub async fn save_and_reserve(
        &mut self,
        lease: &Lease,
        wakes: i32,
        meter: &Meter,
        quote: Quote,
    ) -> Result<Option<Grant>> {
        let (run, unsaved, meter, held) =
            (self.run.clone(), mem::take(&mut self.unsaved), meter.clone(), lease.clone());
        lease
            .write(async move |tx| unsaved.store(&tx, &run, (held.wakes() == wakes).then_some((meter, quote))).await)
            .await
    }

    pub(super) async fn begin(tx: &Tx, run: Run, actor: Actor, first: Step) -> Result<Self> {
        insert(tx, &run, vec![row(&run, 0, &first, None)]).await?;
        Ok(Self::new(run, actor, [first]))
    }

    pub(super) async fn load(db: &Db, run: Run, actor: Actor) -> Result<Self> {
        let context = Entity::find().filter(Column::RunId.eq(run.id)).filter(Column::Position.gte(run.context_from));
        let steps =
            context.order_by_asc(Column::Position).select_only().column(Column::Step).into_tuple::<Json<Step>>();
        Ok(Self::new(run, actor, steps.all(db).await?.into_iter().map(|step| step.0)))
    }

    fn new(run: Run, actor: Actor, steps: impl IntoIterator<Item = Step>) -> Self {
        let mut transcript = Self {
            tokens: tokens_in(frozen_bytes(&run)),
            next_position: run.context_from,
            run: Arc::new(run),
            actor,
            compaction: None,
            steps: Vec::new(),
            streak: Streak::default(),
            unsaved: Unsaved::default(),
        };
        steps.into_iter().for_each(|step| transcript.push(step));
        transcript
    }

    fn note_with_whole(&mut self, step: Step, whole_output: Option<String>) {
        self.unsaved.rows.push(row(&self.run, self.next_position, &step, whole_output));
        self.push(step);
    }

    fn push(&mut self, step: Step) {
        self.next_position += 1;
        self.tokens += tokens_in(step.size());
        match &step {
            Step::Compaction(compaction) => {
                (self.steps, self.streak) = (compaction.context(), compaction.streak);
                self.tokens = tokens_in(frozen_bytes(&self.run) + self.steps.iter().map(Step::size).sum::<usize>());
                self.compaction = Some(compaction.clone());
                return;
            }
            Step::Prompt(_) if step.request().is_some() => self.streak = Streak::default(),
            Step::Prompt(_) => self.streak.reminders += 1,
            Step::Turn(turn) => {
                self.streak.turns += 1;
                // The server's count also has the thinking, and text that takes more tokens than most.
                self.tokens = self.tokens.max(turn.usage.unwrap_or_default().total());
            }
            Step::Intent { .. } | Step::Result(_) => {}
        }
        self.steps.push(step);
    }
}

impl Unsaved {
    async fn store(self, tx: &Tx, run: &Run, next: Option<(Meter, Quote)>) -> Result<Option<Grant>> {
        insert(tx, run, self.rows).await?;
        if let Some(position) = self.context_from {
            let this = super::Entity::update_many().filter(super::Column::Id.eq(run.id));
            this.col_expr(super::Column::ContextFrom, position.into()).exec(tx.db()).await?;
        }
        let (billed, bill) = self.bill.unzip();
        let (reserving, quote) = next.unzip();
        match reserving.or(billed) {
            Some(meter) => money::exchange(tx, &meter, bill, quote.as_ref()).await,
            None => Ok(None),
        }
    }
}

fn row(run: &Run, position: i32, step: &Step, whole_output: Option<String>) -> ActiveModel {
    let readable = match step {
        Step::Prompt(_) | Step::Result(_) | Step::Compaction(_) => true,
        Step::Turn(turn) => !turn.text.trim().is_empty(),
        Step::Intent { .. } => false,
    };
    ActiveModel {
        id: NotSet,
        run_id: Set(run.id),
        position: Set(position),
        agent_id: Set(run.agent_id),
        shown_on_task_id: Set(run.task_id.filter(|_| readable)),
        step: Set(Json(step.clone())),
        whole_output: Set(whole_output),
        created_at: Set(Utc::now()),
    }
}

async fn insert(tx: &Tx, run: &Run, rows: Vec<ActiveModel>) -> Result<()> {
    if !rows.is_empty() {
        Entity::insert_many(rows).exec_without_returning(tx.db()).await?;
        run.task_id.inspect(|&task| tx.signal(Signal::Progress(Progress::Task(task))));
    }
    Ok(())
}

fn frozen_bytes(run: &Run) -> usize {
    run.system.len() + run.tools.text().len()
}
