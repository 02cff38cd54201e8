//! Joining the team, and leaving it.

use muster_domain::agents;
use muster_domain::agents::lifecycle::{self, NewTeammate};
use muster_domain::agents::presence::Registration;
use muster_domain::messages::inbox;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Report, Tool};

/// Joins the team, and gives you a handle. Register the same name again to come back.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AgentRegister {
    name: String,
    /// Such as lead, coder, reviewer or tester.
    role: String,
    capabilities: Option<Vec<String>>,
}

impl Tool for AgentRegister {
    const NAME: &str = "agent_register";

    fn action(self) -> Action {
        Action::Register(Registration {
            name: self.name,
            role: self.role,
            capabilities: self.capabilities.unwrap_or_default(),
        })
    }
}

/// Keeps your claims during long work. Any other call does too.
#[derive(Deserialize, JsonSchema)]
pub(super) struct AgentHeartbeat {}

impl Tool for AgentHeartbeat {
    const NAME: &str = "agent_heartbeat";

    fn action(self) -> Action {
        Action::query(async |store, caller| {
            let unread =
                inbox::unread_count(store.db(), &caller.actor, caller.workspace(store.db(), None).await?).await?;
            Ok(Report::success("Sent a heartbeat", format!("Heard. {unread} unread.")))
        })
    }
}

/// Leaves the team. Your open tasks are handed back.
#[derive(Deserialize, JsonSchema)]
pub(super) struct AgentDeregister {}

impl Tool for AgentDeregister {
    const NAME: &str = "agent_deregister";

    fn action(self) -> Action {
        Action::operation(true, async |tx, caller| {
            lifecycle::deregister(&tx, &caller.actor).await.map(|()| Report::success("Left", "You have left."))
        })
    }
}

/// Adds an agent to your team. It does nothing until it gets a task or a message.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SpawnTeammate {
    name: String,
    role: String,
    instructions: Option<String>,
    capabilities: Option<Vec<String>>,
    /// Its share of your budget, by default 25.
    budget_percent: Option<u8>,
}

impl Tool for SpawnTeammate {
    const NAME: &str = "spawn_teammate";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let new = NewTeammate {
                name: self.name,
                role: self.role,
                instructions: self.instructions.unwrap_or_default(),
                capabilities: self.capabilities.unwrap_or_default(),
                budget_percent: self.budget_percent,
                task: caller.task,
            };
            let name = lifecycle::spawn(&tx, &caller.actor, caller.workspace(&tx, None).await?, new).await?.name;
            Ok(Report::success(format!("Spawned {name}"), format!("{name} has joined. Give it tasks by its name.")))
        })
    }
}

/// As a lead, asks an agent to shut down.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestShutdown {
    agent: String,
    reason: String,
}

impl Tool for RequestShutdown {
    const NAME: &str = "request_shutdown";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            let id = agents::named(&tx, &caller.actor, &self.agent).await?.id;
            let agent = lifecycle::request_shutdown(&tx, &caller.actor, id, &self.reason, caller.task).await?;
            let label = format!("Asked {} to shut down", agent.name);
            Ok(match agent.shutdown_id {
                Some(_) => Report::success(label, "Asked. A message will bring the answer."),
                None => Report::failure(label, super::messages::STOPPED),
            })
        })
    }
}

/// Shuts down as asked. Your open tasks are handed back.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ApproveShutdown {}

impl Tool for ApproveShutdown {
    const NAME: &str = "approve_shutdown";

    fn action(self) -> Action {
        Action::operation(true, async |tx, caller| {
            lifecycle::answer_shutdown(&tx, &caller.actor, None).await?;
            Ok(Report::success("Shut down", "You have shut down."))
        })
    }
}

/// Declines to shut down.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RejectShutdown {
    reason: String,
}

impl Tool for RejectShutdown {
    const NAME: &str = "reject_shutdown";

    fn action(self) -> Action {
        Action::operation(false, async move |tx, caller| {
            lifecycle::answer_shutdown(&tx, &caller.actor, Some(&self.reason)).await?;
            Ok(Report::success("Declined to shut down", "You stay."))
        })
    }
}
