//! A run is one agent's append-only transcript for a task stage or a conversation.

mod compaction;
mod record;
mod step;
mod stored_step;
mod transcript;

use chrono::{DateTime, Utc};
pub use compaction::{Compaction, Streak, excerpt};
pub use record::Model as Run;
use record::{ActiveModel, Column, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::Expr;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, UpdateMany};
pub use step::{Attached, Prompt, REMINDER, Step, Stop, ToolCall, ToolResult, ToolSpec, Turn, Usage};
pub use stored_step::Model as StoredStep;
pub use transcript::{Next, Transcript};

use crate::agents::Agent;
use crate::tasks::{self, Stage, Task};
use crate::{
    Actor, AgentId, ApprovalId, ConversationId, Db, Json, Page, PageRequest, PersonId, ReceiptId, Result, RunId,
    TaskId, Tx, WorkspaceId, agents, chats, people,
};

/// On the high side for prose and code alike, which take nearer four.
const BYTES_PER_TOKEN: i64 = 3;

/// What a run is about. A subject has one open run at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Doing a task, through all of its rework.
    Work(TaskId),
    /// Judging one submitted commit, in one stage.
    Review(TaskId, ReceiptId, Stage),
    /// Judging one plan.
    Plan(TaskId, ApprovalId),
    Chat(ConversationId, PersonId),
    /// Answering the messages that serve one person in one workspace.
    Mail(AgentId, WorkspaceId, PersonId),
}

#[derive(Clone, Debug)]
pub struct NewRun {
    pub subject: Subject,
    pub agent: Agent,
    pub system: String,
    pub tools: Vec<ToolSpec>,
    /// The first thing that the agent is told.
    pub prompt: Prompt,
}

pub async fn start(tx: &Tx, new: NewRun) -> Result<Transcript> {
    // Read here, since the task may have been handed on while its run was being prepared.
    let (person, workspace) = match new.subject {
        Subject::Chat(_, person) => (person, None),
        Subject::Mail(_, workspace, person) => (person, Some(workspace)),
        Subject::Work(id) | Subject::Review(id, ..) | Subject::Plan(id, _) => {
            tasks::get(tx, id).await.map(|task| (task.owner_id, Some(task.workspace_id)))?
        }
    };
    let run = ActiveModel {
        id: NotSet,
        agent_id: Set(new.agent.id),
        person_id: Set(person),
        subject: Set(new.subject.key()),
        task_id: Set(new.subject.task()),
        workspace_id: Set(workspace),
        closed: Set(false),
        context_from: Set(0),
        system: Set(new.system),
        tools: Set(Json(new.tools)),
        created_at: Set(Utc::now()),
    };
    let run = run.insert(tx.db()).await?;
    let actor = served(tx, new.subject, person).await?.through(&new.agent, workspace);
    Transcript::begin(tx, run, actor, Step::Prompt(new.prompt)).await
}

/// The subject's open run, with all that it has recorded.
pub async fn resume(db: &Db, subject: Subject) -> Result<Option<Transcript>> {
    let latest = Entity::find().filter(Column::Subject.eq(subject.key())).order_by_desc(Column::Id).one(db).await?;
    let Some(run) = latest.filter(|run| !run.closed) else { return Ok(None) };
    let actor =
        served(db, subject, run.person_id).await?.through(&agents::get(db, run.agent_id).await?, run.workspace_id);
    Transcript::load(db, run, actor).await.map(Some)
}

async fn served(db: &Db, subject: Subject, person: PersonId) -> Result<Actor> {
    match subject {
        Subject::Chat(id, _) => chats::actor_in(db, &chats::conversation(db, id).await?, person).await,
        _ => people::actor(db, person).await,
    }
}

/// The next run on the subject starts with an empty context.
pub async fn close(tx: &Tx, subject: Subject) -> Result<()> {
    let runs = Entity::update_many().filter(Column::Subject.eq(subject.key()));
    runs.col_expr(Column::Closed, true.into()).exec(tx.db()).await?;
    Ok(())
}

