//! The roles that a task can be given to.

use cynic::{Id, QueryFragment};

use crate::api::schema;

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Agent")]
pub(crate) struct Role {
    pub(crate) id: Id,
    pub(crate) name: String,
    role: String,
    takes_tasks: bool,
}

/// Each role that takes tasks, labelled with the name of the agent that would get them.
pub(crate) fn role_choices(agents: &[Role]) -> Vec<(String, String)> {
    let mut choices = Vec::new();
    for agent in agents.iter().filter(|agent| agent.takes_tasks) {
        if choices.iter().all(|(role, _)| *role != agent.role) {
            choices.push((agent.role.clone(), agent.name.clone()));
        }
    }
    choices
}

/// Each agent's id, labelled with its name.
pub(crate) fn agent_choices(agents: &[Role]) -> Vec<(String, String)> {
    agents.iter().map(|agent| (agent.id.inner().into(), agent.name.clone())).collect()
}
