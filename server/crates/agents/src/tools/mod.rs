//! The door for agents. A tool is its arguments, its description and an [`Action`]; who is offered it is listed here.

mod checkout;
mod claims;
mod command;
mod output;
mod overview;
mod plans;
mod report;
mod review;
mod schema;
mod tasks;

use std::sync::Arc;

pub(crate) use command::{ExecuteCommand, output_with_ending, run_command};
use futures::FutureExt;
use futures::future::BoxFuture;
use muster_domain::agents::Role;
use muster_domain::runs::{ToolCall, ToolSpec};
use muster_domain::tasks::Stage;
use muster_domain::{Actor, ConversationId, Error, RunId, Store, TaskId, Tx};
use muster_workbench::Checkout;
pub(crate) use report::Report;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::halt::Halt;

const READING: &[Definition] = &[
    of::<checkout::ReadFile>(),
    of::<checkout::ListDirectory>(),
    of::<checkout::SearchFiles>(),
    of::<checkout::GitDiff>(),
    of::<output::ReadOutput>(),
];
const WRITING: &[Definition] =
    &[of::<checkout::WriteFile>(), of::<checkout::EditFile>(), of::<command::ExecuteCommand>()];
const REVIEWING: &[Definition] = &[of::<review::RespondReview>()];
const CLAIMING: &[Definition] = &[of::<claims::TaskClaim>()];
const COORDINATING: &[Definition] = &[of::<claims::CheckFileConflicts>()];
const PLANNING: &[Definition] = &[of::<plans::SubmitPlanApproval>()];
const JUDGING_PLANS: &[Definition] = &[of::<plans::RespondPlanApproval>()];
const CONCIERGE: &[Definition] = &[
    of::<overview::GetWorkspaces>(),
    of::<overview::GetWorkspace>(),
    of::<overview::ListAgents>(),
    of::<overview::GetRecentActivity>(),
    of::<tasks::TaskCreate>(),
    of::<tasks::TaskGet>(),
    of::<tasks::TaskList>(),
    of::<output::ReadOutput>(),
];

pub(crate) fn for_concierge() -> Vec<ToolSpec> {
    specs(&[CONCIERGE])
}

pub(crate) fn for_worker(role: Role, has_checkout: bool) -> Vec<ToolSpec> {
    match has_checkout {
        true if role.writes() => specs(&[READING, WRITING, CLAIMING, COORDINATING, PLANNING]),
        true if role.plans() => specs(&[READING, COORDINATING, PLANNING]),
        true => specs(&[READING]),
        false if role.plans() => specs(&[PLANNING]),
        false => Vec::new(),
    }
}

pub(crate) fn for_judge(stage: Stage, has_checkout: bool) -> Vec<ToolSpec> {
    match stage {
        Stage::PlanApproval if has_checkout => specs(&[READING, JUDGING_PLANS]),
        Stage::PlanApproval => specs(&[JUDGING_PLANS]),
        Stage::Test => specs(&[READING, WRITING, REVIEWING]),
        _ => specs(&[READING, REVIEWING]),
    }
}

/// Only what a run was offered can be called. The error is for the model.
pub(crate) fn parse(offered: &[ToolSpec], call: &ToolCall) -> Result<Action, String> {
    let mut known =
        [READING, WRITING, REVIEWING, CLAIMING, COORDINATING, PLANNING, JUDGING_PLANS, CONCIERGE].into_iter().flatten();
    match known.find(|tool| tool.name == call.name).filter(|tool| offered.iter().any(|spec| spec.name == tool.name)) {
        Some(tool) => (tool.parse)(&call.arguments),
        None => {
            let names: Vec<_> = offered.iter().map(|spec| spec.name.as_str()).collect();
            Err(format!("You have no tool of that name. Yours are: [{}].", names.join(", ")))
        }
    }
}

/// Who calls a tool. It comes from the run, never from the arguments.
pub(crate) struct Caller {
    pub(crate) actor: Actor,
    pub(crate) run: RunId,
    pub(crate) task: Option<TaskId>,
    /// In a conversation, that and the person's latest message.
    pub(crate) origin: Option<(ConversationId, String)>,
}

impl Caller {
    /// The task that it is at work on.
    fn own_task(&self) -> muster_domain::Result<TaskId> {
        self.task.ok_or_else(|| Error::Conflict("You are not at work on a task.".into()))
    }
}

/// What a call does, by what it takes to do it exactly once.
pub(crate) enum Action {
    Query(OnRecords<Store>),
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
        Self::Query(Box::new(|store, caller| query(store, caller).boxed()))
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

fn specs(groups: &[&[Definition]]) -> Vec<ToolSpec> {
    groups.iter().copied().flatten().map(|tool| (tool.spec)()).collect()
}
