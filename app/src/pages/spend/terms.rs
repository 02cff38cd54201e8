//! The prices, and what can be given a cap. Asked for apart, since a model call changes none of it.

use cynic::QueryFragment;

use super::prices::Price;
use crate::{
    api::{PersonNames, WorkspaceNames, schema},
    components::{CapScope, CapSubject, Role},
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
pub(super) struct Terms {
    pub(super) prices: Vec<Price>,
    agents: Vec<Role>,
    #[arguments(first: 200)]
    workspaces: WorkspaceNames,
    #[arguments(first: 200)]
    people: PersonNames,
}

impl Terms {
    pub(super) fn subjects(self) -> Vec<CapSubject> {
        let every = [
            ("Everything together", CapScope::Everything),
            ("Each task", CapScope::Task),
            ("Each workspace", CapScope::Workspace),
            ("Each agent", CapScope::Agent),
            ("Each person", CapScope::Person),
        ];
        let one = |kind, scope, id, name| CapSubject { label: format!("{kind}: {name}"), scope, id: Some(id) };
        let mut choices = Vec::from(every.map(|(label, scope)| CapSubject { label: label.into(), scope, id: None }));
        for workspace in self.workspaces.nodes {
            choices.push(one("Workspace", CapScope::Workspace, workspace.id, workspace.name));
        }
        for agent in self.agents {
            choices.push(one("Agent", CapScope::Agent, agent.id, agent.name));
        }
        for person in self.people.nodes {
            choices.push(one("Person", CapScope::Person, person.id, person.name));
        }
        choices
    }
}
