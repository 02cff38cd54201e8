//! Where a server is, and the secrets that it is given.

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{ServerChoice, ToolServer};
use crate::input::{Field, within_limit};
use crate::{Error, Json, Result, Store};

const COMMAND: Field = Field { name: "command", label: "command", max_chars: 10_000 };
const URL: Field = Field { name: "url", label: "URL", max_chars: 2000 };
const SECRET_NAME: Field = Field { name: "secrets", label: "name of a secret", max_chars: 200 };
const SECRET_VALUE: Field = Field { name: "secrets", label: "value of a secret", max_chars: 20_000 };
const MAX_SECRETS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Address {
    /// For `sh -c`. It speaks over stdio.
    Command(String),
    /// It speaks Streamable HTTP.
    Url(String),
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub address: Address,
    /// Variables for a command, and headers for a URL.
    pub secrets: Vec<(String, SecretString)>,
}

#[derive(Clone, Debug)]
pub struct SecretChoice {
    pub name: String,
    /// Left out or blank, the stored one stays.
    pub value: Option<SecretString>,
}

impl ToolServer {
    pub fn endpoint(&self, store: &Store) -> Result<Endpoint> {
        let secrets =
            self.sealed_secrets.iter().map(|(name, sealed)| Ok((name.clone(), store.vault().unseal(sealed)?)));
        Ok(Endpoint { address: self.address.0.clone(), secrets: secrets.collect::<Result<_>>()? })
    }
}

impl Endpoint {
    pub(super) fn chosen(store: &Store, choice: &ServerChoice, old: Option<&ToolServer>) -> Result<Self> {
        let address = Address::new(choice.command.as_deref(), choice.url.as_deref())?;
        let unchanged = |name: &str| SecretChoice { name: name.into(), value: None };
        let all_unchanged = || old.into_iter().flat_map(ToolServer::secret_names).map(unchanged).collect();
        let wanted: Vec<_> = choice.secrets.clone().unwrap_or_else(all_unchanged);
        within_limit("secrets", wanted.len(), MAX_SECRETS)?;
        let mut secrets: Vec<(String, SecretString)> = Vec::new();
        for SecretChoice { name, value } in wanted {
            let name = address.secret_name(&name)?;
            if secrets.iter().any(|(other, _)| other.eq_ignore_ascii_case(&name)) {
                return Err(fault(format!("{name} is given twice.")));
            }
            let value = match SECRET_VALUE.optional(value.as_ref().map(ExposeSecret::expose_secret))? {
                Some(value) => address.secret_value(&name, value)?,
                None => stored(store, old, &address, &name)?,
            };
            secrets.push((name, value));
        }
        Ok(Self { address, secrets })
    }

    pub(super) fn sealed_secrets(&self, store: &Store) -> Result<Json<Vec<(String, String)>>> {
        let sealed = self.secrets.iter().map(|(name, value)| Ok((name.clone(), store.vault().seal(value)?)));
        sealed.collect::<Result<_>>().map(Json)
    }
}

impl Address {
    fn new(command: Option<&str>, url: Option<&str>) -> Result<Self> {
        match (COMMAND.optional(command)?, URL.optional(url)?) {
            (Some(command), None) => Ok(Self::Command(command)),
            (None, Some(url)) => match Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
                Some(url) if url.username().is_empty() && url.password().is_none() => Ok(Self::Url(url.into())),
                Some(_) => {
                    Err(Error::invalid("url", "Give the credentials as an Authorization header, not in the URL."))
                }
                None => Err(Error::invalid("url", "That is not a URL that starts with https:// or http://.")),
            },
            _ => Err(Error::invalid("command", "Give either a command or a URL.")),
        }
    }

    /// As the API names it.
    pub(super) fn field(&self) -> &'static str {
        match self {
            Self::Command(_) => COMMAND.name,
            Self::Url(_) => URL.name,
        }
    }

    /// The error does not quote it, since it may be a value in the wrong place.
    fn secret_name(&self, typed: &str) -> Result<String> {
        let name = SECRET_NAME.required(typed)?;
        let made_of = |marks: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c));
        match self {
            Self::Command(_) if !made_of("_") || name.starts_with(|c: char| c.is_ascii_digit()) => {
                Err(fault("A variable's name has letters, digits and underscores, and no digit first."))
            }
            Self::Url(_) if !made_of("-_.") => Err(fault("A header's name has letters, digits and hyphens.")),
            _ => Ok(name),
        }
    }

    fn secret_value(&self, name: &str, value: String) -> Result<SecretString> {
        let fits = match self {
            Self::Command(_) => !value.contains('\0'),
            Self::Url(_) => value.chars().all(|c| c == ' ' || c.is_ascii_graphic()),
        };
        if fits {
            Ok(value.into())
        } else {
            Err(fault(format!("The value of {name} has a character that cannot be sent.")))
        }
    }

    /// Whether what was entrusted to the one may go to the other.
    fn shares_secrets_with(&self, other: &Self) -> bool {
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        match (self, other) {
            (Self::Command(_), Self::Command(_)) => true,
            (Self::Url(one), Self::Url(other)) => origin(one) == origin(other),
            _ => false,
        }
    }
}

fn stored(store: &Store, old: Option<&ToolServer>, address: &Address, name: &str) -> Result<SecretString> {
    let found = old.and_then(|old| Some((old, old.sealed_secrets.iter().find(|(other, _)| other == name)?)));
    match found {
        Some((old, (_, sealed))) if old.address.shares_secrets_with(address) => store.vault().unseal(sealed),
        Some(_) => Err(fault(format!("{name} was given for another host. Enter it again, or remove it."))),
        None => Err(fault("A new secret needs both a name and a value.")),
    }
}

fn fault(message: impl Into<String>) -> Error {
    Error::invalid("secrets", message)
}
