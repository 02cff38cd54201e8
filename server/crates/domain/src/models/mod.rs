//! The models that agents can use: added in the dashboard, or named by variables, which win.

mod endpoint;
mod record;
mod routes;

use std::sync::Arc;

pub use endpoint::{Endpoint, Provider};
use record::{ActiveModel, Column, Entity};
pub(crate) use routes::stored;
pub use routes::{Candidate, remove, set_fallbacks, set_for_role};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, EntityTrait, QueryOrder};
use secrecy::SecretString;

use crate::events::{self, About};
use crate::input::Field;
use crate::jobs::{self, Change};
use crate::money::prices::{self, Tariff};
use crate::runs::Usage;
use crate::{Actor, Error, ModelId, Result, Revision, Right, Store, Tx, money};

const NAME: Field = Field { name: "name", label: "model's id", max_chars: 200 };
const BASE_URL: Field = Field { name: "baseUrl", label: "URL", max_chars: 2000 };
/// An agent's instructions and tools alone take half of this.
const MIN_CONTEXT_WINDOW: i64 = 4000;
const MAX_CONTEXT_WINDOW: i64 = 100_000_000;
/// The id of the model that `MUSTER_MODEL` names, which has no row.
const FIXED: ModelId = ModelId(0);

#[async_trait::async_trait]
pub trait ModelProbe: Send + Sync {
    /// Sends one short request, and says what that used. The error is a sentence for a person.
    async fn probe(&self, endpoint: &Endpoint) -> Result<Usage, String>;
}

/// Reads an environment variable. Only those of a chosen provider are ever asked for.
pub type Variables = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

#[derive(Clone)]
pub struct Models {
    store: Store,
    probe: Arc<dyn ModelProbe>,
    variables: Variables,
    fixed: Option<Known>,
}

/// All that can be read back: never the key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelSettings {
    pub id: ModelId,
    pub provider: Provider,
    pub name: String,
    pub base_url: String,
    pub has_key: bool,
    pub has_price: bool,
    pub context_window: Option<i64>,
    pub is_default: bool,
    pub fallback_position: Option<i64>,
    /// Set by variables.
    pub locked: bool,
    pub revision: Revision,
}

#[derive(Debug)]
pub struct ModelChoice {
    pub provider: Provider,
    pub name: String,
    pub base_url: Option<String>,
    /// Left out, the key that is stored for the same server is used.
    pub key: Option<SecretString>,
    pub context_window: Option<i64>,
    pub revision: Option<String>,
}

/// Where a choice is saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// In place of the default model.
    Default,
    /// Beside the others. The first becomes the default.
    New,
    Existing(ModelId),
}

#[derive(Clone)]
struct Known {
    id: ModelId,
    endpoint: Endpoint,
    context_window: Option<i64>,
    is_default: bool,
    fallback_position: Option<i64>,
}

impl Models {
    /// Fails if the variables make no sense.
    pub fn new(store: Store, probe: Arc<dyn ModelProbe>, variables: Variables) -> Result<Self> {
        let window = variables("MUSTER_MODEL_CONTEXT").filter(|text| !text.trim().is_empty());
        let context_window = context_window(window.map(|text| text.trim().parse().unwrap_or_default()))
            .map_err(|error| Error::invalid("contextWindow", format!("MUSTER_MODEL_CONTEXT is wrong. {error}")))?;
        let fixed = Endpoint::from_variables(&variables)?.map(|endpoint| Known {
            id: FIXED,
            endpoint,
            context_window,
            is_default: true,
            fallback_position: None,
        });
        Ok(Self { store, probe, variables, fixed })
    }

    pub async fn is_set(&self) -> Result<bool> {
        Ok(self.all().await?.iter().any(|model| model.is_default))
    }

    /// Oldest first.
    pub async fn list(&self, actor: &Actor) -> Result<Vec<ModelSettings>> {
        actor.require(Right::Administer)?;
        let prices = prices::all(self.store.db()).await?;
        let describe = |Known { id, endpoint, context_window, is_default, fallback_position }| ModelSettings {
            id,
            revision: revision(&endpoint.name, &endpoint.base_url, context_window),
            has_price: Tariff::of(&endpoint.name, &prices).is_known(),
            has_key: endpoint.key.is_some(),
            provider: endpoint.provider,
            name: endpoint.name,
            base_url: endpoint.base_url,
            context_window,
            is_default,
            fallback_position,
            locked: id == FIXED,
        };
        Ok(self.all().await?.into_iter().map(describe).collect())
    }

    /// Keeps the choice only if the model answers.
    pub async fn save(&self, actor: &Actor, slot: Slot, choice: ModelChoice) -> Result<ModelSettings> {
        actor.require(Right::Administer)?;
        if slot == Slot::Default {
            self.refuse_if_fixed()?;
        }
        let (context_window, seen) = (Set(context_window(choice.context_window)?), choice.revision.clone());
        let chosen = self.complete(slot, choice).await?;
        let row = ActiveModel {
            provider: Set(chosen.provider),
            name: Set(chosen.name.clone()),
            base_url: Set(chosen.base_url.clone()),
            sealed_key: Set(chosen.key.as_ref().map(|key| self.store.vault().seal(key)).transpose()?),
            context_window,
            ..Default::default()
        };
        self.probe(actor, &chosen.with_variables(&self.variables)?).await?;
        let by = actor.clone();
        let save = async move |tx: Tx| {
            let default = Entity::find().all(tx.db()).await?.into_iter().find(|model| model.is_default);
            let old = match slot {
                Slot::Existing(id) => Some(stored(&tx, id).await?),
                Slot::Default => default.clone(),
                Slot::New => None,
            };
            let saved = match old {
                Some(old) => {
                    revision(&old.name, &old.base_url, old.context_window).admit(seen.as_deref(), "this model")?;
                    ActiveModel { id: Set(old.id), ..row }.update(tx.db()).await?
                }
                None => ActiveModel { id: NotSet, is_default: Set(default.is_none()), ..row }.insert(tx.db()).await?,
            };
            changed(&tx, &by, format!("saved the model {}", saved.name)).await.map(|()| saved.id)
        };
        let id = self.store.write(save).await?;
        self.describe(actor, id).await
    }

