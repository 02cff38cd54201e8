//! The roles that a task can be given to.

use cynic::QueryFragment;

use crate::{api::schema, words};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Agent")]
pub(crate) struct Role {
    role: String,
    takes_tasks: bool,
}

/// Each role that takes tasks, once, with its label.
pub(crate) fn role_choices(agents: &[Role]) -> Vec<(String, String)> {
    let mut choices = Vec::new();
    for agent in agents.iter().filter(|agent| agent.takes_tasks) {
        let choice = (agent.role.clone(), words::capitalised(&agent.role));
        if !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    choices
}
