//! Anthropic's Messages API. A turn's `raw` is its array of content blocks.

mod answer;
mod request;

pub(super) use answer::Answer;
pub(super) use request::body;

pub(super) const PATH: [&str; 2] = ["v1", "messages"];

/// Compatible servers may know only the first version. Nothing that Muster sends differs between the two.
pub(super) fn version(first_party: bool) -> &'static str {
    if first_party { "2026-10-21" } else { "2023-06-01" }
}
