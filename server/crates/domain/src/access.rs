//! The one permission check.

use sea_orm::entity::prelude::*;

use crate::agents::Agent;
use crate::people::Person;
use crate::{AgentId, Error, PersonId, Result};

/// Who does something: a person, or an agent in a run that serves that person.
///
/// Only this crate makes one, from a credential, a paired chat account or a stored run.
#[derive(Clone, Debug)]
pub struct Actor {
    person: PersonId,
    standing: Standing,
    name: String,
    agent: Option<AgentId>,
}

/// How far a person is trusted. Each has the rights of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Standing {
    Viewer,
    Member,
    Approver,
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    View,
    /// Create, assign, retry and cancel tasks, and talk to the concierge.
    Work,
    Approve,
    /// Freeze agents, set one task's cap, and allow public hosts.
    Govern,
    /// Manage one's own tokens and chat accounts.
    OwnAccount,
    /// Change workspaces and settings, and name folders on the server.
    Administer,
}

impl Actor {
    pub fn require(&self, right: Right) -> Result<()> {
        if self.may(right) {
            return Ok(());
        }
        let deed = match right {
            Right::View => "see this",
            Right::Work => "start or change work",
            Right::Approve => "decide approvals",
            Right::Govern => "freeze agents, or change what they may spend and reach",
            Right::OwnAccount => "change an account",
            Right::Administer => "do this. It takes an admin",
        };
        Err(Error::Forbidden(format!("You may not {deed}.")))
    }

    pub fn may(&self, right: Right) -> bool {
        let in_person = self.agent.is_none();
        match right {
            Right::View => true,
            Right::Work => self.standing >= Standing::Member,
            Right::Approve | Right::Govern => in_person && self.standing >= Standing::Approver,
            Right::OwnAccount => in_person,
            Right::Administer => in_person && self.standing == Standing::Admin,
        }
    }

    pub fn person(&self) -> PersonId {
        self.person
    }

    /// The agent's name, or else the person's username.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn agent(&self) -> Option<AgentId> {
        self.agent
    }

    pub(crate) fn in_person(person: Person) -> Self {
        Self { person: person.id, standing: person.standing, name: person.username, agent: None }
    }

    pub(crate) fn through(self, agent: &Agent) -> Self {
        Self { name: agent.name.clone(), agent: Some(agent.id), ..self }
    }
}
