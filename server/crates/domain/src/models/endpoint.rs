use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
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
}
