//! How a message reaches an agent that Muster runs: in the run of the task that it is at work on, or else in a run of
//! its own. Either way, it is marked as read in the write that puts it into the transcript.

use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, Condition, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect};
use serde::{Deserialize, Serialize};

use super::delivery::{self, ActiveModel, Column, Entity};
use super::{Kind, Message, Party, by_ids, inbox, post, record, reply_if_there};
use crate::agents::{self, Agent};
use crate::events::{self, About};
use crate::jobs::{self, Job, Lane};
use crate::pipeline::{self, AdvanceTask};
use crate::runs::{self, Subject};
use crate::tasks::{self, Changes};
use crate::{Actor, AgentId, Db, Json, Result, Right, TaskId, Tx, WorkspaceId, people};

/// How many of the messages that woke nobody are read along with one that does.
const READ_ALONG: u64 = 20;
const REPLY_BYTES: usize = 50_000;
const HOW_TO_REPLY: &str =
    "It is information, and does not change your task. To answer, call send_message with reply_to.";

/// Has the agent deal with its messages in one workspace, one at a time and the most urgent first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AnswerMail(pub AgentId, pub WorkspaceId);

/// A message that an agent has yet to deal with.
#[derive(Clone, Debug)]
pub struct Due {
    pub message: Message,
    /// It is in the transcript already.
    pub taken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// The reader comes for it.
    Outside,
    Waits,
    Run,
    Task(TaskId),
}

impl Job for AnswerMail {
    const KIND: &str = "answer_mail";
    const MAX_FAILURES: i32 = 12;

    fn lane(&self) -> Lane {
        Lane::Concierge
    }

    async fn give_up(&self, tx: &Tx, cause: &str) -> Result<()> {
        self.fail(tx, cause).await
    }
}

impl AnswerMail {
    pub async fn next(self, db: &Db) -> Result<Option<Due>> {
        let due = Entity::find().filter(Column::Due.eq(true)).filter(delivery::of(self.reader(), self.1));
        let first = due.order_by_asc(Column::Unread).order_by_asc(Column::Rank).order_by_asc(Column::MessageId);
        let Some(first) = first.one(db).await? else { return Ok(None) };
        Ok(by_ids(db, &[first.message_id]).await?.pop().map(|message| Due { message, taken: !first.unread }))
    }

    /// Whether the person that its sender serves may still have work done here.
    pub async fn is_wanted(self, db: &Db, message: &Message) -> Result<bool> {
        let allowed = match people::actor(db, message.person_id).await {
            Err(error) if error.is_refusal() => false,
            person => person.map(|person| person.sees(self.1) && person.may(Right::Work))?,
        };
        Ok(allowed && !agents::get(db, self.0).await?.gone)
    }

    pub fn subject(self, message: &Message) -> Subject {
        Subject::Mail(self.0, self.1, message.person_id)
    }

    /// Gives the prompt for it. Put that in the transcript in the same write.
    pub async fn take(self, tx: &Tx, message: &Message) -> Result<String> {
        let (reader, workspace) = (self.reader(), self.1);
        let taken = Entity::update_many().col_expr(Column::Unread, false.into()).filter(self.of(message));
        let read = taken.filter(Column::Unread.eq(true)).exec(tx.db()).await?.rows_affected;
        inbox::count_read(tx, reader, workspace, read).await?;
        inbox::set_cause(tx, vec![reader], workspace, Some(message.as_cause())).await?;

        let waiting = Entity::find()
            .filter(delivery::of(reader, workspace))
            .filter(Column::Unread.eq(true))
            .filter(Column::Due.is_null())
            .filter(Column::TaskId.is_null());
        let waiting = waiting.limit(READ_ALONG).order_by_asc(Column::Rank);
        let waiting = waiting.order_by_asc(Column::MessageId).all(tx.db()).await?;
        let ids: Vec<_> = waiting.iter().map(|one| one.message_id).collect();
        inbox::mark(tx, reader, workspace, Some(&ids)).await?;
        let earlier: String = by_ids(tx, &ids).await?.iter().map(|earlier| format!("{earlier}\n\n")).collect();
        Ok(if earlier.is_empty() {
            message.to_string()
        } else {
            format!("Meanwhile:\n\n{earlier}And now:\n\n{message}")
        })
    }

