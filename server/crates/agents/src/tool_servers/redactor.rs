//! Taking a server's secrets out of what it says.

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use muster_domain::tool_servers::{Address, Endpoint};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Map, Value};

const MARK: &str = "[hidden]";
/// Hiding values such as `1` or `true` would garble every result.
const MIN_SECRET_BYTES: usize = 6;
/// Some services put a key in their URL. A shorter part of one is taken for a plain word.
const MIN_URL_KEY_BYTES: usize = 20;
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// It catches a server that repeats a secret, not one that sets out to disguise it.
pub struct Redactor(Vec<SecretString>);

impl Redactor {
    pub fn of(endpoint: &Endpoint) -> Self {
        let mut secrets: Vec<_> = endpoint.secrets.iter().flat_map(|(_, value)| parts(value.expose_secret())).collect();
        if let Address::Url(url) = &endpoint.address {
            let words = url.split(['/', '?', '&', '=']).skip(3);
            secrets.extend(words.filter(|word| word.len() >= MIN_URL_KEY_BYTES).map(String::from));
        }
        let secrets = secrets.into_iter().filter(|secret| secret.len() >= MIN_SECRET_BYTES);
        let mut spelled: Vec<_> = secrets.flat_map(spellings).collect();
        spelled.sort();
        spelled.dedup();
        Self(spelled.into_iter().map(Into::into).collect())
    }

    /// Also drops NUL, which PostgreSQL cannot store.
    pub fn text(&self, text: &str) -> String {
        let text = text.replace('\0', "");
        let places = self.0.iter().flat_map(|secret| text.match_indices(secret.expose_secret()));
        let mut places: Vec<_> = places.map(|(start, found)| (start, start + found.len())).collect();
        places.sort_unstable();
        let (mut clean, mut done) = (String::new(), 0);
        for (start, end) in places {
            if start >= done {
                clean.extend([&text[done..start], MARK]);
            }
            done = done.max(end);
        }
        clean + &text[done..]
    }

    pub(super) fn object(&self, object: &Map<String, Value>) -> Map<String, Value> {
        object.iter().map(|(key, value)| (self.text(key), self.value(value))).collect()
    }

    fn value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(object) => self.object(object).into(),
            other => other.clone(),
        }
    }
}

/// The value, and what is secret within it: a key's lines, the token after `Bearer`, the password of a login or a URL.
fn parts(value: &str) -> Vec<String> {
    let token = value.split_once(' ').map(|(_, token)| token.trim());
    let login = token.and_then(|token| String::from_utf8(BASE64_STANDARD.decode(token).ok()?).ok());
    let url = Url::parse(value).ok();
    let in_url = url.as_ref().and_then(Url::password);
    let decoded = in_url.map(|password| percent_decode_str(password).decode_utf8_lossy());
    let in_login = login.as_deref().and_then(|login| Some(login.split_once(':')?.1));
    let within = [Some(value), token, in_login, in_url, decoded.as_deref()].into_iter().flatten();
    within.chain(value.lines().map(str::trim)).map(String::from).collect()
}

/// As it is, in JSON, in a URL and in Base64.
fn spellings(secret: String) -> [String; 4] {
    let quoted = Value::from(secret.as_str()).to_string();
    let in_url = utf8_percent_encode(&secret, ESCAPED_IN_URLS).to_string();
    [quoted[1..quoted.len() - 1].into(), in_url, BASE64_STANDARD_NO_PAD.encode(&secret), secret]
}
