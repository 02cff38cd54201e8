//! Which model the agents use: set in the dashboard, or by variables, which win.

mod endpoint;
mod record;

use std::sync::Arc;

pub use endpoint::{Endpoint, Provider};
use record::{ActiveModel, Entity};
use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, EntityTrait};
use secrecy::SecretString;

use crate::events::{self, About};
use crate::input::Field;
use crate::{Actor, Error, Result, Right, Store, jobs};

const NAME: Field = Field { name: "name", label: "model's id", max_chars: 200 };
const BASE_URL: Field = Field { name: "baseUrl", label: "URL", max_chars: 2000 };

#[async_trait::async_trait]
pub trait ModelProbe: Send + Sync {
    /// Sends one short request. The error is a sentence for a person.
    async fn probe(&self, endpoint: &Endpoint) -> Result<(), String>;
}

/// Reads an environment variable. Only those of the chosen provider are ever asked for.
pub type Variables = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

#[derive(Clone)]
pub struct Models {
    store: Store,
    probe: Arc<dyn ModelProbe>,
    variables: Variables,
    fixed: Option<Endpoint>,
}

/// All that can be read back: never the key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelSettings {
    pub provider: Provider,
    pub name: String,
    pub base_url: String,
    pub has_key: bool,
    /// Set by variables.
    pub locked: bool,
}

#[derive(Debug)]
pub struct ModelChoice {
    pub provider: Provider,
    pub name: String,
    pub base_url: Option<String>,
    /// Left out, the stored key is kept if it would go to the same server.
    pub key: Option<SecretString>,
}

impl Models {
    /// Fails if the variables make no sense.
    pub fn new(store: Store, probe: Arc<dyn ModelProbe>, variables: Variables) -> Result<Self> {
        let fixed = Endpoint::from_variables(&variables)?;
        Ok(Self { store, probe, variables, fixed })
    }

    /// Fails with a sentence for a person if none is set.
    pub async fn current(&self) -> Result<Endpoint> {
        self.find().await?.ok_or_else(|| {
            Error::Conflict("No model is set. Choose one in Settings, or start Muster with MUSTER_MODEL.".into())
        })
    }

    pub async fn is_set(&self) -> Result<bool> {
        Ok(self.fixed.is_some() || Entity::find().one(self.store.db()).await?.is_some())
    }

    pub async fn settings(&self, actor: &Actor) -> Result<Option<ModelSettings>> {
        actor.require(Right::Administer)?;
        Ok(self.find().await?.map(|endpoint| self.describe(endpoint)))
    }

    /// Keeps the choice only if the model answers.
    pub async fn set(&self, actor: &Actor, choice: ModelChoice) -> Result<ModelSettings> {
        actor.require(Right::Administer)?;
        if self.fixed.is_some() {
            return Err(Error::Conflict("The model is set by MUSTER_MODEL, so it cannot be changed here.".into()));
        }
        let chosen = self.complete(choice).await?;
        let row = ActiveModel {
            provider: Set(chosen.provider),
            name: Set(chosen.name.clone()),
            base_url: Set(chosen.base_url.clone()),
            sealed_key: Set(chosen.key.as_ref().map(|key| self.store.vault().seal(key)).transpose()?),
            ..Default::default()
        };
        let endpoint = chosen.with_variables(&self.variables)?;
        self.probe(&endpoint).await?;
        let (by, summary) = (actor.name().to_owned(), format!("set the model to {}", endpoint.name));
        self.store
            .write(async move |tx| {
                Entity::delete_many().exec(tx.db()).await?;
                row.insert(tx.db()).await?;
                jobs::unpark_all(&tx).await?;
                events::record(&tx, About::Installation, "model.set", &by, summary).await
            })
            .await?;
        Ok(self.describe(endpoint))
    }

    /// If the model answers, work that was waiting for it goes on.
    pub async fn test(&self, actor: &Actor) -> Result<ModelSettings> {
        actor.require(Right::Administer)?;
        let endpoint = self.current().await?;
        self.probe(&endpoint).await?;
        self.resume_waiting_work().await?;
        Ok(self.describe(endpoint))
    }

    /// Also for when the server starts, since its variables may have changed.
    pub async fn resume_waiting_work(&self) -> Result<()> {
        self.store.write(async |tx| jobs::unpark_all(&tx).await).await
    }

    async fn find(&self) -> Result<Option<Endpoint>> {
        match &self.fixed {
            Some(fixed) => Ok(Some(fixed.clone())),
            None => self.stored().await?.map(|stored| stored.with_variables(&self.variables)).transpose(),
        }
    }

    async fn stored(&self) -> Result<Option<Endpoint>> {
        Ok(Entity::find().one(self.store.db()).await?.map(|row| {
            // With the encryption key lost, so is this one. The model then asks for it, and it can be entered again.
            let key = row.sealed_key.and_then(|sealed| {
                self.store.vault().unseal(&sealed).inspect_err(|error| tracing::error!(%error, "the model's key")).ok()
            });
            Endpoint { provider: row.provider, name: row.name, base_url: row.base_url, key }
        }))
    }

    async fn complete(&self, choice: ModelChoice) -> Result<Endpoint> {
        let base_url = BASE_URL.optional(choice.base_url.as_deref())?;
        let mut chosen = Endpoint::new(choice.provider, NAME.line(&choice.name)?, base_url.as_deref(), choice.key)?;
        if chosen.key.is_none() {
            chosen.key = self.stored().await?.filter(|old| old.is_same_server(&chosen)).and_then(|old| old.key);
        }
        Ok(chosen)
    }

    async fn probe(&self, endpoint: &Endpoint) -> Result<()> {
        self.probe.probe(endpoint).await.map_err(|problem| Error::invalid("model", problem))
    }

    fn describe(&self, endpoint: Endpoint) -> ModelSettings {
        let Endpoint { provider, name, base_url, key } = endpoint;
        ModelSettings { provider, name, base_url, has_key: key.is_some(), locked: self.fixed.is_some() }
    }
}
