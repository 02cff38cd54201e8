//! Who is offered which tools.

use muster_domain::agents::Role;
use muster_domain::agents::roles::{RoleDefinition, RoleTool};
use muster_domain::runs::ToolSpec;
use muster_domain::tasks::Stage;

use super::{
    Definition, Tool, artifacts, channels, checkout, claims, command, decisions, inbox, messages, of, output, overview,
    plans, presence, progress, question, review, tasks, team,
};
use crate::roles::Part;

type Group = &'static [Definition];

const READING: Group = &[
    of::<checkout::ReadFile>(),
    of::<checkout::ListDirectory>(),
    of::<checkout::SearchFiles>(),
    of::<checkout::GitDiff>(),
];
const READING_ON: Group = &[of::<output::ReadOutput>()];
const WRITING: Group = &[of::<checkout::WriteFile>(), of::<checkout::EditFile>(), of::<command::ExecuteCommand>()];
const REVIEWING: Group = &[of::<review::RespondReview>()];
const CLAIMING: Group = &[of::<claims::TaskClaim>()];
const FILE_CONFLICTS: Group = &[of::<claims::CheckFileConflicts>()];
const PLANNING: Group = &[of::<plans::SubmitPlanApproval>()];
const JUDGING_PLANS: Group = &[of::<plans::RespondPlanApproval>()];
const ASKING: Group = &[
    of::<question::AskHuman>(),
    of::<question::RequestApproval>(),
    of::<progress::Escalate>(),
    of::<progress::Handoff>(),
];
const UPDATING: Group = &[of::<progress::TaskUpdate>()];
const HANDING_IN: Group = &[of::<progress::RequestReview>()];

const WORKSPACES: Group = &[of::<overview::GetWorkspaces>(), of::<overview::GetWorkspace>()];
const AGENTS: Group = &[of::<team::ListAgents>()];
const ACTIVITY: Group = &[of::<overview::GetRecentActivity>()];
const STATUS: Group = &[of::<team::TeamStatus>(), of::<team::AgentStatus>()];
const DELEGATING: Group =
    &[of::<tasks::TaskCreate>(), of::<tasks::AssignTask>(), of::<tasks::TaskGet>(), of::<tasks::TaskList>()];
const HISTORY: Group = &[of::<tasks::TaskHistory>()];

const SENDING: Group = &[of::<messages::SendMessage>()];
const BROADCASTING: Group = &[of::<messages::BroadcastMessage>()];
const INBOX: Group = &[of::<inbox::GetMessages>()];
/// An agent that Muster runs is handed its messages, and needs neither.
const KEEPING_COUNT: Group = &[of::<inbox::MarkRead>(), of::<inbox::GetUnreadCount>()];
const CHANNELS: Group =
    &[of::<channels::ChannelPublish>(), of::<channels::ChannelHistory>(), of::<channels::ListChannels>()];
const SUBSCRIBING: Group = &[of::<channels::ChannelSubscribe>(), of::<channels::ChannelUnsubscribe>()];

const READING_ARTIFACTS: Group = &[of::<artifacts::ArtifactGet>()];
const SHARING: Group = &[of::<artifacts::ArtifactList>(), of::<artifacts::ArtifactRegister>()];
const SEARCHING: Group = &[of::<artifacts::ArtifactSearch>()];
const ANNOUNCING: Group = &[of::<artifacts::ArtifactNotify>()];
const SENDING_FILES: Group = &[of::<artifacts::ArtifactSend>()];
const DECISIONS: Group = &[of::<decisions::RecordDecision>(), of::<decisions::ListDecisions>()];

const JOINING: Group =
    &[of::<presence::AgentRegister>(), of::<presence::AgentHeartbeat>(), of::<presence::AgentDeregister>()];
const SPAWNING: Group = &[of::<presence::SpawnTeammate>()];
const ENDING_OTHERS: Group = &[of::<presence::RequestShutdown>()];
const LEAVING: Group = &[of::<presence::ApproveShutdown>(), of::<presence::RejectShutdown>()];

/// A stage cannot end without these, nor a shortened output be read.
const REQUIRED: &[Group] = &[REVIEWING, PLANNING, JUDGING_PLANS, READING_ON];
const OF_CONCIERGE: &[Group] = &[
    WORKSPACES,
    AGENTS,
    ACTIVITY,
    DELEGATING,
    SENDING,
    READING_ON,
    READING_ARTIFACTS,
    SHARING,
    SEARCHING,
    SENDING_FILES,
];
/// For whoever takes part in a team without a checkout of Muster's.
const OF_TEAM: &[Group] = &[
    AGENTS,
    ACTIVITY,
    STATUS,
    DELEGATING,
    UPDATING,
    HISTORY,
    SENDING,
    BROADCASTING,
    INBOX,
    CHANNELS,
    READING_ARTIFACTS,
    SHARING,
    SEARCHING,
    ANNOUNCING,
    DECISIONS,
];
const OF_PERSON: &[Group] = &[WORKSPACES, FILE_CONFLICTS, KEEPING_COUNT, ENDING_OTHERS];
const OF_OUTSIDE_AGENT: &[Group] = &[JOINING, LEAVING, CLAIMING, HANDING_IN, SUBSCRIBING];
const OF_TASKS: &[Group] = &[READING, WRITING, REVIEWING, PLANNING, JUDGING_PLANS, ASKING, SPAWNING];

