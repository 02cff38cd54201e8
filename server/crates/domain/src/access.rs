//! The one permission check. A person's standing says what they may do, and their [`Reach`] says where.

use sea_orm::entity::prelude::*;
use serde::{Deserialize, Serialize};

use crate::agents::Agent;
use crate::messages::Party;
use crate::people::Person;
use crate::{AgentId, Error, PersonId, Reach, Result, WorkspaceId};

/// Who does something: a person, or an agent in a run that serves that person.
///
/// Only this crate makes one, from a credential, a paired chat account or a stored run.
#[derive(Clone, Debug)]
pub struct Actor {
    person: PersonId,
    standing: Standing,
    reach: Reach,
    name: String,
    agent: Option<AgentId>,
    sponsor: Option<AgentId>,
    scope: Scope,
    /// The id of the login that they came by.
    login: Option<String>,
}

/// How far a person is trusted. Each has the rights of those before it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    EnumIter,
    DeriveActiveEnum,
    Serialize,
    Deserialize,
    strum::Display,
)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    Viewer,
    Member,
    Approver,
    Admin,
}

/// What a token or a run is held to, within the rights that its person has at the time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    pub standing: Option<Standing>,
    pub workspaces: Option<Vec<WorkspaceId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    View,
    /// Create, assign, retry and cancel tasks, answer their questions, and talk to the concierge.
    Work,
    Approve,
    /// Freeze agents, set one task's cap, and allow public hosts.
    Govern,
    /// Manage one's own password, logins, tokens and chats. Each of those leads to all of the person's rights.
    OwnAccount,
    /// Change people, workspaces and settings, and name folders on the server.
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
            Right::OwnAccount => "use or change an account. It takes a login, or a token without a scope",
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
            Right::OwnAccount => in_person && self.scope == Scope::default(),
            Right::Administer => in_person && self.standing == Standing::Admin,
        }
    }

    pub fn sees(&self, workspace: WorkspaceId) -> bool {
        self.reach.holds(workspace)
    }

    pub fn reach(&self) -> &Reach {
        &self.reach
    }

    pub fn person(&self) -> PersonId {
        self.person
    }

    pub fn standing(&self) -> Standing {
        self.standing
    }

    /// The agent's name, or else the person's username.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn agent(&self) -> Option<AgentId> {
        self.agent
    }

    /// Who is charged for a teammate's calls too.
    pub fn sponsor(&self) -> Option<AgentId> {
        self.sponsor
    }

    /// Whose inbox is theirs.
    pub fn party(&self) -> Party {
        self.agent.map_or(Party::Person(self.person), Party::Agent)
    }

    /// For what only an agent can do.
    pub fn as_agent(&self) -> Result<AgentId> {
        self.agent.ok_or_else(|| Error::Forbidden("Only an agent can do that.".into()))
    }

    pub(crate) fn scope(&self) -> &Scope {
        &self.scope
    }

    pub(crate) fn login(&self) -> Option<&str> {
        self.login.as_deref()
    }

    pub(crate) fn in_person(person: Person, reach: Reach) -> Self {
        let Person { id, standing, username, .. } = person;
        Self {
            person: id,
            standing,
            reach,
            name: username,
            agent: None,
            sponsor: None,
            scope: Scope::default(),
            login: None,
        }
    }

    pub(crate) fn by_login(self, login: String) -> Self {
        Self { login: Some(login), ..self }
    }

    /// An admin's rights are over the whole installation, so within some workspaces an admin is an approver.
    pub(crate) fn within(self, scope: Scope) -> Self {
        let limits = [scope.standing, scope.workspaces.as_ref().map(|_| Standing::Approver)];
        let standing = limits.into_iter().flatten().fold(self.standing, Standing::min);
        let reach = self.reach.among(scope.workspaces.as_deref());
        Self { standing, reach, scope, ..self }
    }

    /// A task's agent sees only the task's workspace, since every member there can read its transcript.
    pub(crate) fn through(self, agent: &Agent, workspace: Option<WorkspaceId>) -> Self {
        let scope = Scope { standing: None, workspaces: workspace.map(|id| vec![id]) };
        Self { name: agent.name.clone(), agent: Some(agent.id), sponsor: agent.sponsor_id, ..self.within(scope) }
    }
}
