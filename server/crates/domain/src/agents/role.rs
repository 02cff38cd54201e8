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
    pub fn takes_tasks(self) -> bool {
        self != Self::Concierge
    }

    /// Whether it may change a checkout. The others end a task with an answer.
    pub fn writes(self) -> bool {
        matches!(self, Self::Coder | Self::Tester | Self::Devops)
    }
}
