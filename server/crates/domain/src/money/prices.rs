//! What each model's tokens cost. A model without a row has no price, and is capped by tokens.

pub use record::Model as Price;
use record::{Column, Entity};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder};

use super::Dollars;
use crate::events::{self, About};
use crate::input::Field;
use crate::jobs::{self, Change};
use crate::{Actor, Db, Error, Result, Revision, Right, Tx};

const MODEL: Field = Field { name: "model", label: "model's id", max_chars: 200 };

/// One model's prices, by prompt size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tariff(Vec<Price>);

impl Tariff {
    /// Of all the prices, those for a model. An id that ends in a date has those of the id without it.
    pub fn of(model: &str, all: &[Price]) -> Self {
        let undated = model
            .rsplit_once('-')
            .filter(|(_, date)| date.len() == 8 && date.bytes().all(|byte| byte.is_ascii_digit()));
        let named =
            |name: &str| all.iter().filter(|price| price.model.eq_ignore_ascii_case(name)).cloned().collect::<Vec<_>>();
        let exact = named(model);
        Self(if exact.is_empty() { undated.map(|(name, _)| named(name)).unwrap_or_default() } else { exact })
    }

    pub fn is_known(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn at(&self, prompt_tokens: i64) -> Option<&Price> {
        self.0.iter().rfind(|price| price.from_tokens <= prompt_tokens).or(self.0.first())
    }
}

/// By model, then by prompt size.
pub async fn list(db: &Db, actor: &Actor) -> Result<Vec<Price>> {
    actor.require(Right::View)?;
    all(db).await
}

/// Replaces the row for that model and prompt size. Calls that were already made keep their cost.
pub async fn set(tx: &Tx, actor: &Actor, price: Price, revision: Option<&str>) -> Result<Price> {
    actor.require(Right::Administer)?;
    if price.from_tokens < 0 {
        return Err(Error::invalid("fromTokens", "A prompt cannot have a negative size."));
    }
    let price = Price { model: MODEL.line(&price.model)?.to_lowercase(), ..price };
    if let Some(old) =
        Entity::delete_by_id((price.model.clone(), price.from_tokens)).exec_with_returning(tx.db()).await?
    {
        old.revision().admit(revision, "this price")?;
    }
    Entity::insert(price.clone().into_active_model()).exec_without_returning(tx.db()).await?;
    changed(tx, actor, format!("set the price of {}", price.model)).await?;
    Ok(price)
}

impl Price {
    pub fn revision(&self) -> Revision {
        Revision::of([self.input, self.output, self.cache_read, self.cache_write].map(|rate| rate.0))
    }
}

pub async fn remove(tx: &Tx, actor: &Actor, model: &str, from_tokens: i64) -> Result<()> {
    actor.require(Right::Administer)?;
    let row =
        Entity::delete_many().filter(Column::Model.eq(model.to_lowercase())).filter(Column::FromTokens.eq(from_tokens));
    if row.exec(tx.db()).await?.rows_affected == 0 {
        return Err(Error::NotFound("There is no such price.".into()));
    }
    changed(tx, actor, format!("removed the price of {model}")).await
}

pub(crate) async fn all(db: &Db) -> Result<Vec<Price>> {
    Ok(Entity::find().order_by_asc(Column::Model).order_by_asc(Column::FromTokens).all(db).await?)
}

/// The cost of these counts of tokens, each at its rate per million. Rounded up.
pub(super) fn cost<const N: usize>(parts: [(i64, Dollars); N]) -> Dollars {
    let sum: i128 = parts.into_iter().map(|(tokens, rate)| i128::from(tokens) * i128::from(rate.0)).sum();
    // Bounded so that no report from a server can overflow a tally.
    Dollars(((sum + 999_999) / 1_000_000).min(1 << 50) as i64)
}

async fn changed(tx: &Tx, actor: &Actor, summary: String) -> Result<()> {
    jobs::announce(tx, Change::Caps).await?;
    events::record(tx, About::Installation, "price.changed", actor, summary).await
}

mod record {
    use sea_orm::entity::prelude::*;

    use crate::money::Dollars;

    /// Each rate is for a million tokens.
    #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
    #[sea_orm(table_name = "prices")]
    pub struct Model {
        /// The provider's id for it, in lower case.
        #[sea_orm(primary_key, auto_increment = false)]
        pub model: String,
        /// The prompt size from which these rates apply, to the whole call.
        #[sea_orm(primary_key, auto_increment = false)]
        pub from_tokens: i64,
        pub input: Dollars,
        pub output: Dollars,
        pub cache_read: Dollars,
        pub cache_write: Dollars,
    }
    crate::store::entity!();
}
