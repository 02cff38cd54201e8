//! A tool's result, as text for a model.

use muster_domain::runs::excerpt;
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

use super::Redactor;

/// As for a command's output.
const KEPT_BYTES: usize = 1_000_000;

pub(crate) struct Answer {
    pub(crate) text: String,
    pub(crate) failed: bool,
}

impl Answer {
    /// Structured content is meant to repeat the text, so it is given only where there is none.
    pub(super) fn of(result: CallToolResult) -> Self {
        let has_text = result.content.iter().any(|block| matches!(block, ContentBlock::Text(_)));
        let structured = result.structured_content.filter(|_| !has_text).map(|json| json.to_string());
        let parts: Vec<_> = result.content.into_iter().map(text_of).chain(structured).collect();
        Self { text: parts.join("\n\n"), failed: result.is_error == Some(true) }
    }

    pub(super) fn failure(text: impl Into<String>) -> Self {
        Self { text: text.into(), failed: true }
    }

    /// It is cut last, since half a secret would not be recognised.
    pub(super) fn fit_to_keep(self, redactor: &Redactor) -> Self {
        let text = redactor.text(&self.text);
        Self { text: if text.len() > KEPT_BYTES { excerpt(&text, KEPT_BYTES, None) } else { text }, ..self }
    }
}

fn text_of(block: ContentBlock) -> String {
    let left_out = |what: &str| format!("[Left out, since only text is passed on: {what}]");
    match block {
        ContentBlock::Text(content) => content.text,
        ContentBlock::ResourceLink(link) => format!("[A link to {}: {}]", link.name, link.uri),
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => format!("[{uri}]\n{text}"),
            _ => left_out("a binary file"),
        },
        ContentBlock::Image(_) => left_out("a picture"),
        ContentBlock::Audio(_) => left_out("a recording"),
        _ => left_out("content of an unknown kind"),
    }
}
