use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use muster_domain::models::{self, ModelChoice, Slot};
use muster_domain::{ModelId, Result};

use crate::context::{Call, known};

#[derive(Default)]
pub(crate) struct ModelQuery;

#[Object]
impl ModelQuery {
    /// The default model, if one is set. Admins only.
    async fn model(&self, ctx: &Context<'_>) -> Result<Option<ModelSettings>> {
        Ok(all(ctx).await?.into_iter().find(|model| model.is_default))
    }

    /// Oldest first. Admins only.
    async fn models(&self, ctx: &Context<'_>) -> Result<Vec<ModelSettings>> {
        all(ctx).await
    }
}

#[derive(Default)]
pub(crate) struct ModelMutation;

#[Object]
impl ModelMutation {
    /// Replaces the default model. Sends it one short request, and keeps the settings only if it answers.
    async fn set_model(&self, ctx: &Context<'_>, input: ModelInput) -> Result<ModelSettings> {
        ctx.backend().models.save(ctx.actor()?, Slot::Default, input.into()).await.map(Into::into)
    }

    /// Like `setModel`, but changes the model with this id or, without one, adds another.
    async fn save_model(&self, ctx: &Context<'_>, id: Option<ID>, input: ModelInput) -> Result<ModelSettings> {
        let slot = optional(id)?.map_or(Slot::New, Slot::Existing);
        ctx.backend().models.save(ctx.actor()?, slot, input.into()).await.map(Into::into)
    }

    /// Sends a model, or the default, one short request. Fails with the cause.
    async fn test_model(&self, ctx: &Context<'_>, id: Option<ID>) -> Result<ModelSettings> {
        ctx.backend().models.test(ctx.actor()?, optional(id)?).await.map(Into::into)
    }

    /// Roles and agents that used it go back to the default. Returns its id.
    async fn remove_model(&self, ctx: &Context<'_>, id: ID) -> Result<ID> {
        ctx.write(async move |tx, actor| models::remove(&tx, &actor, known(&id, "model")?).await.map(|()| id)).await
    }

    /// Returns `models`.
    async fn set_default_model(&self, ctx: &Context<'_>, id: ID) -> Result<Vec<ModelSettings>> {
        ctx.backend().models.make_default(ctx.actor()?, known(&id, "model")?).await?;
        all(ctx).await
    }

    /// The models to try, in order, when an agent's own is down or out of quota. Returns `models`.
    async fn set_fallback_models(&self, ctx: &Context<'_>, ids: Vec<ID>) -> Result<Vec<ModelSettings>> {
        let ids = ids.iter().map(|id| known(id, "model")).collect::<Result<Vec<_>>>()?;
        ctx.write(async move |tx, actor| models::set_fallbacks(&tx, &actor, &ids).await).await?;
        all(ctx).await
    }
}

#[derive(InputObject)]
struct ModelInput {
    provider: Provider,
    /// The provider's id for the model.
    name: String,
    /// Left out, the provider's own service.
    base_url: Option<String>,
    /// Left out, the key that is stored for the same provider and URL is used.
    #[graphql(secret)]
    api_key: Option<String>,
    /// In tokens. Left out, 200,000 is assumed until the server says that it is less.
    context_window: Option<i64>,
    revision: Option<String>,
}

#[derive(SimpleObject)]
struct ModelSettings {
    id: ID,
    provider: Provider,
    name: String,
    base_url: String,
    has_key: bool,
    /// Without one, its calls are capped by tokens.
    has_price: bool,
    context_window: Option<i64>,
    is_default: bool,
    /// Its place among the fallbacks, if it is one. Lower goes first.
    fallback_position: Option<i64>,
    /// Set by environment variables, so it cannot be changed here, nor chosen for a role, an agent or as a fallback.
    locked: bool,
    revision: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "models::Provider")]
enum Provider {
    Anthropic,
    #[graphql(name = "OPENAI")]
    OpenAi,
}

impl From<ModelInput> for ModelChoice {
    fn from(ModelInput { provider, name, base_url, api_key, context_window, revision }: ModelInput) -> Self {
        Self { provider: provider.into(), name, base_url, key: api_key.map(Into::into), context_window, revision }
    }
}

impl From<models::ModelSettings> for ModelSettings {
    fn from(model: models::ModelSettings) -> Self {
        Self {
            id: model.id.into(),
            provider: model.provider.into(),
            name: model.name,
            base_url: model.base_url,
            has_key: model.has_key,
            has_price: model.has_price,
            context_window: model.context_window,
            is_default: model.is_default,
            fallback_position: model.fallback_position,
            locked: model.locked,
            revision: model.revision.to_string(),
        }
    }
}

pub(crate) fn optional(id: Option<ID>) -> Result<Option<ModelId>> {
    id.map(|id| known(&id, "model")).transpose()
}

async fn all(ctx: &Context<'_>) -> Result<Vec<ModelSettings>> {
    Ok(ctx.backend().models.list(ctx.actor()?).await?.into_iter().map(Into::into).collect())
}
