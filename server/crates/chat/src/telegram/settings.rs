use std::sync::Arc;

use muster_domain::chats::settings::{Guide, Setting, SettingKind};
use secrecy::SecretString;

use super::Telegram;
use super::api::Api;
use crate::setup::{self, Connected, Kit, Setup};

const MAX_SECRET_BYTES: usize = 256;

const TOKEN: Setting = Setting {
    name: "TELEGRAM_BOT_TOKEN",
    label: "Bot token",
    rule: "the whole token from @BotFather, such as 123456:ABC-def",
    kind: SettingKind::Secret,
    required: true,
};
const SECRET: Setting = Setting {
    name: "TELEGRAM_WEBHOOK_SECRET",
    label: "Webhook secret",
    rule: "1 to 256 letters, digits, dashes or underscores",
    kind: SettingKind::Secret,
    required: false,
};

pub(crate) const KIT: Kit = Kit {
    connect,
    guide: |webhook| Guide {
        steps: setup::steps(include_str!("guide.md"), webhook, "telegram"),
        settings: &[TOKEN, SECRET],
    },
};

fn connect(setup: &Setup) -> Connected {
    let Some((bot_id, key)) = setup.read(&TOKEN, token)? else { return Ok(None) };
    let secret = |text: &str| (text.len() <= MAX_SECRET_BYTES && is_url_safe(text)).then(|| text.into());
    let url = setup.api_url("TELEGRAM_API_URL", "https://api.telegram.org")?;
    Ok(Some(Arc::new(Telegram {
        api: Arc::new(Api { http: setup.http("Telegram", url, [key.clone()]), bot_id, key }),
        webhook_secret: setup.read(&SECRET, secret)?,
        webhook_url: setup.webhook.clone(),
        bot_name: Default::default(),
    })))
}

/// The bot's id, and the key.
fn token(text: &str) -> Option<(i64, SecretString)> {
    let (bot_id, key) = text.split_once(':').filter(|(_, key)| is_url_safe(key))?;
    Some((bot_id.parse().ok()?, key.into()))
}

fn is_url_safe(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
