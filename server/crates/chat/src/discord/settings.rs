use std::sync::Arc;

use ed25519_dalek::VerifyingKey;
use muster_domain::chats::settings::{Guide, Setting, SettingKind};

use super::Discord;
use super::api::Api;
use crate::setup::{self, Connected, Kit, Setup};

const TOKEN: Setting = Setting {
    name: "DISCORD_BOT_TOKEN",
    label: "Bot token",
    rule: "the token from the application's Bot page",
    kind: SettingKind::Secret,
    required: true,
};
const PUBLIC_KEY: Setting = Setting {
    name: "DISCORD_PUBLIC_KEY",
    label: "Public key",
    rule: "the 64 hex digits from General Information, for an interactions endpoint",
    kind: SettingKind::Plain,
    required: false,
};

pub(crate) const KIT: Kit = Kit {
    connect,
    guide: |webhook| Guide {
        steps: setup::steps(include_str!("guide.md"), webhook, "discord"),
        settings: &[TOKEN, PUBLIC_KEY],
    },
};

fn connect(setup: &Setup) -> Connected {
    let Some(token) = setup.read(&TOKEN, setup::token)? else { return Ok(None) };
    let url = setup.api_url("DISCORD_API_URL", "https://discord.com/api/v10")?;
    let api = Api { http: setup.http("Discord", url, [token.clone()]), token, pauses: setup.pauses.clone() };
    let public_key = setup.read(&PUBLIC_KEY, |digits| VerifyingKey::try_from(&hex::decode(digits).ok()?[..]).ok())?;
    Ok(Some(Arc::new(Discord {
        api: Arc::new(api),
        public_key,
        channels: Default::default(),
        session: Default::default(),
    })))
}
