//! Programs that speak the Agent Client Protocol, such as Claude Code or Codex. An agent may run as one.

mod edit;
mod login;
mod presets;
mod record;

pub use edit::{ProgramChoice, USUAL_TIME_LIMIT_SECONDS, remove, save};
pub use login::Login;
pub use presets::{PRESETS, Preset};
pub use record::Model as Program;
use record::{Column, Entity};
use sea_orm::{EntityTrait, QueryOrder};

use crate::events::{self, About};
use crate::jobs::{self, Change};
use crate::money::Tab;
use crate::{Actor, AgentId, Db, Error, ProgramId, Result, Right, Store, Tx, agents};

#[async_trait::async_trait]
pub trait ProgramProbe: Send + Sync {
    /// Whether the sandbox would take it. Returns its hosts as they are stored.
    fn check(&self, program: &Program, login: &Login) -> Result<Vec<String>>;

    /// Starts it in an empty folder, and has it answer one short prompt. The error is a sentence for a person.
    async fn try_out(&self, program: &Program, tab: Tab) -> Result<(), String>;
}

/// Oldest first.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<Program>> {
    actor.require(Right::Administer)?;
    Ok(Entity::find().order_by_asc(Column::Id).all(db).await?)
}

pub async fn of_agent(db: &Db, agent: AgentId) -> Result<Option<Program>> {
    let Some(id) = agents::get(db, agent).await?.program_id else { return Ok(None) };
    Ok(Entity::find_by_id(id).one(db).await?)
}

/// If it answers, work that was waiting for it goes on.
pub async fn test(store: &Store, probe: &dyn ProgramProbe, actor: &Actor, id: ProgramId) -> Result<Program> {
    actor.require(Right::Administer)?;
    let program = get(store.db(), id).await?;
    let tab = Tab::for_test(store, actor.person(), program.name.clone()).await?;
    probe.try_out(&program, tab).await.map_err(|problem| Error::invalid("program", problem))?;
    store.write(async |tx| jobs::announce(&tx, Change::Settings).await).await.map(|()| program)
}

pub(crate) async fn get(db: &Db, id: ProgramId) -> Result<Program> {
    Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::NotFound("There is no such program.".into()))
}

/// Runs that wait for a program, and those under way, take up the change at once.
pub(crate) async fn changed(tx: &Tx, actor: &Actor, summary: String) -> Result<()> {
    jobs::announce(tx, Change::Settings).await?;
    events::record(tx, About::Installation, "program.changed", actor, summary).await
}
