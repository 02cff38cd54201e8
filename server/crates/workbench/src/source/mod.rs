//! Where a repository lives.

mod credential;

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use sha2::{Digest, Sha256};
use url::Url;

pub use credential::Credential;
pub(crate) use credential::SignIn;

use crate::Error;

pub(crate) const PROTOCOLS: [&str; 5] = ["https", "http", "ssh", "git", "file"];
const MAX_SOURCE_BYTES: usize = 2048;

static SCP_LIKE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\w[\w.+-]*@)?(\w[\w.-]*|\[[0-9a-fA-F:]+\]):[^:-][^:]*$"));
/// Over HTTP even a lone user name is often a token.
static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(https?://)([^/\s]*)@"));

/// A git URL, or an absolute folder on the server. Make one with `parse`. It prints without credentials.
#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    /// Without credentials.
    address: String,
    sign_in: SignIn,
}

impl Source {
    /// The same source, reached with `credential` in place of any password in its URL. It keeps its mirror.
    pub fn with_credential(self, credential: Credential) -> Result<Self, Error> {
        let is_ssh = self.address.starts_with("ssh://") || (self.folder().is_none() && !self.address.contains("://"));
        let sign_in = match credential {
            Credential::Token(token) if is_http(&self.address) => self.sign_in.with_token(&token)?,
            Credential::Token(_) => return Err(Error::InvalidCredential("a token needs an https URL")),
            Credential::SshKey(key) if is_ssh => SignIn::with_key(&key)?,
            Credential::SshKey(_) => {
                return Err(Error::InvalidCredential("a key needs an ssh address, such as git@host:project.git"));
            }
        };
        Ok(Self { sign_in, ..self })
    }

    /// Whether this names the server's own disk, as a folder or a `file://` URL. Only admins may do that.
    pub fn is_on_server(&self) -> bool {
        self.folder().is_some() || self.address.starts_with("file://")
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.address.starts_with('/').then(|| Path::new(&self.address))
    }

    pub(crate) fn address(&self) -> &str {
        &self.address
    }

    pub(crate) fn sign_in(&self) -> &SignIn {
        &self.sign_in
    }

    pub(crate) fn key(&self) -> String {
        hex::encode(&Sha256::digest(&self.address)[..16])
    }
}

impl FromStr for Source {
    type Err = Error;

    /// A refusal never repeats the text, which may hold a password.
    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        if text.len() > MAX_SOURCE_BYTES || text.contains(char::is_control) {
            return Err(Error::InvalidSource("it is too long or holds control characters"));
        }
        let sign_in = SignIn::ServerUser { name: None };
        if text.starts_with('/') {
            let folder: PathBuf = Path::new(text).components().collect();
            return Ok(Self { address: folder.to_string_lossy().into_owned(), sign_in });
        }
        match text.split_once("://") {
            Some((protocol, rest)) => check_url(text, protocol, rest)?,
            None if SCP_LIKE.is_match(text) => {}
            None => {
                return Err(Error::InvalidSource(
                    "give a URL such as https://host/project.git or git@host:project.git, or a folder's absolute path",
                ));
            }
        }
        Ok(match CREDENTIALS.captures(text).filter(|found| text.starts_with(&found[0])) {
            Some(found) => {
                let address = format!("{}{}", &found[1], &text[found[0].len()..]);
                Self { address, sign_in: SignIn::from_url(&found[2]) }
            }
            None => Self { address: text.to_owned(), sign_in },
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&without_credentials(&self.address))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({self})")
    }
}

/// `text` with the credentials taken out of every URL in it.
pub(crate) fn without_credentials(text: &str) -> String {
    CREDENTIALS.replace_all(text, "$1").into_owned()
}

fn is_http(address: &str) -> bool {
    address.starts_with("https://") || address.starts_with("http://")
}

fn check_url(text: &str, protocol: &str, rest: &str) -> Result<(), Error> {
    if !PROTOCOLS.contains(&protocol) {
        return Err(Error::InvalidSource("only https, http, ssh, git and file URLs are supported"));
    }
    if protocol == "file" {
        return if rest.starts_with('/') {
            Ok(())
        } else {
            Err(Error::InvalidSource("a file URL starts with file:///"))
        };
    }
    // Git ends the credentials at the first `@`, and would quote the rest of such a password as the host's name.
    let authority = rest.split('/').next().unwrap_or_default();
    let url = Url::parse(text)
        .ok()
        .filter(|_| !text.contains(char::is_whitespace) && authority.matches('@').count() <= 1)
        .ok_or(Error::InvalidSource("the URL is malformed; special characters in it must be percent-encoded"))?;
    if url.host_str().is_none_or(|host| host.starts_with('-')) || url.username().starts_with('-') {
        return Err(Error::InvalidSource("the URL has no valid host"));
    }
    if url.password().is_some() && !is_http(text) {
        return Err(Error::InvalidSource("only https and http URLs can hold a password"));
    }
    Ok(())
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a valid literal")
}
