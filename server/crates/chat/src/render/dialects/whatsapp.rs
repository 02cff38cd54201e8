use super::{around_lines, backticks_apart, names, quotation};
use crate::render::{RichText, Span, Style};

impl RichText {
    /// WhatsApp's marks. It has no escapes, so a word that it might take for the start of emphasis is set as code.
    pub fn to_whatsapp(&self) -> String {
        let spans = self.spans.iter().filter(|span| !self.is_emphasis_in_a_word(span)).cloned().collect();
        Self { text: self.text.clone(), spans }.marked_up(words, wrap)
    }

    /// WhatsApp would show its marks. Chinese and Japanese put no space around emphasis.
    fn is_emphasis_in_a_word(&self, Span { bytes, style }: &Span) -> bool {
        let before = self.text[..bytes.start].rsplit(char::is_whitespace).next().unwrap_or_default();
        let touches =
            before.ends_with(char::is_alphanumeric) || self.text[bytes.end..].starts_with(char::is_alphanumeric);
        matches!(style, Style::Bold | Style::Italic | Style::Struck) && (touches || before.contains("://"))
    }
}

fn words(text: &str, is_code: bool) -> String {
    if is_code {
        return text.into();
    }
    let mut written = String::with_capacity(text.len());
    for spaced in text.split_inclusive(char::is_whitespace) {
        let word = spaced.trim_end();
        if word.contains('`') || may_open_emphasis(word, word.len() == spaced.len()) {
            written += &wrap(&Style::Code, word);
        } else if word == ">" && (written.is_empty() || written.ends_with('\n')) {
            written += "\u{200b}>";
        } else {
            written += word;
        }
        written += &spaced[word.len()..];
    }
    written
}

/// A mark does at the start or after punctuation, with something after it, and outside an address.
fn may_open_emphasis(word: &str, may_go_on: bool) -> bool {
    word.match_indices(['*', '_', '~']).any(|(at, _)| {
        let before = word[..at].rsplit('<').next().unwrap_or_default();
        let in_an_address = before.contains("https://") || before.contains("http://");
        !before.ends_with(char::is_alphanumeric) && !in_an_address && (may_go_on || at + 1 < word.len())
    })
}

fn wrap(style: &Style, inner: &str) -> String {
    match style {
        Style::Bold => around_lines("*", inner, None),
        Style::Italic => around_lines("_", inner, None),
        Style::Struck => around_lines("~", inner, None),
        Style::Code if !inner.contains('`') => around_lines("`", inner, None),
        Style::Code | Style::CodeBlock { .. } => {
            let ends_in_one = inner.starts_with('`') || inner.ends_with('`');
            let lead = if inner.starts_with('`') { "\u{200b}" } else { "" };
            format!("```{lead}{}```", backticks_apart(inner, if ends_in_one { "`" } else { "```" }))
        }
        Style::Quote => quotation(inner),
        Style::Link(url) if names(inner, url) => inner.into(),
        Style::Link(url) => format!("{inner} ({url})"),
    }
}
