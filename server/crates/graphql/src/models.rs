use async_graphql::{Context, Enum, InputObject, Object, SimpleObject};
use muster_domain::Result;
use muster_domain::models::{self, ModelChoice};

use crate::context::Call;

#[derive(Default)]
pub(crate) struct ModelQuery;

#[Object]
impl ModelQuery {
    /// The model that agents use, if one is set. Admins only.
    async fn model(&self, ctx: &Context<'_>) -> Result<Option<ModelSettings>> {
        Ok(ctx.backend().models.settings(ctx.actor()?).await?.map(Into::into))
    }
}

#[derive(Default)]
pub(crate) struct ModelMutation;

#[Object]
impl ModelMutation {
    /// Sends the model one short request, and keeps the settings only if it answers.
    async fn set_model(&self, ctx: &Context<'_>, input: ModelInput) -> Result<ModelSettings> {
        let ModelInput { provider, name, base_url, api_key } = input;
        let choice = ModelChoice { provider: provider.into(), name, base_url, key: api_key.map(Into::into) };
        ctx.backend().models.set(ctx.actor()?, choice).await.map(Into::into)
    }

    /// Sends the current model one short request. Fails with the cause.
    async fn test_model(&self, ctx: &Context<'_>) -> Result<ModelSettings> {
        ctx.backend().models.test(ctx.actor()?).await.map(Into::into)
    }
}

#[derive(InputObject)]
struct ModelInput {
    provider: Provider,
    /// The provider's id for the model.
    name: String,
    /// Left out, the provider's own service.
    base_url: Option<String>,
    /// Left out, the stored key is kept, as long as the provider and the URL are the same.
    #[graphql(secret)]
    api_key: Option<String>,
}

#[derive(SimpleObject)]
struct ModelSettings {
    provider: Provider,
    name: String,
    base_url: String,
    has_key: bool,
    /// Set by environment variables, so it cannot be changed here.
    locked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "models::Provider")]
enum Provider {
    Anthropic,
    #[graphql(name = "OPENAI")]
    OpenAi,
}

impl From<models::ModelSettings> for ModelSettings {
    fn from(settings: models::ModelSettings) -> Self {
        let models::ModelSettings { provider, name, base_url, has_key, locked } = settings;
        Self { provider: provider.into(), name, base_url, has_key, locked }
    }
}
