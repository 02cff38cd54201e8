use serde_json::{Map, Value, json};

use super::{Step, is_in};
use crate::render::{RichText, Span, Style};

impl RichText {
    /// A `rich_text` block. Its text has no markup, so it needs no escapes and can mention nobody.
    pub fn to_slack_block(&self) -> Value {
        let mut sections: Vec<(&str, Vec<Value>)> = Vec::new();
        self.walk(|step| {
            let Step::Words(words, over) = step else { return };
            let kind = if over.iter().any(|span| matches!(span.style, Style::CodeBlock { .. })) {
                "rich_text_preformatted"
            } else if is_in(over, &Style::Quote) {
                "rich_text_quote"
            } else {
                "rich_text_section"
            };
            match sections.last_mut().filter(|(last, _)| *last == kind) {
                Some((_, elements)) => elements.push(element(words, over)),
                None => sections.push((kind, vec![element(words, over)])),
            }
        });
        let sections = sections.into_iter().map(|(kind, elements)| json!({ "type": kind, "elements": elements }));
        json!({ "type": "rich_text", "elements": sections.collect::<Value>() })
    }

    /// For the notification. With `<` escaped, it can mention nobody either.
    pub fn to_slack_text(&self) -> String {
        html_escape::encode_text(&self.text).into()
    }
}

fn element(words: &str, over: &[&Span]) -> Value {
    let (mut element, mut styles) = (json!({ "type": "text", "text": words }), Map::new());
    for span in over {
        let name = match &span.style {
            Style::Bold => "bold",
            Style::Italic => "italic",
            Style::Struck => "strike",
            Style::Code => "code",
            Style::Link(url) => {
                element = json!({ "type": "link", "url": url.as_str(), "text": words });
                continue;
            }
            Style::CodeBlock { .. } | Style::Quote => continue,
        };
        styles.insert(name.into(), true.into());
    }
    if !styles.is_empty() {
        element["style"] = styles.into();
    }
    element
}
