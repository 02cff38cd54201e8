//! The agents and workspaces that pickers offer.

use cynic::{Id, Operation, QueryFragment};

use crate::{
    api::{Query, WorkspaceName, WorkspaceNames, schema},
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Agent")]
pub(crate) struct Role {
    pub(crate) id: Id,
    pub(crate) name: String,
    role: String,
    takes_tasks: bool,
    switched_off: bool,
    workspace: Option<WorkspaceName>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
pub(crate) struct Sources {
    pub(crate) agents: Vec<Role>,
    #[arguments(first: 200)]
    pub(crate) workspaces: WorkspaceNames,
}

impl Role {
    pub(crate) fn works_in(&self, workspace: &Id) -> bool {
        self.workspace.as_ref().is_none_or(|own| own.id == *workspace)
    }
}

impl Sources {
    pub(crate) fn query() -> Query<Self> {
        Query::new(|| Operation::query(()), Change::concerns_no_task)
    }
}

/// Each agent that can take a task there, labelled with its name. A role stands for the first of Muster's own.
pub(crate) fn assignee_choices(agents: &[Role], workspace: &Id) -> Vec<(String, String)> {
    let mut choices = Vec::new();
    for agent in agents.iter().filter(|agent| agent.takes_tasks && !agent.switched_off && agent.works_in(workspace)) {
        let is_first = agent.workspace.is_none() && choices.iter().all(|(role, _)| *role != agent.role);
        choices.push((if is_first { agent.role.clone() } else { format!("@{}", agent.name) }, agent.name.clone()));
    }
    choices
}

/// Each agent's id, labelled with its name.
pub(crate) fn agent_choices(agents: &[Role]) -> Vec<(String, String)> {
    agents.iter().map(|agent| (agent.id.inner().into(), agent.name.clone())).collect()
}
