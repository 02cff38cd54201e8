use std::sync::Arc;

use muster_domain::chats::settings::{Guide, Setting, SettingKind};
use serde_json::json;
use url::Url;

use super::Slack;
use super::api::Api;
use crate::setup::{self, Connected, Kit, Setup};

const TOKEN: Setting = Setting {
    name: "SLACK_BOT_TOKEN",
    label: "Bot token",
    rule: "the Bot User OAuth Token, which starts with xoxb-",
    kind: SettingKind::Secret,
    required: true,
};
const APP_TOKEN: Setting = Setting {
    name: "SLACK_APP_TOKEN",
    label: "App-level token",
    rule: "the token for Socket Mode, which starts with xapp-",
    kind: SettingKind::Secret,
    required: false,
};
const SIGNING_SECRET: Setting = Setting {
    name: "SLACK_SIGNING_SECRET",
    label: "Signing secret",
    rule: "the Signing Secret from Basic Information, for the Events API",
    kind: SettingKind::Secret,
    required: false,
};

const SCOPES: [&str; 14] = [
    "app_mentions:read",
    "channels:history",
    "channels:read",
    "chat:write",
    "chat:write.public",
    "commands",
    "files:read",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "mpim:history",
    "reactions:write",
    "users:read",
];
const EVENTS: [&str; 5] = ["app_mention", "message.channels", "message.groups", "message.im", "message.mpim"];

pub(crate) const KIT: Kit = Kit { connect, guide };

fn connect(setup: &Setup) -> Connected {
    let Some(token) = setup.read(&TOKEN, setup::token)? else { return Ok(None) };
    let app_token = setup.read(&APP_TOKEN, setup::token)?;
    let url = setup.api_url("SLACK_API_URL", "https://slack.com/api")?;
    let http = setup.http("Slack", url, app_token.iter().chain([&token]).cloned());
    let signing_secret = setup.read(&SIGNING_SECRET, setup::token)?;
    Ok(Some(Arc::new(Slack { api: Api { http, token }, app_token, signing_secret, bot: Default::default() })))
}

/// With a public address it is for the Events API, and else for Socket Mode.
fn guide(webhook: Option<&Url>) -> Guide {
    let way = match webhook {
        Some(_) => {
            "Paste the Signing Secret from Basic Information, and save. Then have Slack retry the Request URL under \
            Event Subscriptions."
        }
        None => {
            "Under Basic Information, generate an app-level token with `connections:write`, and paste it. That is \
            Socket Mode, which needs no public address."
        }
    };
    let steps = include_str!("guide.md").replace("{manifest}", &manifest(webhook)).replace("{way}", way);
    Guide { steps, settings: &[TOKEN, APP_TOKEN, SIGNING_SECRET] }
}

fn manifest(webhook: Option<&Url>) -> String {
    let mut command =
        json!({ "command": "/muster", "description": "Talk to Muster", "usage_hint": "status", "should_escape": true });
    let (mut events, mut buttons) = (json!({ "bot_events": EVENTS }), json!({ "is_enabled": true }));
    if let Some(url) = webhook.map(Url::as_str) {
        (command["url"], events["request_url"], buttons["request_url"]) = (url.into(), url.into(), url.into());
    }
    let manifest = json!({
        "display_information": { "name": "Muster" },
        "features": {
            "app_home": { "messages_tab_enabled": true, "messages_tab_read_only_enabled": false },
            "bot_user": { "display_name": "Muster", "always_online": true },
            "slash_commands": [command],
        },
        "oauth_config": { "scopes": { "bot": SCOPES } },
        "settings": { "event_subscriptions": events, "interactivity": buttons, "socket_mode_enabled": webhook.is_none() },
    });
    format!("{manifest:#}")
}
