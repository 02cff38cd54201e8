//! One switch that stops every agent. Nothing is lost: each run goes on from its last recorded step afterwards.

use chrono::Utc;
pub use record::Model as Freeze;
use record::{ActiveModel, Entity};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, EntityTrait};

use crate::events::{self, About};
use crate::jobs::{self, Change};
use crate::{Actor, Db, Result, Right, Tx, money};

/// Model calls and commands that are under way are cut off.
pub async fn begin(tx: &Tx, actor: &Actor) -> Result<()> {
    actor.require(Right::Govern)?;
    if current(tx).await?.is_some() {
        return Ok(());
    }
    ActiveModel { id: NotSet, by: Set(actor.name().into()), since: Set(Utc::now()) }.insert(tx.db()).await?;
    jobs::recall_agents(tx).await?;
    money::charge_cut_off_calls(tx).await?;
    events::record(tx, About::Everyone, "agents.frozen", actor, "froze all agents".into()).await
}

pub async fn lift(tx: &Tx, actor: &Actor) -> Result<()> {
    actor.require(Right::Govern)?;
    if Entity::delete_many().exec(tx.db()).await?.rows_affected == 0 {
        return Ok(());
    }
    jobs::announce(tx, Change::Go).await?;
    events::record(tx, About::Everyone, "agents.resumed", actor, "let the agents go on".into()).await
}

pub async fn current(db: &Db) -> Result<Option<Freeze>> {
    Ok(Entity::find().one(db).await?)
}

impl Freeze {
    pub fn reason(&self) -> String {
        format!("{} has frozen all agents.", self.by)
    }
}

mod record {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "freezes")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        /// A username.
        pub by: String,
        pub since: DateTimeUtc,
    }
    crate::store::entity!();
}
