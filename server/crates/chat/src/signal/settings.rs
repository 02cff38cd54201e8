use std::sync::Arc;

use muster_domain::chats::settings::{Guide, Setting, SettingKind};

use super::Signal;
use crate::setup::{Connected, Kit, Setup};

const ACCOUNT: Setting = Setting {
    name: "SIGNAL_ACCOUNT",
    label: "The bot's number",
    rule: "the number with a plus and its country code, such as +15551234567",
    kind: SettingKind::Plain,
    required: true,
};
const URL: Setting = Setting {
    name: "SIGNAL_API_URL",
    label: "The daemon's address",
    rule: "the address that the daemon listens on, or left out for http://127.0.0.1:8080",
    kind: SettingKind::Server,
    required: false,
};

pub(crate) const KIT: Kit =
    Kit { connect, guide: |_| Guide { steps: include_str!("guide.md").into(), settings: &[ACCOUNT, URL] } };

fn connect(setup: &Setup) -> Connected {
    let Some(account) = setup.read(&ACCOUNT, number)? else { return Ok(None) };
    let url = setup.api_url(URL.name, "http://127.0.0.1:8080")?;
    Ok(Some(Arc::new(Signal { http: setup.http("signal-cli", url, []), account })))
}

/// However it is spaced.
fn number(text: &str) -> Option<String> {
    let digits = text.strip_prefix('+')?.replace([' ', '-', '(', ')', '.'], "");
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| format!("+{digits}"))
}