    /// Tries a model, or the default. If it answers, work that was waiting for it goes on.
    pub async fn test(&self, actor: &Actor, id: Option<ModelId>) -> Result<ModelSettings> {
        actor.require(Right::Administer)?;
        let model = self.all().await?.into_iter().find(|model| id.map_or(model.is_default, |id| model.id == id));
        let model = model
            .ok_or_else(|| Error::NotFound(if id.is_some() { "There is no such model." } else { NONE_SET }.into()))?;
        self.probe(actor, &model.endpoint).await?;
        self.resume_waiting_work().await?;
        self.describe(actor, model.id).await
    }

    /// Also for when the server starts, since its variables may have changed.
    pub async fn resume_waiting_work(&self) -> Result<()> {
        self.store.write(async |tx| jobs::announce(&tx, Change::Settings).await).await
    }

    async fn all(&self) -> Result<Vec<Known>> {
        let stored = self.stored_endpoints().await?.into_iter().map(|(row, endpoint)| {
            Ok(Known {
                id: row.id,
                endpoint: endpoint.with_variables(&self.variables)?,
                context_window: row.context_window,
                is_default: row.is_default && self.fixed.is_none(),
                fallback_position: row.fallback_position,
            })
        });
        self.fixed.clone().map(Ok).into_iter().chain(stored).collect()
    }

    async fn stored_endpoints(&self) -> Result<Vec<(record::Model, Endpoint)>> {
        let rows = Entity::find().order_by_asc(Column::Id).all(self.store.db()).await?.into_iter().map(|row| {
            // With the encryption key lost, so is this one. The model then asks for it, and it can be entered again.
            let key = row.sealed_key.as_ref().and_then(|sealed| {
                self.store.vault().unseal(sealed).inspect_err(|error| tracing::error!(%error, "a model's key")).ok()
            });
            let endpoint =
                Endpoint { provider: row.provider, name: row.name.clone(), base_url: row.base_url.clone(), key };
            (row, endpoint)
        });
        Ok(rows.collect())
    }

    async fn complete(&self, slot: Slot, choice: ModelChoice) -> Result<Endpoint> {
        let base_url = BASE_URL.optional(choice.base_url.as_deref())?;
        let mut chosen = Endpoint::new(choice.provider, NAME.line(&choice.name)?, base_url.as_deref(), choice.key)?;
        if chosen.key.is_none() {
            let mut stored = self.stored_endpoints().await?;
            // Its own key comes first, since two models on one server may have different ones.
            stored.sort_by_key(|(row, _)| slot != Slot::Existing(row.id) && !(slot == Slot::Default && row.is_default));
            chosen.key = stored.into_iter().filter(|(_, old)| old.is_same_server(&chosen)).find_map(|(_, old)| old.key);
        }
        Ok(chosen)
    }

    async fn probe(&self, actor: &Actor, endpoint: &Endpoint) -> Result<()> {
        let usage = self.probe.probe(endpoint).await.map_err(|problem| Error::invalid("model", problem))?;
        let (person, model) = (actor.person(), endpoint.name.clone());
        self.store.write(async move |tx| money::charge_test(&tx, person, model, usage).await).await
    }

    async fn describe(&self, actor: &Actor, id: ModelId) -> Result<ModelSettings> {
        let model = self.list(actor).await?.into_iter().find(|model| model.id == id);
        model.ok_or_else(|| Error::NotFound("The model has been removed.".into()))
    }

    fn refuse_if_fixed(&self) -> Result<()> {
        let refusal = "The default model is set by MUSTER_MODEL, so it cannot be changed here.";
        if self.fixed.is_some() { Err(Error::Conflict(refusal.into())) } else { Ok(()) }
    }
}

pub const NONE_SET: &str = "No model is set. Choose one in Settings, or start Muster with MUSTER_MODEL.";

/// Runs that wait for a model, and those under way, take up the change at once.
pub(crate) async fn changed(tx: &Tx, actor: &Actor, summary: String) -> Result<()> {
    jobs::announce(tx, Change::Settings).await?;
    events::record(tx, About::Installation, "model.changed", actor, summary).await
}

fn context_window(tokens: Option<i64>) -> Result<Option<i64>> {
    if tokens.is_some_and(|tokens| !(MIN_CONTEXT_WINDOW..=MAX_CONTEXT_WINDOW).contains(&tokens)) {
        let rule = format!("A context window is a number of tokens from {MIN_CONTEXT_WINDOW} to {MAX_CONTEXT_WINDOW}.");
        return Err(Error::invalid("contextWindow", rule));
    }
    Ok(tokens)
}

/// Without the key, which a form never shows, and leaves as it is unless another is typed.
fn revision(name: &str, base_url: &str, context_window: Option<i64>) -> Revision {
    Revision::of((name, base_url, context_window))
}
