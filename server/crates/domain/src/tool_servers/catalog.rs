//! Keeping the stored tools in step with what their server lists.

use std::collections::BTreeMap;

use chrono::Utc;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::record::tool::{ActiveModel, Column, Entity};
use super::record::{grant, server};
use super::{Definition, ServerTool, ToolServer, record, roles_of};
use crate::events::SERVER;
use crate::{Db, Json, Result, ServerToolId, Store, ToolServerId, Tx, abridge};

const MAX_TOOLS: usize = 1000;
const NAMES_CHARS: usize = 500;

/// By the name that models know it by, which [`Definition::offered_as`] gives.
pub async fn find_tool(db: &Db, offered_as: &str) -> Result<Option<ServerTool>> {
    Ok(Entity::find().filter(Column::OfferedAs.eq(offered_as)).one(db).await?)
}

/// By name.
pub async fn tools_of(db: &Db, servers: &[ToolServerId]) -> Result<Vec<ServerTool>> {
    let tools = Entity::find().filter(Column::ServerId.is_in(servers.iter().copied()));
    Ok(tools.order_by_asc(Column::OfferedAs).all(db).await?)
}

/// For what a server lists just before a call. It takes a write only if that is news.
pub async fn note_tools(store: &Store, server: &ToolServer, found: Vec<Definition>) -> Result<()> {
    let (found, stored) = (Listing::of(server, found).usable, tools_of(store.db(), &[server.id]).await?);
    let listed = || stored.iter().filter(|tool| tool.listed);
    if listed().count() == found.len() && listed().all(|tool| found.get(&tool.offered_as) == Some(&tool.definition)) {
        return Ok(());
    }
    let asked = server.clone();
    let note = async move |tx: Tx| match server::Entity::find_by_id(asked.id).one(tx.db()).await? {
        Some(server) if server.revision() == asked.revision() => replace(&tx, &server, found).await,
        _ => Ok(()),
    };
    store.write(note).await
}

/// Does nothing for a server that has been removed.
pub async fn note_problem(tx: &Tx, id: ToolServerId, problem: &str) -> Result<()> {
    let Some(server) = server::Entity::find_by_id(id).one(tx.db()).await? else { return Ok(()) };
    if server.problem.as_deref() != Some(problem) {
        record(tx, "tool_server.failed", SERVER, format!("had trouble with the tool server {}", server.name)).await?;
    }
    set_problem(tx, id, Some(problem.into())).await.map(drop)
}

/// For what a server lists when an admin asks, which also clears its last problem.
pub(super) async fn take_stock(tx: &Tx, server: &ToolServer, found: Vec<Definition>) -> Result<ToolServer> {
    let Listing { usable, left_out } = Listing::of(server, found);
    replace(tx, server, usable).await?;
    let problem = (!left_out.is_empty()).then(|| {
        let names = abridge(&left_out.join(", "), NAMES_CHARS);
        format!("Left out for an unusable name, for their size, or as more than {MAX_TOOLS} tools: {names}")
    });
    set_problem(tx, server.id, problem).await
}

pub(super) async fn distrust(tx: &Tx, server: ToolServerId) -> Result<()> {
    let tools = Entity::update_many().filter(Column::ServerId.eq(server));
    tools.col_expr(Column::Safe, false.into()).exec(tx.db()).await?;
    Ok(())
}

pub(super) async fn forget(tx: &Tx, tools: Vec<ServerToolId>) -> Result<()> {
    grant::Entity::delete_many().filter(grant::Column::ToolId.is_in(tools.clone())).exec(tx.db()).await?;
    Entity::delete_many().filter(Column::Id.is_in(tools)).exec(tx.db()).await?;
    Ok(())
}

#[derive(Default)]
struct Listing {
    /// By the name that each is offered as.
    usable: BTreeMap<String, Definition>,
    left_out: Vec<String>,
}

impl Listing {
    fn of(server: &ToolServer, found: Vec<Definition>) -> Self {
        let mut listing = Self::default();
        for tool in found {
            let offered_as = tool.offered_as(&server.name);
            if tool.is_usable() && listing.usable.len() < MAX_TOOLS && !listing.usable.contains_key(&offered_as) {
                listing.usable.insert(offered_as, tool);
            } else {
                listing.left_out.push(format!("{:?}", tool.name));
            }
        }
        listing
    }
}

async fn replace(tx: &Tx, server: &ToolServer, mut found: BTreeMap<String, Definition>) -> Result<()> {
    let (granted, mut changed, mut gone) = (roles_of(tx, &[server.id]).await?, Vec::new(), Vec::new());
    for tool in tools_of(tx, &[server.id]).await? {
        let row = |listed| ActiveModel { id: Set(tool.id), listed: Set(listed), ..Default::default() };
        let row = match found.remove(&tool.offered_as) {
            Some(now) if now != *tool.definition => {
                changed.push(now.name.clone());
                ActiveModel { definition: Set(Json(now)), safe: Set(false), ..row(true) }
            }
            None if !granted.contains_key(&tool.id) => {
                gone.push(tool.id);
                continue;
            }
            same if same.is_some() == tool.listed => continue,
            same => row(same.is_some()),
        };
        row.update(tx.db()).await?;
    }
    forget(tx, gone).await?;
    for (offered_as, definition) in found {
        let row = ActiveModel {
            id: NotSet,
            server_id: Set(server.id),
            offered_as: Set(offered_as),
            definition: Set(Json(definition)),
            listed: Set(true),
            safe: Set(false),
        };
        Entity::insert(row).exec_without_returning(tx.db()).await?;
    }
    if changed.is_empty() {
        return Ok(());
    }
    let names = abridge(&changed.join(", "), NAMES_CHARS);
    let summary = format!("found that {} has changed these tools, which now ask a person: {names}", server.name);
    record(tx, "tool_server.tools_changed", SERVER, summary).await
}

async fn set_problem(tx: &Tx, id: ToolServerId, problem: Option<String>) -> Result<ToolServer> {
    let problem_at = Set(problem.as_ref().map(|_| Utc::now()));
    Ok(server::ActiveModel { id: Set(id), problem: Set(problem), problem_at, ..Default::default() }
        .update(tx.db())
        .await?)
}
