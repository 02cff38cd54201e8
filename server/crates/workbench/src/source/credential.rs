//! What lets Muster into a private repository.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use regex::Regex;
use secrecy::{ExposeSecret, SecretString};

use super::pattern;
use crate::{Error, Result};

const MAX_CREDENTIAL_BYTES: usize = 16 << 10;
const TOKEN_USER: &str = "x-access-token";
/// GitHub's user names are shorter than this, and its tokens are not.
const LONE_TOKEN_BYTES: usize = 40;
/// How a key in OpenSSH's own format begins. The name of its cipher follows.
const OPENSSH_MAGIC: &[u8] = b"openssh-key-v1\0";
const NO_CIPHER: &[u8] = b"\0\0\0\x04none";

static PRIVATE_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)^-----BEGIN ([A-Z ]*PRIVATE KEY)-----(.*)-----END [A-Z ]*PRIVATE KEY-----$"));

/// A secret as a person gave it, for [`Source::with_credential`](super::Source::with_credential).
#[derive(Clone, Debug)]
pub enum Credential {
    /// `TOKEN` or `USER:TOKEN`, for an https or http URL.
    Token(SecretString),
    /// A private key without a passphrase, for an ssh address.
    SshKey(SecretString),
}

/// How git signs in to a source.
#[derive(Clone)]
pub(crate) enum SignIn {
    /// With the credential helpers or keys of the user that runs the server, under the name in the URL if it had one.
    ServerUser {
        name: Option<String>,
    },
    Password {
        user: String,
        password: SecretString,
    },
    /// The key as ssh reads it from a file.
    Key(SecretString),
}

impl SignIn {
    /// From what stands before the `@` of an https or http URL.
    pub(super) fn from_url(user_info: &str) -> Self {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        match user_info.split_once(':') {
            Some((user, password)) => Self::Password { user: decoded(user), password: decoded(password).into() },
            None if user_info.len() >= LONE_TOKEN_BYTES => {
                Self::Password { user: decoded(user_info), password: SecretString::default() }
            }
            None => Self::ServerUser { name: Some(decoded(user_info)) },
        }
    }

    /// A token without a user of its own goes with the name that the URL had, if it had only that.
    pub(super) fn with_token(&self, token: &SecretString) -> Result<Self> {
        let token = token.expose_secret().trim();
        let named = if let Self::ServerUser { name } = self { name.as_deref() } else { None };
        let (user, password) = token.split_once(':').unwrap_or((named.unwrap_or(TOKEN_USER), token));
        let is_one_word = !token.contains(|c: char| c.is_whitespace() || c.is_control());
        if password.is_empty() || !is_one_word || token.len() > MAX_CREDENTIAL_BYTES {
            return Err(Error::InvalidCredential("a token is one word, given as TOKEN or USER:TOKEN"));
        }
        Ok(Self::Password { user: user.to_owned(), password: password.into() })
    }

    /// Lays the key out anew, because ssh refuses one whose line breaks have suffered from pasting.
    pub(super) fn with_key(key: &SecretString) -> Result<Self> {
        let pasted = Some(key.expose_secret().trim()).filter(|key| key.len() <= MAX_CREDENTIAL_BYTES);
        let (_, [kind, body]) = pasted.and_then(|key| PRIVATE_KEY.captures(key)).map(|found| found.extract()).ok_or(
            Error::InvalidCredential("give a private key, from its BEGIN line to its END line, and not the .pub file"),
        )?;
        let has_passphrase = Error::InvalidCredential("the key has a passphrase; make one without, for Muster alone");
        if kind.starts_with("ENCRYPTED") || body.contains("Proc-Type:") {
            return Err(has_passphrase);
        }
        let body: String = body.split_whitespace().collect();
        let damaged = Error::InvalidCredential("the key is damaged; copy all of its file again");
        let bytes = BASE64_STANDARD.decode(&body).ok().filter(|bytes| !bytes.is_empty()).ok_or(damaged)?;
        if bytes.strip_prefix(OPENSSH_MAGIC).is_some_and(|cipher| !cipher.starts_with(NO_CIPHER)) {
            return Err(has_passphrase);
        }
        let lines: Vec<_> = body.as_bytes().chunks(64).map(String::from_utf8_lossy).collect();
        Ok(Self::Key(format!("-----BEGIN {kind}-----\n{}\n-----END {kind}-----\n", lines.join("\n")).into()))
    }

    fn parts(&self) -> (Option<&str>, Option<&str>) {
        match self {
            Self::ServerUser { name } => (name.as_deref(), None),
            Self::Password { user, password } => (Some(user), Some(password.expose_secret())),
            Self::Key(key) => (None, Some(key.expose_secret())),
        }
    }
}

impl PartialEq for SignIn {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for SignIn {}
