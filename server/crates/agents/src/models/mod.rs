//! Clients for model servers. Everything outside this module is ignorant of providers.

mod anthropic;
mod complaint;
mod error;
mod http;
mod openai;
mod reader;
mod transcript;

use async_trait::async_trait;
use muster_domain::chats::files::Picture;
use muster_domain::models::Endpoint;
use muster_domain::runs::{Step, ToolSpec, Turn};
use tokio::sync::watch;

pub use error::{Cost, ErrorKind, ModelError};
pub use http::HttpModel;
pub(crate) use http::show_writing;

/// Something that writes the next turn of a transcript.
#[async_trait]
pub trait Model: Send + Sync {
    /// Makes one attempt. Trying again is for the job queue, which can wait without holding a worker.
    async fn answer(&self, endpoint: &Endpoint, request: Request<'_>) -> Result<Turn, ModelError>;
}

/// All that a model is told.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    /// Starts with a prompt. Ends with a prompt, a result or a paused turn.
    pub steps: &'a [Step],
    /// Those of the prompts that the model is to see. Of any other, it is told that it cannot.
    pub pictures: &'a [Picture],
    /// The most that the model may write, thinking included.
    pub max_tokens: u32,
    /// Kept at the end of the text that has come so far.
    pub writing: Option<&'a watch::Sender<String>>,
}
