use sea_orm::{DeriveActiveEnum, EnumIter};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use url::Url;

use super::Variables;
use crate::{Error, Result};

/// A model and how to reach it.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub provider: Provider,
    /// The provider's id for the model.
    pub name: String,
    /// Without a trailing slash.
    pub base_url: String,
    /// Local servers need none.
    pub key: Option<SecretString>,
}

/// The API that a model server speaks.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize, EnumIter, DeriveActiveEnum,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "lowercase")]
pub enum Provider {
    Anthropic,
    OpenAi,
}

impl Provider {
    /// The provider's own service.
    pub fn default_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
        }
    }

    fn url_and_key_variables(self) -> (&'static str, &'static str) {
        match self {
            Self::Anthropic => ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
            Self::OpenAi => ("OPENAI_BASE_URL", "OPENAI_API_KEY"),
        }
    }
}

impl Endpoint {
    pub(super) fn new(
        provider: Provider,
        name: String,
        base_url: Option<&str>,
        key: Option<SecretString>,
    ) -> Result<Self> {
        let base_url = base_url.unwrap_or(provider.default_url()).trim().trim_end_matches('/');
        let url = Url::parse(base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| Error::invalid("baseUrl", "The model's URL must start with http:// or https://."))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid("baseUrl", "The model's URL must not hold a password. Give it as the key."));
        }
        let key =
            key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty()).map(SecretString::from);
        Ok(Self { provider, name, base_url: base_url.into(), key })
    }

    pub(super) fn from_variables(variables: &Variables) -> Result<Option<Self>> {
        let Some(model) = read(variables, "MUSTER_MODEL") else { return Ok(None) };
        let parts = model.trim().split_once('/').filter(|(_, name)| !name.is_empty());
        let Some((Ok(provider), name)) = parts.map(|(provider, name)| (provider.parse(), name)) else {
            return Err(Error::invalid(
                "name",
                format!("MUSTER_MODEL must be anthropic/ID or openai/ID, not {model:?}."),
            ));
        };
        Self::new(provider, name.into(), None, None)?.with_variables(variables).map(Some)
    }

    /// Lets the provider's variables win, unless the model is on a server of its own.
    ///
    /// A key only ever goes to the server that it was given for.
    pub(super) fn with_variables(self, variables: &Variables) -> Result<Self> {
        let (url_variable, key_variable) = self.provider.url_and_key_variables();
        let url = read(variables, url_variable);
        let named = url.as_deref().is_some_and(|url| url.trim().trim_end_matches('/') == self.base_url);
        if !named && self.base_url != self.provider.default_url() {
            return Ok(self);
        }
        let key = read(variables, key_variable).map(SecretString::from);
        let mut set = Self::new(self.provider, self.name.clone(), url.as_deref(), key)?;
        if set.key.is_none() && set.is_same_server(&self) {
            set.key = self.key;
        }
        Ok(set)
    }

    pub(super) fn is_same_server(&self, other: &Self) -> bool {
        self.provider == other.provider && self.base_url == other.base_url
    }
}

fn read(variables: &Variables, name: &str) -> Option<String> {
    variables(name).filter(|value| !value.trim().is_empty())
}
