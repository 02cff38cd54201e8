use std::sync::Arc;

use chrono::Utc;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::stored_step::{ActiveModel, Column, Entity};
use super::{Run, Step, Stop, ToolCall, Turn};
use crate::events::Progress;
use crate::jobs::Lease;
use crate::store::Signal;
use crate::{Actor, Db, Json, Result, Tx, tasks};

/// On the high side for prose and code alike, which take nearer four.
const BYTES_PER_TOKEN: usize = 3;

/// An open run in memory. It never holds a step that is not on disk.
pub struct Transcript {
    run: Arc<Run>,
    actor: Actor,
    steps: Vec<Step>,
    bytes: usize,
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

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn next(&self) -> Next<'_> {
        let mut answered = 0;
        for step in self.steps.iter().rev() {
            match step {
                Step::Result(_) => answered += 1,
                Step::Intent { .. } => {}
                Step::Prompt { .. } => break,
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

    /// The size of the next request, estimated on the high side.
    pub fn estimated_tokens(&self) -> i64 {
        tokens(self.bytes)
    }

    pub async fn append(&mut self, lease: &Lease, step: Step) -> Result<()> {
        self.append_with(lease, async |_| Ok(step)).await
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
        let (run, position, bytes) = (self.run.clone(), self.steps.len(), self.bytes);
        let write = lease.write(async move |tx| {
            let step = operation(tx.share()).await?;
            insert(&tx, &run, position, bytes, &step).await?;
            Ok(step)
        });
        self.push(write.await?);
        Ok(())
    }

    pub(super) async fn begin(tx: &Tx, run: Run, actor: Actor, first: Step) -> Result<Self> {
        insert(tx, &run, 0, 0, &first).await?;
        Ok(Self::new(run, actor, [first]))
    }

    pub(super) async fn load(db: &Db, run: Run, actor: Actor) -> Result<Self> {
        let rows = Entity::find().filter(Column::RunId.eq(run.id)).order_by_asc(Column::Position).all(db).await?;
        Ok(Self::new(run, actor, rows.into_iter().map(|row| row.step.0)))
    }

    fn new(run: Run, actor: Actor, steps: impl IntoIterator<Item = Step>) -> Self {
        let bytes = run.system.len() + run.tools.text().len();
        let mut transcript = Self { run: Arc::new(run), actor, steps: Vec::new(), bytes };
        steps.into_iter().for_each(|step| transcript.push(step));
        transcript
    }

    fn push(&mut self, step: Step) {
        self.bytes += size(&step);
        self.steps.push(step);
    }
}

async fn insert(tx: &Tx, run: &Run, position: usize, bytes_before: usize, step: &Step) -> Result<()> {
    let readable = match step {
        Step::Prompt { .. } | Step::Result(_) => true,
        Step::Turn(turn) => !turn.text.trim().is_empty(),
        Step::Intent { .. } => false,
    };
    let row = ActiveModel {
        id: NotSet,
        run_id: Set(run.id),
        position: Set(position.try_into().unwrap_or(i32::MAX)),
        agent_id: Set(run.agent_id),
        shown_on_task_id: Set(run.task_id.filter(|_| readable)),
        step: Set(Json(step.clone())),
        created_at: Set(Utc::now()),
    };
    Entity::insert(row).exec_without_returning(tx.db()).await?;
    let Some(task) = run.task_id else { return Ok(()) };
    tx.signal(Signal::Progress(Progress::Task(task)));
    if let Step::Turn(turn) = step {
        // A server that reports no usage must not make a budget endless.
        let used = turn.usage.map_or_else(|| tokens(bytes_before + size(step)), |usage| usage.total());
        tasks::charge(tx, task, used).await?;
    }
    Ok(())
}

/// About how many bytes a step adds to a request, with the JSON around it.
fn size(step: &Step) -> usize {
    const WRAPPING: usize = 100;
    match step {
        Step::Prompt { text } => WRAPPING + text.len(),
        Step::Turn(turn) => {
            WRAPPING + turn.text.len() + turn.calls.iter().map(|call| WRAPPING + call.arguments.len()).sum::<usize>()
        }
        Step::Result(result) => WRAPPING + result.output.len(),
        Step::Intent { .. } => 0,
    }
}

fn tokens(bytes: usize) -> i64 {
    bytes.div_ceil(BYTES_PER_TOKEN).try_into().unwrap_or(i64::MAX)
}
