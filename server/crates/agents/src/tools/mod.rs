//! The door for agents. A tool is its arguments, its description and an [`Action`]. [`offers`] says who gets which.

mod artifacts;
mod channels;
mod checkout;
mod claims;
mod command;
mod decisions;
mod inbox;
mod messages;
mod offers;
mod output;
mod overview;
mod plans;
mod presence;
mod progress;
mod question;
mod report;
mod review;
mod schema;
mod tasks;
mod team;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use command::{ExecuteCommand, output_with_ending, run_command};
pub(crate) use decisions::approved_decisions;
use futures::FutureExt;
use futures::future::BoxFuture;
use muster_domain::agents::presence::Registration;
use muster_domain::chats::files;
use muster_domain::runs::{Prompt, ToolCall, ToolSpec};
use muster_domain::{Actor, ChatFileId, ConversationId, Db, Error, RunId, Store, TaskId, Tx, WorkspaceId, workspaces};
use muster_workbench::Checkout;
pub(crate) use offers::{for_concierge, for_judge, for_mail, for_outside_agent, for_person, for_worker, of_role};
use question::Question;
pub(crate) use report::Report;
use schema::Reference;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
pub(crate) use tasks::{describe_task, open_tasks};
pub(crate) use team::team;

use crate::halt::Halt;

/// Only what a run was offered can be called. The error is for the model.
pub(crate) fn parse(offered: &[ToolSpec], call: &ToolCall) -> Result<Action, String> {
    match offers::find(&call.name).filter(|tool| offered.iter().any(|spec| spec.name == tool.name)) {
        Some(tool) => (tool.parse)(&call.arguments),
        None => {
            let names: Vec<_> = offered.iter().map(|spec| spec.name.as_str()).collect();
            Err(format!("You have no tool of that name. Yours are: [{}].", names.join(", ")))
        }
    }
}

/// Who calls a tool. It comes from the run or the token, never from the arguments.
pub(crate) struct Caller {
    pub(crate) actor: Actor,
    /// `None` over MCP.
    pub(crate) run: Option<RunId>,
    pub(crate) task: Option<TaskId>,
    /// In a conversation, that and the person's latest message.
    pub(crate) origin: Option<(ConversationId, Prompt)>,
}

impl Caller {
    pub(crate) fn without_run(actor: Actor) -> Self {
        Self { actor, run: None, task: None, origin: None }
    }

    /// It need not be named if there is only one, as for any agent but the concierge.
    async fn workspace(&self, db: &Db, named: Option<Reference>) -> muster_domain::Result<WorkspaceId> {
        match (overview::within(db, &self.actor, named).await?, self.actor.reach().ids()) {
            (Some(named), _) | (None, Some(&[named])) => Ok(named),
            _ => workspaces::only(db, &self.actor).await.map(|only| only.id),
        }
    }

    /// The named task, or else the one that it is at work on.
    fn task(&self, named: Option<Reference>) -> muster_domain::Result<TaskId> {
        let named = schema::optional_number("task", named)?.map(TaskId);
        named.or(self.task).ok_or_else(|| Error::invalid("task", "Give the task's number."))
    }

    /// The task that it is at work on.
    pub(crate) fn own_task(&self) -> muster_domain::Result<TaskId> {
        self.task.ok_or_else(|| Error::Conflict("You are not at work on a task.".into()))
    }

    /// Gives a task the files that came with the latest message, and those that are named.
    async fn attach(&self, tx: &Tx, named: Option<Vec<i64>>, task: TaskId) -> muster_domain::Result<()> {
        let Some((conversation, message)) = &self.origin else { return Ok(()) };
        let latest = message.files.iter().map(|file| file.id);
        let ids: BTreeSet<_> = latest.chain(named.into_iter().flatten().map(ChatFileId)).collect();
        files::give_to_task(tx, &self.actor, *conversation, &Vec::from_iter(ids), task).await
    }
}

/// What a call does, by what it takes to do it exactly once.
pub(crate) enum Action {
    Query {
        run: OnRecords<Store>,
        /// It may take minutes.
        waits: bool,
    },
    /// Commits together with its result.
    Operation {
        run: OnRecords<Tx>,
        ends_run: bool,
    },
    Checkout {
        effect: Effect,
        run: OnCheckout,
    },
    Command(ExecuteCommand),
    /// Its result is a person's answer.
    Question(Question),
    /// It is for a token rather than for an agent.
    Register(Registration),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Reads, and takes no time to speak of.
    Glances,
    Reads,
    Writes,
}

type OnRecords<Handle> = Box<dyn FnOnce(Handle, Caller) -> BoxFuture<'static, muster_domain::Result<Report>> + Send>;
pub(crate) type OnCheckout = Box<dyn FnOnce(Arc<Checkout>) -> BoxFuture<'static, Result<Report, Halt>> + Send>;

/// Implemented by a tool's arguments, whose doc comments the model reads.
trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &'static str;

    fn action(self) -> Action;
}

impl Action {
    fn query<F>(query: impl FnOnce(Store, Caller) -> F + Send + 'static) -> Self
    where
        F: Future<Output = muster_domain::Result<Report>> + Send + 'static,
    {
        Self::waiting_query(false, query)
    }

    fn waiting_query<F>(waits: bool, query: impl FnOnce(Store, Caller) -> F + Send + 'static) -> Self
    where
        F: Future<Output = muster_domain::Result<Report>> + Send + 'static,
    {
        Self::Query { run: Box::new(|store, caller| query(store, caller).boxed()), waits }
    }

    fn operation<F>(ends_run: bool, operation: impl FnOnce(Tx, Caller) -> F + Send + 'static) -> Self
    where
        F: Future<Output = muster_domain::Result<Report>> + Send + 'static,
    {
        Self::Operation { run: Box::new(|tx, caller| operation(tx, caller).boxed()), ends_run }
    }

    fn checkout<F>(effect: Effect, work: impl FnOnce(Arc<Checkout>) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<Report, Halt>> + Send + 'static,
    {
        Self::Checkout { effect, run: Box::new(|checkout| work(checkout).boxed()) }
    }
}

struct Definition {
    name: &'static str,
    spec: fn() -> ToolSpec,
    parse: fn(&str) -> Result<Action, String>,
}

const fn of<T: Tool>() -> Definition {
    Definition { name: T::NAME, spec: schema::spec::<T>, parse: |json| schema::arguments::<T>(json).map(T::action) }
}
