use async_graphql::{Context, InputObject, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::Result;
use muster_domain::chats::settings::{self, SettingKind, SettingState, Setup};
use muster_domain::chats::{Service, ServiceHealth};

use crate::context::Call;
use crate::{Backend, markdown};

#[derive(Default)]
pub(super) struct PlatformQuery;

#[Object]
impl PlatformQuery {
    /// Each chat platform, how to set it up and how it is doing. Admins only.
    async fn chat_platforms(&self, ctx: &Context<'_>) -> Result<Vec<ChatPlatform>> {
        setups(ctx, |service| service != Service::Transcription).await
    }

    /// The server that turns voice notes into text, which is set up like a platform. Admins only.
    async fn transcription(&self, ctx: &Context<'_>) -> Result<ChatPlatform> {
        Ok(setups(ctx, |service| service == Service::Transcription).await?.remove(0))
    }
}

#[derive(Default)]
pub(super) struct PlatformMutation;

#[Object]
impl PlatformMutation {
    /// Changes the settings that are named, and connects. Nothing is kept unless the platform accepts them. An error's
    /// `field` is the name of the setting at fault, where that is known.
    async fn save_chat_platform(
        &self,
        ctx: &Context<'_>,
        name: String,
        settings: Vec<ChatSettingInput>,
    ) -> Result<ChatPlatform> {
        let (Backend { store, chats, .. }, actor) = (ctx.backend(), ctx.actor()?);
        let changes = settings.into_iter().map(|setting| (setting.name, setting.value.into())).collect();
        settings::save(store, &**chats, actor, service(ctx, &name)?, changes).await.map(ChatPlatform::from)
    }

    /// Asks the platform whether it accepts the settings, and returns the bot's name there.
    async fn test_chat_platform(&self, ctx: &Context<'_>, name: String) -> Result<String> {
        let Backend { store, chats, .. } = ctx.backend();
        settings::test(store, &**chats, ctx.actor()?, service(ctx, &name)?).await
    }

    /// Forgets the settings that were entered. Accounts stay paired, and their messages wait.
    async fn disconnect_chat_platform(&self, ctx: &Context<'_>, name: String) -> Result<ChatPlatform> {
        let Backend { store, chats, .. } = ctx.backend();
        settings::clear(store, &**chats, ctx.actor()?, service(ctx, &name)?).await.map(ChatPlatform::from)
    }
}

#[derive(SimpleObject)]
struct ChatPlatform {
    name: String,
    configured: bool,
    /// The bot's name there, once connected. For transcription, the model.
    bot_name: Option<String>,
    /// What is wrong now.
    problem: Option<String>,
    /// The newest problem since it was connected, also once that has passed.
    last_error: Option<String>,
    last_error_at: Option<DateTime<Utc>>,
    /// The steps to take at the platform, with this server's addresses filled in.
    guide_html: String,
    settings: Vec<ChatSetting>,
}

#[derive(SimpleObject)]
struct ChatSetting {
    /// That of its variable.
    name: &'static str,
    label: &'static str,
    /// How it must be written.
    rule: &'static str,
    required: bool,
    secret: bool,
    is_set: bool,
    /// Never that of a secret.
    value: Option<String>,
    /// Fixed by a variable.
    locked: bool,
}

#[derive(InputObject)]
struct ChatSettingInput {
    name: String,
    /// Blank clears it.
    #[graphql(secret)]
    value: String,
}

impl From<Setup> for ChatPlatform {
    fn from(Setup { service, steps, settings, health }: Setup) -> Self {
        let ServiceHealth { configured, bot_name, problem, last_error } = health;
        let (last_error_at, last_error) = last_error.unzip();
        let settings = settings.into_iter().map(|SettingState { setting, is_set, value, locked }| ChatSetting {
            name: setting.name,
            label: setting.label,
            rule: setting.rule,
            required: setting.required,
            secret: setting.kind == SettingKind::Secret,
            is_set,
            value,
            locked,
        });
        let (name, guide_html) = (service.to_string(), markdown::document_to_html(&steps));
        Self {
            name,
            configured,
            bot_name,
            problem,
            last_error,
            last_error_at,
            guide_html,
            settings: settings.collect(),
        }
    }
}

async fn setups(ctx: &Context<'_>, wanted: fn(Service) -> bool) -> Result<Vec<ChatPlatform>> {
    let all = settings::list(&ctx.backend().store, &*ctx.backend().chats, ctx.actor()?).await?;
    Ok(all.into_iter().filter(|setup| wanted(setup.service)).map(ChatPlatform::from).collect())
}

/// Whoever may not set platforms up is told that, whatever name they give.
fn service(ctx: &Context<'_>, name: &str) -> Result<Service> {
    ctx.actor()?.require(muster_domain::Right::Administer)?;
    name.parse()
}
