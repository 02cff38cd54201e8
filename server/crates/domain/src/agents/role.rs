use sea_orm::entity::prelude::*;

/// A built-in role. A user's own is based on one, and works the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, strum::Display)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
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
