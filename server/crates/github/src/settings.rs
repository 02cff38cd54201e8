use muster_domain::models::Variables;
use secrecy::SecretString;
use url::Url;

const DEFAULT_API_URL: &str = "https://api.github.com";

const TOKEN: BadVariable = BadVariable { name: "GITHUB_TOKEN", rule: "one token, with no spaces in it" };
const API_URL: BadVariable = BadVariable {
    name: "GITHUB_API_URL",
    rule: "an http:// or https:// URL with no user name or query, such as https://github.example.com/api/v3",
};

/// Says how a variable must be written. It never quotes the value, which may be a secret.
#[derive(Debug, thiserror::Error)]
#[error("{name} must be {rule}.")]
pub struct BadVariable {
    name: &'static str,
    rule: &'static str,
}

pub(crate) struct Settings {
    pub token: Option<SecretString>,
    pub webhook_secret: Option<SecretString>,
    pub api_url: Url,
}

impl Settings {
    pub(crate) fn read(variables: &Variables) -> Result<Self, BadVariable> {
        let read = |name| variables(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let token = read(TOKEN.name);
        if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(TOKEN);
        }
        let api_url = Url::parse(read(API_URL.name).as_deref().unwrap_or(DEFAULT_API_URL));
        Ok(Self {
            token: token.map(Into::into),
            webhook_secret: read("GITHUB_WEBHOOK_SECRET").map(Into::into),
            api_url: api_url.ok().filter(is_plain_web_address).ok_or(API_URL)?,
        })
    }
}

fn is_plain_web_address(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https") && !url.authority().contains('@') && url.query().is_none()
}
