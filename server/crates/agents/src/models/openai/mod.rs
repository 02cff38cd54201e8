//! OpenAI's chat completions and the servers that imitate them. A turn's `raw` is its assistant message.

mod answer;
mod calls;
mod request;

pub(super) use answer::Answer;
pub(super) use request::body;

pub(super) const PATH: [&str; 2] = ["chat", "completions"];