pub(crate) fn for_concierge(role: &RoleDefinition) -> Vec<ToolSpec> {
    specs(role, OF_CONCIERGE)
}

pub(crate) fn for_worker(Part { agent, role }: &Part, has_checkout: bool) -> Vec<ToolSpec> {
    at_home(specs(role, &of_worker(role.based_on, has_checkout, agent.parent_id.is_some())))
}

pub(crate) fn for_judge(role: &RoleDefinition, stage: Stage, has_checkout: bool) -> Vec<ToolSpec> {
    at_home(specs(role, of_judge(stage, has_checkout)))
}

pub(crate) fn for_mail(Part { agent, role }: &Part) -> Vec<ToolSpec> {
    at_home(specs(role, &of_mail(role.based_on, agent.parent_id.is_some())))
}

pub(crate) fn for_outside_agent() -> Vec<ToolSpec> {
    at_home(each(&[OF_OUTSIDE_AGENT, OF_PERSON, OF_TEAM].concat()).map(|tool| (tool.spec)()).collect())
}

/// Over MCP.
pub(crate) fn for_person() -> Vec<ToolSpec> {
    each(&[OF_PERSON, OF_TEAM].concat()).map(|tool| (tool.spec)()).collect()
}

/// All that it is offered, in one stage or another.
pub(crate) fn of_role(role: Role) -> Vec<RoleTool> {
    let mut groups = if role.takes_tasks() {
        [of_worker(role, true, false), of_mail(role, false)].concat()
    } else {
        OF_CONCIERGE.into()
    };
    let judged = [Stage::PlanApproval, Stage::Review, Stage::Test, Stage::Security].into_iter();
    groups.extend(judged.filter(|stage| stage.judges().contains(&role)).flat_map(|stage| of_judge(stage, true)));
    let mut tools = Vec::new();
    for Definition { name, .. } in each(&groups) {
        let tool = RoleTool { name, required: each(REQUIRED).any(|tool| tool.name == *name) };
        if !tools.contains(&tool) {
            tools.push(tool);
        }
    }
    tools
}

pub(super) fn find(name: &str) -> Option<&'static Definition> {
    [OF_TASKS, OF_CONCIERGE, OF_TEAM, OF_PERSON, OF_OUTSIDE_AGENT]
        .into_iter()
        .flat_map(each)
        .find(|tool| tool.name == name)
}

fn of_worker(role: Role, has_checkout: bool, is_teammate: bool) -> Vec<Group> {
    let own: &[Group] = match has_checkout {
        true if role.writes() => &[READING, READING_ON, WRITING, CLAIMING, FILE_CONFLICTS, PLANNING],
        true if role.plans() => &[READING, READING_ON, FILE_CONFLICTS, PLANNING],
        true => &[READING, READING_ON],
        false if role.plans() => &[PLANNING, READING_ON],
        false => &[READING_ON],
    };
    let shared = [ASKING, UPDATING, SENDING, INBOX, READING_ARTIFACTS, SHARING, SENDING_FILES, DECISIONS];
    let leading: &[Group] = if role == Role::Lead { &[AGENTS, BROADCASTING] } else { &[] };
    [own, &shared, leading, &of_standing(role, is_teammate)].concat()
}

fn of_mail(role: Role, is_teammate: bool) -> Vec<Group> {
    [OF_TEAM, &[SUBSCRIBING, READING_ON], &of_standing(role, is_teammate)].concat()
}

/// What follows from an agent's place in a team.
fn of_standing(role: Role, is_teammate: bool) -> Vec<Group> {
    let leading = (role == Role::Lead).then_some([SPAWNING, ENDING_OTHERS]);
    leading.into_iter().flatten().chain(is_teammate.then_some(LEAVING)).collect()
}

fn of_judge(stage: Stage, has_checkout: bool) -> &'static [Group] {
    match stage {
        Stage::PlanApproval if has_checkout => &[READING, READING_ON, JUDGING_PLANS],
        Stage::PlanApproval => &[JUDGING_PLANS],
        Stage::Test => &[READING, READING_ON, WRITING, REVIEWING, READING_ARTIFACTS],
        _ => &[READING, READING_ON, REVIEWING, READING_ARTIFACTS],
    }
}

fn each(groups: &[Group]) -> impl Iterator<Item = &'static Definition> {
    groups.iter().copied().flatten()
}

fn specs(role: &RoleDefinition, groups: &[Group]) -> Vec<ToolSpec> {
    each(groups).filter(|tool| role.allows(tool.name)).map(|tool| (tool.spec)()).collect()
}

/// An agent that has one workspace may name it, but need not be told so with every tool.
fn at_home(mut specs: Vec<ToolSpec>) -> Vec<ToolSpec> {
    for spec in specs.iter_mut().filter(|spec| spec.name != overview::GetWorkspace::NAME) {
        spec.parameters["properties"].as_object_mut().map(|properties| properties.shift_remove("workspace"));
    }
    specs
}
