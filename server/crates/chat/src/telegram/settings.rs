use muster_domain::models::Variables;
use secrecy::SecretString;
use url::Url;

use crate::BadVariable;

const DEFAULT_API_URL: &str = "https://api.telegram.org";
const MAX_SECRET_BYTES: usize = 256;

const TOKEN: BadVariable =
    BadVariable { name: "TELEGRAM_BOT_TOKEN", rule: "the whole token from @BotFather, such as 123456:ABC-def" };
const SECRET: BadVariable =
    BadVariable { name: "TELEGRAM_WEBHOOK_SECRET", rule: "1 to 256 letters, digits, dashes or underscores" };
const API_URL: BadVariable = BadVariable { name: "TELEGRAM_API_URL", rule: "an http:// or https:// URL" };

pub(super) struct Settings {
    pub token: Token,
    /// With one, updates come by webhook. Without, by long polling.
    pub webhook_secret: Option<SecretString>,
    pub api_url: Url,
}

/// The two halves of a bot's token.
pub(super) struct Token {
    pub bot_id: u64,
    pub key: SecretString,
}

impl Settings {
    /// Gives `None` if there is no token.
    pub(super) fn read(variables: &Variables) -> Result<Option<Self>, BadVariable> {
        let read = |name| variables(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let Some(token) = read(TOKEN.name) else { return Ok(None) };
        let token = Token::parse(&token).ok_or(TOKEN)?;
        let secret = read(SECRET.name);
        if secret.as_ref().is_some_and(|secret| secret.len() > MAX_SECRET_BYTES || !is_url_safe(secret)) {
            return Err(SECRET);
        }
        let api_url = Url::parse(read(API_URL.name).as_deref().unwrap_or(DEFAULT_API_URL)).ok();
        let api_url = api_url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or(API_URL)?;
        Ok(Some(Self { token, webhook_secret: secret.map(Into::into), api_url }))
    }
}

impl Token {
    fn parse(token: &str) -> Option<Self> {
        let (bot_id, key) = token.split_once(':').filter(|(_, key)| is_url_safe(key))?;
        Some(Self { bot_id: bot_id.parse().ok()?, key: key.into() })
    }
}

fn is_url_safe(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
