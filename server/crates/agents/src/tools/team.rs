//! Who is there, and what they are on.

use muster_domain::agents::{self, Agent, presence};
use muster_domain::messages::{Party, inbox};
use muster_domain::tasks::{self, Status, TaskFilter};
use muster_domain::{Actor, Db, PageRequest, Result, WorkspaceId};
use schemars::JsonSchema;
use serde::Deserialize;

use super::overview::{ago, listing};
use super::schema::{Reference, given};
use super::tasks::{lines, open_tasks};
use super::{Action, Report, Tool};

const AGENTS_LISTED: usize = 250;
const OWN_TASKS_LISTED: i32 = 10;

/// Lists the agents, with their roles, status and capabilities.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ListAgents {
    role: Option<String>,
    capability: Option<String>,
}

impl Tool for ListAgents {
    const NAME: &str = "list_agents";

    fn action(self) -> Action {
        Action::query(async |store, caller| {
            let [role, capability] = [self.role, self.capability].map(|text| Some(given(text)?.trim().to_lowercase()));
            let mut all = agents::list(store.db(), &caller.actor).await?;
            all.retain(|agent| {
                role.as_ref().is_none_or(|role| agent.role_name == *role)
                    && capability.as_ref().is_none_or(|capability| agent.capabilities.contains(capability))
            });
            Ok(Report::success("Listed the agents", roster(store.db(), &all).await?))
        })
    }
}

/// Shows the agents and the open tasks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TeamStatus {
    workspace: Option<Reference>,
}

impl Tool for TeamStatus {
    const NAME: &str = "team_status";

    fn action(self) -> Action {
        Action::query(async |store, caller| {
            let workspace = caller.workspace(store.db(), self.workspace).await?;
            Ok(Report::success("Looked at the team", team(store.db(), &caller.actor, workspace).await?))
        })
    }
}

/// Shows one agent and its open tasks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AgentStatus {
    /// By default you.
    agent: Option<String>,
}

impl Tool for AgentStatus {
    const NAME: &str = "agent_status";

    fn action(self) -> Action {
        Action::query(async |store, caller| {
            let (db, actor) = (store.db(), &caller.actor);
            let agent = agents::named(db, actor, given(self.agent).as_deref().unwrap_or(actor.name())).await?;
            let inboxes = inbox::list(db, actor, None).await?.into_iter();
            let unread: i64 =
                inboxes.filter(|inbox| inbox.reader == Party::Agent(agent.id)).map(|inbox| inbox.unread).sum();
            let mut own = Vec::new();
            for status in Status::UNDER_WAY.into_iter().chain([Status::Pending]) {
                let filter = TaskFilter { agent: Some(agent.id), status: Some(status), ..TaskFilter::default() };
                own.extend(tasks::list(db, actor, &filter, &PageRequest::first(OWN_TASKS_LISTED)).await?.items);
            }
            let seen = agent.seen_at.map(|seen| format!(", last heard {}", ago(seen))).unwrap_or_default();
            let (label, tasks) =
                (format!("Looked at {}", agent.name), listing(lines(db, &own).await?.into_iter(), false));
            Ok(Report::success(
                label,
                format!("{}{seen}, {unread} unread\nTasks:\n{tasks}", roster(db, &[agent]).await?),
            ))
        })
    }
}

/// The workspace's own agents come first.
pub(crate) async fn team(db: &Db, actor: &Actor, workspace: WorkspaceId) -> Result<String> {
    let mut agents = agents::present_in(db, workspace).await?;
    agents.sort_by_key(|agent| agent.workspace_id.is_none());
    Ok(format!(
        "Agents:\n{}\nOpen tasks:\n{}",
        roster(db, &agents).await?,
        open_tasks(db, actor, Some(workspace)).await?
    ))
}

async fn roster(db: &Db, agents: &[Agent]) -> Result<String> {
    let presence = presence::of(db, agents).await?;
    let line = |agent: &Agent| {
        let outside = agent.is_outside().then_some("outside");
        let notes = outside
            .or(agent.parent_id.map(|_| "teammate"))
            .into_iter()
            .chain(agent.capabilities.iter().map(String::as_str));
        let notes: String = notes.map(|note| format!("; {note}")).collect();
        format!("{} ({}{notes}): {}", agent.name, agent.role_name, presence[&agent.id])
    };
    Ok(listing(agents.iter().take(AGENTS_LISTED).map(line), agents.len() > AGENTS_LISTED))
}
