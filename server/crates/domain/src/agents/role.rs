use sea_orm::entity::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, strum::Display, strum::EnumString)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Concierge,
    Lead,
    Coder,
    Reviewer,
    Tester,
    Architect,
    Pm,
    Security,
    Devops,
}

impl Role {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as sea_orm::Iterable>::iter()
    }

    /// As a person or a model spelled it.
    pub(crate) fn named(name: &str) -> crate::Result<Self> {
        name.trim().parse().map_err(|_| {
            let roles: Vec<_> = Self::all().filter(|role| role.takes_tasks()).map(|role| role.to_string()).collect();
            crate::Error::invalid("role", format!("There is no such role. Choose from {}.", roles.join(", ")))
        })
    }

    pub fn takes_tasks(self) -> bool {
        self != Self::Concierge
    }

    /// Whether its work is to write plans, which may have tasks for others.
    pub fn plans(self) -> bool {
        matches!(self, Self::Lead | Self::Architect | Self::Pm)
    }

    /// Whether it may change a checkout. The others end a task with an answer.
    pub fn writes(self) -> bool {
        matches!(self, Self::Coder | Self::Tester | Self::Devops)
    }
}
