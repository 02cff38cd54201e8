//! Which roles may call a tool, and whether they have to ask a person first.

use std::collections::{BTreeMap, HashMap};

use sea_orm::ActiveValue::Set;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select,
};

use super::record::grant::{ActiveModel, Column, Entity};
use super::record::{server, tool};
use super::{ServerTool, ToolServer, find_tool, record};
use crate::agents::roles;
use crate::input::within_limit;
use crate::{Actor, Db, Error, Result, Right, RoleId, ServerToolId, ToolServerId, Tx};

/// With Muster's own, that stays within the 128 tools that OpenAI's API takes.
const MAX_PER_ROLE: u64 = 64;
const MAX_AT_ONCE: usize = 1000;

/// `None` leaves a field as it is.
#[derive(Clone, Debug)]
pub struct Access {
    pub tool: ServerToolId,
    /// In place of those that have it.
    pub roles: Option<Vec<String>>,
    pub safe: Option<bool>,
    pub revision: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Granted {
    pub server: ToolServer,
    pub tool: ServerTool,
}

/// Runs that have begun get no new tool, but lose one at once.
pub async fn set_access(tx: &Tx, actor: &Actor, changes: Vec<Access>) -> Result<Vec<ServerTool>> {
    actor.require(Right::Administer)?;
    within_limit("tools", changes.len(), MAX_AT_ONCE)?;
    let mut tools = Vec::new();
    for access in changes {
        let found = tool::Entity::find_by_id(access.tool).one(tx.db()).await?;
        let mut tool = found.ok_or_else(|| Error::NotFound("There is no such tool.".into()))?;
        tool.revision().admit(access.revision.as_deref(), "this tool")?;
        if let Some(roles) = access.roles {
            grant(tx, actor, &tool, &roles).await?;
        }
        if let Some(safe) = access.safe.filter(|&safe| safe != tool.safe) {
            tool =
                tool::ActiveModel { id: Set(tool.id), safe: Set(safe), ..Default::default() }.update(tx.db()).await?;
            let mark = if safe { "safe" } else { "one that asks a person" };
            record(tx, "tool_server.marked", actor, format!("marked the tool {} as {mark}", tool.offered_as)).await?;
        }
        tools.push(tool);
    }
    Ok(tools)
}

/// Those that their servers still list, by name.
pub async fn granted_to(db: &Db, role: RoleId) -> Result<Vec<ServerTool>> {
    let ids = of_role(role).select_only().column(Column::ToolId).into_query();
    let tools = tool::Entity::find().filter(tool::Column::Id.in_subquery(ids)).filter(tool::Column::Listed.eq(true));
    Ok(tools.order_by_asc(tool::Column::OfferedAs).all(db).await?)
}

/// The tool of this name, if the role may call it now.
pub async fn find_granted(db: &Db, role: RoleId, offered_as: &str) -> Result<Option<Granted>> {
    let Some(tool) = find_tool(db, offered_as).await? else { return Ok(None) };
    let (grant, server) = tokio::try_join!(
        Entity::find_by_id((role, tool.id)).one(db),
        server::Entity::find_by_id(tool.server_id).one(db)
    )?;
    Ok(grant.and(server).map(|server| Granted { server, tool }))
}

/// For each of the servers' tools that is granted, the roles that have it.
pub async fn roles_of(db: &Db, servers: &[ToolServerId]) -> Result<HashMap<ServerToolId, Vec<RoleId>>> {
    let tools = tool::Entity::find().filter(tool::Column::ServerId.is_in(servers.iter().copied()));
    let ids = tools.select_only().column(tool::Column::Id).into_query();
    let mut roles: HashMap<_, Vec<_>> = HashMap::new();
    for grant in Entity::find().filter(Column::ToolId.in_subquery(ids)).all(db).await? {
        roles.entry(grant.tool_id).or_default().push(grant.role_id);
    }
    Ok(roles)
}

async fn grant(tx: &Tx, actor: &Actor, tool: &ServerTool, names: &[String]) -> Result<()> {
    within_limit("roles", names.len(), MAX_AT_ONCE)?;
    let mut wanted = BTreeMap::new();
    for name in names {
        let role = roles::named(tx, name).await?;
        wanted.insert(role.id, role.name);
    }
    let before = Entity::find().filter(Column::ToolId.eq(tool.id)).order_by_asc(Column::RoleId).all(tx.db()).await?;
    if before.iter().map(|grant| &grant.role_id).eq(wanted.keys()) {
        return Ok(());
    }
    Entity::delete_many().filter(Column::ToolId.eq(tool.id)).exec(tx.db()).await?;
    for (&role, name) in &wanted {
        if of_role(role).count(tx.db()).await? >= MAX_PER_ROLE {
            let message = format!("A role can have {MAX_PER_ROLE} outside tools, and {name} would have more.");
            return Err(Error::Limit { field: "roles", message });
        }
        Entity::insert(ActiveModel { role_id: Set(role), tool_id: Set(tool.id) })
            .exec_without_returning(tx.db())
            .await?;
    }
    let whom = if wanted.is_empty() { "no role".into() } else { Vec::from_iter(wanted.into_values()).join(", ") };
    record(tx, "tool_server.granted", actor, format!("granted the tool {} to {whom}", tool.offered_as)).await
}

fn of_role(role: RoleId) -> Select<Entity> {
    Entity::find().filter(Column::RoleId.eq(role))
}
