//! Outside MCP servers that an admin has connected, the tools found on them, and who may call those.

mod access;
mod catalog;
mod definition;
mod endpoint;
mod record;

use std::time::Duration;

pub use access::{Access, Granted, find_granted, granted_to, roles_of, set_access};
pub use catalog::{find_tool, note_problem, note_tools, tools_of};
pub use definition::Definition;
pub use endpoint::{Address, Endpoint, SecretChoice};
pub use record::server::Model as ToolServer;
use record::server::{ActiveModel, Column, Entity};
pub use record::tool::Model as ServerTool;
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder};

use crate::events::{self, About, By};
use crate::{Actor, Db, Error, Json, Result, Revision, Right, Store, ToolServerId, Tx};

const MAX_SERVERS: u64 = 100;
const MAX_NAME_CHARS: usize = 24;
const DEFAULT_TIMEOUT_SECONDS: i32 = 120;
const MAX_TIMEOUT_SECONDS: i32 = 3600;

#[async_trait::async_trait]
pub trait ToolServerProbe: Send + Sync {
    /// Connects, and lists its tools. The error is a sentence for a person. Neither holds any of its secrets.
    async fn list_tools(&self, endpoint: &Endpoint) -> Result<Vec<Definition>, String>;

    /// Closes its idle connections.
    fn hang_up(&self, server: ToolServerId);
}

#[derive(Debug)]
pub struct ServerChoice {
    /// Without one, it is a new server.
    pub id: Option<ToolServerId>,
    pub name: String,
    pub command: Option<String>,
    pub url: Option<String>,
    /// Left out, they all stay.
    pub secrets: Option<Vec<SecretChoice>>,
    pub timeout_seconds: Option<i32>,
    pub revision: Option<String>,
}

/// By name.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<ToolServer>> {
    actor.require(Right::Administer)?;
    Ok(Entity::find().order_by_asc(Column::Name).all(db).await?)
}

/// Keeps the choice only if the server answers. At another command or URL, none of its tools is safe any more.
pub async fn save(
    store: &Store,
    probe: &dyn ToolServerProbe,
    actor: &Actor,
    choice: ServerChoice,
) -> Result<ToolServer> {
    actor.require(Right::Administer)?;
    let (name, old) = (name(&choice.name)?, admit(store.db(), &choice).await?);
    let timeout = timeout(choice.timeout_seconds.or(old.as_ref().map(|old| old.timeout_seconds)))?;
    let endpoint = Endpoint::chosen(store, &choice, old.as_ref())?;
    let found =
        probe.list_tools(&endpoint).await.map_err(|problem| Error::invalid(endpoint.address.field(), problem))?;
    let row = ActiveModel {
        name: Set(name),
        sealed_secrets: Set(endpoint.sealed_secrets(store)?),
        address: Set(Json(endpoint.address)),
        timeout_seconds: Set(timeout),
        ..Default::default()
    };
    let by = actor.clone();
    let save = async move |tx: Tx| {
        let old = admit(&tx, &choice).await?;
        let (server, verb) = match &old {
            Some(old) => (ActiveModel { id: Set(old.id), ..row }.update(tx.db()).await?, "changed"),
            None => (row.insert(tx.db()).await?, "connected"),
        };
        if old.is_some_and(|old| old.address != server.address) {
            catalog::distrust(&tx, server.id).await?;
        }
        record(&tx, "tool_server.saved", &by, format!("{verb} the tool server {}", server.name)).await?;
        catalog::take_stock(&tx, &server, found).await
    };
    store.write(save).await.inspect(|server| probe.hang_up(server.id))
}

/// Lists its tools again. If it does not answer, they stay as they are, and that is its `problem`.
pub async fn refresh(
    store: &Store,
    probe: &dyn ToolServerProbe,
    actor: &Actor,
    id: ToolServerId,
) -> Result<ToolServer> {
    actor.require(Right::Administer)?;
    let asked = get(store.db(), id).await?;
    let found = probe.list_tools(&asked.endpoint(store)?).await;
    probe.hang_up(id);
    let keep = async move |tx: Tx| match (get(&tx, id).await?, found) {
        (server, _) if server.revision() != asked.revision() => Ok(server),
        (server, Ok(found)) => catalog::take_stock(&tx, &server, found).await,
        (_, Err(problem)) => {
            note_problem(&tx, id, &problem).await?;
            get(&tx, id).await
        }
    };
    store.write(keep).await
}

/// With its tools and their grants.
pub async fn remove(store: &Store, probe: &dyn ToolServerProbe, actor: &Actor, id: ToolServerId) -> Result<()> {
    actor.require(Right::Administer)?;
    let by = actor.clone();
    let remove = async move |tx: Tx| {
        let server = get(&tx, id).await?;
        catalog::forget(&tx, tools_of(&tx, &[id]).await?.iter().map(|tool| tool.id).collect()).await?;
        Entity::delete_by_id(id).exec(tx.db()).await?;
        record(&tx, "tool_server.removed", &by, format!("removed the tool server {}", server.name)).await
    };
    store.write(remove).await.inspect(|()| probe.hang_up(id))
}

impl ToolServer {
    pub fn secret_names(&self) -> impl Iterator<Item = &str> {
        self.sealed_secrets.iter().map(|(name, _)| name.as_str())
    }

    /// For one call.
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unsigned_abs().into())
    }

    pub fn revision(&self) -> Revision {
        Revision::of((self.id, &*self.address, &*self.sealed_secrets, self.timeout_seconds))
    }
}

async fn get(db: &Db, id: ToolServerId) -> Result<ToolServer> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::NotFound("There is no such tool server.".into()))
}

/// Gives the server that the choice would replace.
async fn admit(db: &Db, choice: &ServerChoice) -> Result<Option<ToolServer>> {
    let name = name(&choice.name)?;
    if let Some(id) = choice.id {
        let old = get(db, id).await?;
        old.revision().admit(choice.revision.as_deref(), "this tool server")?;
        if old.name != name {
            return Err(Error::invalid("name", "Its tools are named after it, so its name cannot change."));
        }
        return Ok(Some(old));
    }
    if Entity::find().filter(Column::Name.eq(&name)).one(db).await?.is_some() {
        return Err(Error::invalid("name", format!("There is a tool server named {name} already.")));
    }
    if Entity::find().count(db).await? >= MAX_SERVERS {
        return Err(Error::Limit {
            field: "name",
            message: format!("There can be {MAX_SERVERS} tool servers at most."),
        });
    }
    Ok(None)
}

/// It has no underscore, so the tools of two servers never get the same name.
fn name(typed: &str) -> Result<String> {
    let name = typed.trim().to_lowercase();
    if (1..=MAX_NAME_CHARS).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Ok(name);
    }
    Err(Error::invalid("name", format!("A name has 1 to {MAX_NAME_CHARS} of a to z, digits and hyphens.")))
}

fn timeout(seconds: Option<i32>) -> Result<i32> {
    Some(seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS))
        .filter(|seconds| (1..=MAX_TIMEOUT_SECONDS).contains(seconds))
        .ok_or_else(|| Error::invalid("timeoutSeconds", format!("A time limit is 1 to {MAX_TIMEOUT_SECONDS} seconds.")))
}

async fn record(tx: &Tx, kind: &str, by: impl Into<By<'_>>, summary: String) -> Result<()> {
    events::record(tx, About::Installation, kind, by, summary).await
}
