use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation did not happen. Each but `Internal` reads as a sentence for whoever asked.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("Sign in, or send an API token that is still valid.")]
    Unauthenticated,
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{message}")]
    Invalid {
        /// The input at fault, named as in the API.
        field: &'static str,
        message: String,
    },
    #[error("{0}")]
    Conflict(String),
    #[error("{message}")]
    Limit { field: &'static str, message: String },
    /// The job was cancelled or has passed to another worker, so its holder must stop.
    #[error("This work was cancelled or taken over.")]
    LeaseLost,
    #[error("{0:#}")]
    Internal(Arc<anyhow::Error>),
}

impl Error {
    pub fn invalid(field: &'static str, message: impl Into<String>) -> Self {
        Self::Invalid { field, message: message.into() }
    }

    pub fn internal(cause: impl Into<anyhow::Error>) -> Self {
        Self::Internal(Arc::new(cause.into()))
    }

    /// Whether the request was at fault. Trying the same again cannot help then.
    pub fn is_refusal(&self) -> bool {
        !matches!(self, Self::LeaseLost | Self::Internal(_))
    }

    /// For a row that another refers to, which the database guarantees.
    pub(crate) fn missing(what: &str) -> Self {
        Self::internal(anyhow::anyhow!("the database lacks {what}"))
    }
}

impl From<sea_orm::DbErr> for Error {
    fn from(cause: sea_orm::DbErr) -> Self {
        // Its text already holds that of its sources.
        Self::internal(anyhow::anyhow!("the database failed: {cause}"))
    }
}
