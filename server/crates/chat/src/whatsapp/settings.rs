use std::sync::Arc;

use muster_domain::chats::settings::{Guide, Setting, SettingKind};

use super::api::Api;
use super::{Template, WhatsApp};
use crate::setup::{self, Connected, Kit, Setup};

const TOKEN: Setting = Setting {
    name: "WHATSAPP_ACCESS_TOKEN",
    label: "Access token",
    rule: "a system user's token",
    kind: SettingKind::Secret,
    required: true,
};
const NUMBER: Setting = Setting {
    name: "WHATSAPP_PHONE_NUMBER_ID",
    label: "Phone number id",
    rule: "the id from API Setup, not the number itself",
    kind: SettingKind::Plain,
    required: true,
};
const APP_SECRET: Setting = Setting {
    name: "WHATSAPP_APP_SECRET",
    label: "App secret",
    rule: "the secret from App settings, Basic",
    kind: SettingKind::Secret,
    required: true,
};
const VERIFY_TOKEN: Setting = Setting {
    name: "WHATSAPP_VERIFY_TOKEN",
    label: "Verify token",
    rule: "the same text here and in the webhook's configuration",
    kind: SettingKind::Secret,
    required: true,
};
const TEMPLATE: Setting = Setting {
    name: "WHATSAPP_TEMPLATE",
    label: "Template",
    rule: "an approved template's name, with its language if that is not en_US, such as muster_news:de",
    kind: SettingKind::Plain,
    required: false,
};

pub(crate) const KIT: Kit = Kit {
    connect,
    guide: |webhook| Guide {
        steps: setup::steps(include_str!("guide.md"), webhook, "whatsapp"),
        settings: &[TOKEN, NUMBER, APP_SECRET, VERIFY_TOKEN, TEMPLATE],
    },
};

fn connect(setup: &Setup) -> Connected {
    let Some(token) = setup.read(&TOKEN, setup::token)? else { return Ok(None) };
    let url = setup.api_url("WHATSAPP_API_URL", "https://graph.facebook.com/v26.0")?;
    let number = setup.need(&NUMBER, |id| is_name(id).then(|| id.into()))?;
    Ok(Some(Arc::new(WhatsApp {
        api: Api { http: setup.http("WhatsApp", url, [token.clone()]), token, number },
        app_secret: setup.read(&APP_SECRET, setup::token)?,
        verify_token: setup.read(&VERIFY_TOKEN, |text| Some(text.into()))?,
        template: setup.read(&TEMPLATE, template)?,
    })))
}

fn template(text: &str) -> Option<Template> {
    let (name, language) = text.split_once(':').unwrap_or((text, "en_US"));
    (is_name(name) && is_name(language)).then(|| Template { name: name.into(), language: language.into() })
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
