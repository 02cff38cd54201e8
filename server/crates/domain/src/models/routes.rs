//! Which model an agent uses, and which it falls back on.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{Endpoint, FIXED, Models, changed, record};
use crate::agents::{self, roles};
use crate::money::prices::{self, Tariff};
use crate::{Actor, AgentId, Db, Error, ModelId, Result, Right, Tx};

/// A model that a run may call.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub endpoint: Endpoint,
    /// In tokens, if someone has said.
    pub context_window: Option<i64>,
    pub tariff: Tariff,
}

impl Models {
    /// The agent's own model, or else its role's, or else the default; then the fallbacks. Empty if none is set.
    pub async fn route(&self, agent: AgentId) -> Result<Vec<Candidate>> {
        let db = self.store.db();
        let (all, prices) = tokio::try_join!(self.all(), prices::all(db))?;
        let mut chosen = None;
        if all.iter().any(|model| model.id != FIXED) {
            let agent = agents::get(db, agent).await?;
            chosen = agent.model_id.or(roles::named(db, &agent.role_name).await?.model_id);
        }
        let first = all.iter().find(|model| chosen.map_or(model.is_default, |id| model.id == id));
        let mut fallbacks: Vec<_> = all.iter().filter(|model| model.fallback_position.is_some()).collect();
        fallbacks.retain(|model| first.is_none_or(|first| first.id != model.id));
        fallbacks.sort_by_key(|model| model.fallback_position);
        let candidates = first.into_iter().chain(fallbacks).map(|model| Candidate {
            tariff: Tariff::of(&model.endpoint.name, &prices),
            endpoint: model.endpoint.clone(),
            context_window: model.context_window,
        });
        Ok(candidates.collect())
    }

    pub async fn make_default(&self, actor: &Actor, id: ModelId) -> Result<()> {
        actor.require(Right::Administer)?;
        self.refuse_if_fixed()?;
        let actor = actor.clone();
        let choose = async move |tx: Tx| {
            let name = stored(&tx, id).await?.name;
            record::Entity::update_many()
                .col_expr(record::Column::IsDefault, record::Column::Id.eq(id))
                .exec(tx.db())
                .await?;
            changed(&tx, &actor, format!("made {name} the default model")).await
        };
        self.store.write(choose).await
    }
}

/// The models to try, in order, when an agent's own is down or out of quota.
pub async fn set_fallbacks(tx: &Tx, actor: &Actor, ids: &[ModelId]) -> Result<()> {
    actor.require(Right::Administer)?;
    let position = |position: Option<i64>| {
        record::Entity::update_many().col_expr(record::Column::FallbackPosition, position.into())
    };
    position(None).exec(tx.db()).await?;
    for (index, &id) in (0..).zip(ids) {
        position(Some(index)).filter(record::Column::Id.eq(stored(tx, id).await?.id)).exec(tx.db()).await?;
    }
    changed(tx, actor, "changed the fallback models".into()).await
}

/// With `None`, the role goes back to the default.
pub async fn set_for_role(tx: &Tx, actor: &Actor, role: &str, model: Option<ModelId>) -> Result<()> {
    actor.require(Right::Administer)?;
    let role = roles::named(tx, role).await?;
    let name = match model {
        Some(id) => format!("the model {}", stored(tx, id).await?.name),
        None => "the default model".into(),
    };
    roles::set_model(tx, &role, model).await?;
    changed(tx, actor, format!("gave the {} role {name}", role.name)).await
}

/// Roles and agents that used it go back to the default.
pub async fn remove(tx: &Tx, actor: &Actor, id: ModelId) -> Result<()> {
    actor.require(Right::Administer)?;
    let model = stored(tx, id).await?;
    agents::forget_model(tx, id).await?;
    record::Entity::delete_by_id(id).exec(tx.db()).await?;
    if model.is_default && record::Entity::find().one(tx.db()).await?.is_some() {
        return Err(Error::Conflict(format!("{} is the default model. Make another the default first.", model.name)));
    }
    changed(tx, actor, format!("removed the model {}", model.name)).await
}

pub(crate) async fn stored(db: &Db, id: ModelId) -> Result<record::Model> {
    let missing = if id == FIXED {
        "That model is set by MUSTER_MODEL, and is always the default."
    } else {
        "There is no such model."
    };
    record::Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::NotFound(missing.into()))
}