    /// The agent's closing words go back to a person, or to whoever made a request, unless it has replied already.
    pub async fn finish(self, tx: &Tx, agent: &Actor, message: &Message, words: String) -> Result<()> {
        let replies = record::Entity::find()
            .filter(record::Column::ThreadId.eq(message.thread_id))
            .filter(record::Column::Id.gt(message.id))
            .filter(record::Column::SenderId.eq(self.reader()));
        let expects = message.kind == Kind::Request || matches!(message.sender_id, Some(Party::Person(_)));
        if expects && !words.is_empty() && replies.count(tx.db()).await? == 0 {
            reply_if_there(tx, agent, self.1, message.id, runs::excerpt(&words, REPLY_BYTES, None)).await?;
        }
        inbox::set_problem(tx, self.reader(), self.1, None).await?;
        self.pass_over(tx, message).await
    }

    pub async fn pass_over(self, tx: &Tx, message: &Message) -> Result<()> {
        let done = ActiveModel { due: Set(None), ..Default::default() };
        Entity::update_many().set(done).filter(self.of(message)).exec(tx.db()).await?;
        Ok(())
    }

    /// Tells the sender why it has to wait, once for each reason.
    pub async fn excuse(self, tx: &Tx, reason: &str) -> Result<()> {
        match self.next(tx).await? {
            Some(Due { message, .. }) if inbox::set_problem(tx, self.reader(), self.1, Some(reason.into())).await? => {
                self.tell_sender(tx, &message, &format!("cannot answer yet, and will once it can. {reason}")).await
            }
            _ => Ok(()),
        }
    }

    /// Gives up on the message that is next. Those behind it get a fresh run.
    pub async fn fail(self, tx: &Tx, reason: &str) -> Result<()> {
        let Some(Due { message, .. }) = self.next(tx).await? else { return Ok(()) };
        runs::close(tx, self.subject(&message)).await?;
        self.tell_sender(tx, &message, &format!("could not answer. {reason}")).await?;
        self.pass_over(tx, &message).await?;
        jobs::enqueue(tx, &self).await
    }

    async fn tell_sender(self, tx: &Tx, message: &Message, what: &str) -> Result<()> {
        post::tell_sender(tx, message, format!("{} {what}", agents::get(tx, self.0).await?.name)).await
    }

    fn reader(self) -> Party {
        Party::Agent(self.0)
    }

    fn of(self, message: &Message) -> Condition {
        Condition::all().add(Column::MessageId.eq(message.id)).add(Column::Reader.eq(self.reader()))
    }
}

pub(super) async fn wake(tx: &Tx, agent: &Agent, message: &Message) -> Result<Route> {
    let (own, mut task) = ((agent.id, message.workspace_id), None);
    if message.task_id.is_some() {
        task = tasks::at_work(tx, own, message.task_id).await?;
    }
    // Muster's report on a task that it has handed out is for the run that did so.
    if task.is_none() && message.sender_id.is_some_and(|sender| sender != Party::Agent(agent.id)) {
        task = tasks::at_work(tx, own, None).await?;
    }
    let Some(id) = task else {
        if message.sender_id == Some(Party::Agent(agent.id)) {
            return Ok(Route::Waits);
        }
        return jobs::enqueue(tx, &AnswerMail(agent.id, message.workspace_id)).await.map(|()| Route::Run);
    };
    pipeline::tell_agent(tx, id, format!("{message}\n\n{HOW_TO_REPLY}")).await?;
    tasks::change(tx, id, Changes { cause: Set(Json(Some(message.as_cause()))), ..Default::default() }).await?;
    let task = tasks::get(tx, id).await?;
    let summary = format!("sent a message to the agent of {}", task.label());
    events::record(tx, About::Task(&task), "task.messaged", message.sender.as_str(), summary).await?;
    jobs::wake(tx, &AdvanceTask(id)).await.map(|()| Route::Task(id))
}

/// For when the task's feedback goes into its transcript.
pub(crate) async fn read_by_task(tx: &Tx, task: TaskId) -> Result<()> {
    for one in Entity::find().filter(Column::TaskId.eq(task)).all(tx.db()).await? {
        inbox::mark(tx, one.reader, one.workspace_id, Some(&[one.message_id])).await?;
    }
    Ok(())
}

/// For a task that ends with messages that its run has not read. They go to their reader's own run.
pub(crate) async fn redirect(tx: &Tx, task: TaskId) -> Result<()> {
    let due = ActiveModel { task_id: Set(None), due: Set(Some(true)), ..Default::default() };
    for one in Entity::update_many().set(due).filter(Column::TaskId.eq(task)).exec_with_returning(tx.db()).await? {
        if let Party::Agent(agent) = one.reader {
            jobs::enqueue(tx, &AnswerMail(agent, one.workspace_id)).await?;
        }
    }
    Ok(())
}
