//! Markdown is read once into [`RichText`], which is split at a platform's limit and written in its dialect.

mod capacity;
mod dialects;
mod draft;
mod emphasis;
mod markdown;
mod split;

use std::ops::Range;

pub use capacity::Capacity;
use url::Url;

/// The characters that a person reads, and the styles that lie over them. No markup is in the text, so it can be
/// measured and cut anywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RichText {
    text: String,
    /// In the order in which they open. None is empty, and two never overlap unless one holds the other.
    spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Span {
    bytes: Range<usize>,
    style: Style,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Style {
    Bold,
    Italic,
    Struck,
    Code,
    CodeBlock {
        language: Option<String>,
    },
    Quote,
    /// Always http or https.
    Link(Url),
}

impl RichText {
    /// What a person reads.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn unstyled(text: String) -> Self {
        Self { text, spans: Vec::new() }
    }
}
