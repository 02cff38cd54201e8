//! Reading a service's settings. An error says how one must be written, and never quotes it.

use std::sync::Arc;

use muster_domain::chats::settings::{Guide, Setting};
use muster_domain::models::Variables;
use muster_domain::{Error, Result};
use secrecy::SecretString;
use url::Url;

use crate::http::{Clients, Http};
use crate::messenger::Messenger;
use crate::pauses::Pauses;

/// How one platform is set up.
pub(crate) struct Kit {
    /// Nothing is contacted yet.
    pub connect: fn(&Setup) -> Connected,
    /// Takes the public URL of its webhook.
    pub guide: fn(Option<&Url>) -> Guide,
}

/// `None` for a platform whose first setting is missing.
pub(crate) type Connected = Result<Option<Arc<dyn Messenger>>>;

pub(crate) struct Setup {
    pub variables: Variables,
    pub webhook: Option<Url>,
    pub clients: Arc<Clients>,
    pub pauses: Arc<Pauses>,
}

impl Setup {
    pub(crate) fn read<T>(&self, setting: &Setting, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        (self.variables)(setting.name).map(|text| parse(&text).ok_or_else(|| wrong(setting))).transpose()
    }

    pub(crate) fn need<T>(&self, setting: &Setting, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        self.read(setting, parse)?.ok_or_else(|| wrong(setting))
    }

    /// For a service's own address, which only a variable can change.
    pub(crate) fn api_url(&self, variable: &'static str, default: &str) -> Result<Url> {
        let url = web_url((self.variables)(variable).as_deref().unwrap_or(default));
        url.ok_or_else(|| Error::invalid(variable, format!("{variable} must be {URL_RULE}.")))
    }

    pub(crate) fn http(&self, name: &'static str, base: Url, secrets: impl IntoIterator<Item = SecretString>) -> Http {
        Http { name, base, clients: self.clients.clone(), secrets: secrets.into_iter().collect() }
    }
}

pub(crate) const URL_RULE: &str = "an http:// or https:// URL";

pub(crate) fn wrong(setting: &Setting) -> Error {
    Error::invalid(setting.name, format!("{} must be {}.", setting.name, setting.rule))
}

pub(crate) fn web_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Anything that can go into a header.
pub(crate) fn token(text: &str) -> Option<SecretString> {
    text.bytes().all(|byte| byte.is_ascii_graphic()).then(|| text.into())
}

/// A guide's steps, with the address of the webhook in them.
pub(crate) fn steps(guide: &str, webhook: Option<&Url>, path: &str) -> String {
    let unknown = format!("`/webhooks/{path}` at this server's public HTTPS address (start it with `--public-url`)");
    guide.replace("{webhook}", &webhook.map_or(unknown, |url| format!("`{url}`")))
}
