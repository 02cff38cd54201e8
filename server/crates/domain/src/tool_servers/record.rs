pub(super) mod server {
    use sea_orm::entity::prelude::*;

    use crate::ToolServerId;
    use crate::tool_servers::Address;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "tool_servers")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: ToolServerId,
        /// It is part of its tools' names, so it never changes.
        pub name: String,
        pub address: crate::Json<Address>,
        /// Each variable or header, with its sealed value.
        pub(crate) sealed_secrets: crate::Json<Vec<(String, String)>>,
        pub timeout_seconds: i32,
        /// The last thing that went wrong since an admin saved or refreshed it.
        pub problem: Option<String>,
        pub problem_at: Option<DateTimeUtc>,
    }
    crate::store::entity!();
}

pub(super) mod tool {
    use sea_orm::entity::prelude::*;

    use crate::tool_servers::Definition;
    use crate::{ServerToolId, ToolServerId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "server_tools")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = true)]
        pub id: ServerToolId,
        pub server_id: ToolServerId,
        /// The name that models know it by.
        pub offered_as: String,
        pub definition: crate::Json<Definition>,
        /// Its server still has it. One that is gone keeps its grants, in case it comes back.
        pub listed: bool,
        /// It is called without asking a person.
        pub safe: bool,
    }
    crate::store::entity!();
}

pub(super) mod grant {
    use sea_orm::entity::prelude::*;

    use crate::{RoleId, ServerToolId};

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "tool_grants")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub role_id: RoleId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub tool_id: ServerToolId,
    }
    crate::store::entity!();
}