pub(crate) async fn close_chats(tx: &Tx, person: PersonId) -> Result<()> {
    open_for(person).filter(Column::TaskId.is_null()).col_expr(Column::Closed, true.into()).exec(tx.db()).await?;
    Ok(())
}

/// Has the task's runs serve its new owner.
pub(crate) async fn hand_on(tx: &Tx, task: &Task, to: PersonId) -> Result<()> {
    open_for(task.owner_id)
        .filter(Column::TaskId.eq(task.id))
        .col_expr(Column::PersonId, to.into())
        .exec(tx.db())
        .await?;
    Ok(())
}

fn open_for(person: PersonId) -> UpdateMany<Entity> {
    Entity::update_many().filter(Column::PersonId.eq(person)).filter(Column::Closed.eq(false))
}

/// When the task's transcript last grew.
pub(crate) async fn last_step_of(db: &Db, task: TaskId) -> Result<Option<DateTime<Utc>>> {
    use stored_step::{Column, Entity};
    let steps = Entity::find().filter(Column::ShownOnTaskId.eq(task)).order_by_desc(Column::Id);
    Ok(steps.select_only().column(Column::CreatedAt).into_tuple().one(db).await?)
}

/// When each agent last recorded a step, if it ever has.
pub async fn last_steps(db: &Db) -> Result<Vec<(AgentId, DateTime<Utc>)>> {
    use stored_step::{Column, Entity};
    let newest = Expr::cust("id IN (SELECT (SELECT max(id) FROM steps WHERE agent_id = agents.id) FROM agents)");
    Ok(Entity::find()
        .filter(newest)
        .select_only()
        .columns([Column::AgentId, Column::CreatedAt])
        .into_tuple()
        .all(db)
        .await?)
}

/// Every agent that has had the task as its own.
pub(crate) async fn authors(db: &Db, task: &Task) -> Result<Vec<AgentId>> {
    let runs = Entity::find().filter(Column::Subject.eq(Subject::Work(task.id).key()));
    let earlier: Vec<AgentId> = runs.select_only().column(Column::AgentId).into_tuple().all(db).await?;
    Ok(earlier.into_iter().chain(task.agent_id).collect())
}

/// What all of a task's runs hold for a person to read, oldest first.
pub async fn steps_of_task(db: &Db, task: TaskId, page: &PageRequest) -> Result<Page<StoredStep>> {
    use stored_step::{Column, Entity};
    let steps = Entity::find().filter(Column::ShownOnTaskId.eq(task));
    page.fetch(db, steps, (Column::Id, Order::Asc), |step| step.id).await
}

/// The whole text of one of a run's results or prompts.
pub async fn output(db: &Db, run: RunId, position: i32) -> Result<Option<String>> {
    use stored_step::{Column, Entity};
    let stored = Entity::find().filter(Column::RunId.eq(run)).filter(Column::Position.eq(position)).one(db).await?;
    Ok(stored.and_then(|stored| match stored.step.0 {
        Step::Result(result) => stored.whole_output.or(Some(result.output)),
        Step::Prompt(prompt) => Some(prompt.text),
        _ => None,
    }))
}

/// Estimated on the high side.
pub fn tokens_in(bytes: usize) -> i64 {
    (bytes as i64 + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN
}

impl Subject {
    fn key(self) -> String {
        match self {
            Self::Work(task) => format!("work:{task}"),
            Self::Review(_, receipt, stage) => format!("{stage}:{receipt}"),
            Self::Plan(_, approval) => format!("plan:{approval}"),
            // With the person, so that an account which is paired anew inherits nobody's context.
            Self::Chat(conversation, person) => format!("chat:{conversation}:{person}"),
            Self::Mail(agent, workspace, person) => format!("mail:{agent}:{workspace}:{person}"),
        }
    }

    fn task(self) -> Option<TaskId> {
        match self {
            Self::Work(task) | Self::Review(task, ..) | Self::Plan(task, _) => Some(task),
            Self::Chat(..) | Self::Mail(..) => None,
        }
    }
}
