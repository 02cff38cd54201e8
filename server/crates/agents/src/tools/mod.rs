//! The door for agents. A tool is its arguments, its description and an [`Action`]; who is offered it is listed here.

mod artifacts;
mod checkout;
mod claims;
mod command;
mod messages;
mod output;
mod overview;
mod plans;
mod question;
mod report;
mod review;
mod schema;
mod tasks;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use command::{ExecuteCommand, output_with_ending, run_command};
use futures::FutureExt;
use futures::future::BoxFuture;
use muster_domain::agents::Role;
use muster_domain::agents::roles::{RoleDefinition, RoleTool};
use muster_domain::chats::files;
use muster_domain::runs::{Prompt, ToolCall, ToolSpec};
use muster_domain::tasks::Stage;
use muster_domain::{Actor, ChatFileId, ConversationId, Error, RunId, Store, TaskId, Tx};
use muster_workbench::Checkout;
pub(crate) use question::AskHuman;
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
const READING_ON: &[Definition] = &[of::<output::ReadOutput>()];
const WRITING: &[Definition] =
    &[of::<checkout::WriteFile>(), of::<checkout::EditFile>(), of::<command::ExecuteCommand>()];
const REVIEWING: &[Definition] = &[of::<review::RespondReview>()];
const CLAIMING: &[Definition] = &[of::<claims::TaskClaim>()];
const COORDINATING: &[Definition] = &[of::<claims::CheckFileConflicts>()];
const ASKING: &[Definition] = &[of::<AskHuman>()];
const READING_ARTIFACTS: &[Definition] = &[of::<artifacts::ArtifactGet>()];
const SHARING: &[Definition] =
    &[of::<artifacts::ArtifactList>(), of::<artifacts::ArtifactRegister>(), of::<artifacts::ArtifactSend>()];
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
    of::<messages::SendMessage>(),
    of::<output::ReadOutput>(),
];
/// A stage cannot end without these, nor a shortened output be read.
const REQUIRED: &[&[Definition]] = &[REVIEWING, PLANNING, JUDGING_PLANS, READING_ON];

const OF_CONCIERGE: Groups = &[CONCIERGE, READING_ARTIFACTS, SHARING];

type Groups = &'static [&'static [Definition]];

pub(crate) fn for_concierge(role: &RoleDefinition) -> Vec<ToolSpec> {
    specs(role, OF_CONCIERGE)
}

pub(crate) fn for_worker(role: &RoleDefinition, has_checkout: bool) -> Vec<ToolSpec> {
    specs(role, of_worker(role.based_on, has_checkout))
}

pub(crate) fn for_judge(role: &RoleDefinition, stage: Stage, has_checkout: bool) -> Vec<ToolSpec> {
    specs(role, of_judge(stage, has_checkout))
}

/// All that it is offered, in one stage or another.
pub(crate) fn of_role(role: Role) -> Vec<RoleTool> {
    let own: Groups = if role.takes_tasks() { of_worker(role, true) } else { OF_CONCIERGE };
    let judged = [Stage::PlanApproval, Stage::Review, Stage::Test, Stage::Security].into_iter();
    let judging = judged.filter(|stage| stage.judges().contains(&role)).flat_map(|stage| of_judge(stage, true));
    let mut tools = Vec::new();
    for Definition { name, .. } in own.iter().chain(judging).copied().flatten() {
        let tool = RoleTool { name, required: REQUIRED.iter().copied().flatten().any(|tool| tool.name == *name) };
        if !tools.contains(&tool) {
            tools.push(tool);
        }
    }
    tools
}

fn of_worker(role: Role, has_checkout: bool) -> Groups {
    match has_checkout {
        true if role.writes() => {
            &[READING, WRITING, CLAIMING, COORDINATING, PLANNING, ASKING, READING_ARTIFACTS, SHARING]
        }
        true if role.plans() => &[READING, COORDINATING, PLANNING, ASKING, READING_ARTIFACTS, SHARING],
        true => &[READING, ASKING, READING_ARTIFACTS, SHARING],
        false if role.plans() => &[PLANNING, ASKING, READING_ARTIFACTS, SHARING, READING_ON],
        false => &[ASKING, READING_ARTIFACTS, SHARING, READING_ON],
    }
}

fn of_judge(stage: Stage, has_checkout: bool) -> Groups {
    match stage {
        Stage::PlanApproval if has_checkout => &[READING, JUDGING_PLANS],
        Stage::PlanApproval => &[JUDGING_PLANS],
        Stage::Test => &[READING, WRITING, REVIEWING, READING_ARTIFACTS],
        _ => &[READING, REVIEWING, READING_ARTIFACTS],
    }
}

/// Only what a run was offered can be called. The error is for the model.
pub(crate) fn parse(offered: &[ToolSpec], call: &ToolCall) -> Result<Action, String> {
    let mut known = [READING, WRITING, REVIEWING, CLAIMING, COORDINATING, PLANNING, ASKING, JUDGING_PLANS]
        .iter()
        .chain(OF_CONCIERGE)
        .copied()
        .flatten();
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
    pub(crate) origin: Option<(ConversationId, Prompt)>,
}

impl Caller {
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
    /// Its result is a person's answer.
    Question(AskHuman),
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

fn specs(role: &RoleDefinition, groups: Groups) -> Vec<ToolSpec> {
    groups.iter().copied().flatten().filter(|tool| role.allows(tool.name)).map(|tool| (tool.spec)()).collect()
}
