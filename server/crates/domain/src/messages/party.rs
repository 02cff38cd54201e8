use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use sea_orm::sea_query::ValueTypeErr;
use sea_orm::{DbErr, DeriveValueType, TryFromU64};

use crate::{AgentId, Db, PersonId, Result, agents, people};

/// Whoever can write a message, and has an inbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, DeriveValueType)]
#[sea_orm(value_type = "String")]
pub enum Party {
    Agent(AgentId),
    Person(PersonId),
}

impl Party {
    pub fn agent(self) -> Option<AgentId> {
        if let Self::Agent(id) = self { Some(id) } else { None }
    }

    pub fn person(self) -> Option<PersonId> {
        if let Self::Person(id) = self { Some(id) } else { None }
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agent(id) => write!(f, "agent:{id}"),
            Self::Person(id) => write!(f, "person:{id}"),
        }
    }
}

impl FromStr for Party {
    type Err = ValueTypeErr;

    fn from_str(text: &str) -> Result<Self, ValueTypeErr> {
        match text.split_once(':').map(|(kind, id)| (kind, id.parse())) {
            Some(("agent", Ok(id))) => Ok(Self::Agent(AgentId(id))),
            Some(("person", Ok(id))) => Ok(Self::Person(PersonId(id))),
            _ => Err(ValueTypeErr),
        }
    }
}

/// sea-orm asks this of every part of a key.
impl TryFromU64 for Party {
    fn try_from_u64(_: u64) -> Result<Self, DbErr> {
        Err(DbErr::ConvertFromU64("Party"))
    }
}

/// As they are called now.
pub async fn names(db: &Db, parties: &[Party]) -> Result<HashMap<Party, String>> {
    let agents: Vec<_> = parties.iter().filter_map(|party| party.agent()).collect();
    let people: Vec<_> = parties.iter().filter_map(|party| party.person()).collect();
    let agents = agents::by_ids(db, &agents).await?.into_iter().map(|agent| (Party::Agent(agent.id), agent.name));
    let people = people::by_ids(db, &people).await?.into_iter().map(|one| (Party::Person(one.id), one.username));
    Ok(agents.chain(people).collect())
}
