use super::{around_lines, backticks_apart, names, quotation};
use crate::render::{RichText, Style};

impl RichText {
    /// WhatsApp's marks. It has no escapes, so a word that it might take for the start of emphasis is set as code.
    pub fn to_whatsapp(&self) -> String {
        self.marked_up(words, wrap)
    }
}

fn words(text: &str, is_code: bool) -> String {
    if is_code {
        return text.into();
    }
    let guarded = text.split_inclusive(char::is_whitespace).map(|spaced| {
        let word = spaced.trim_end();
        // A mark opens emphasis only at the start or after punctuation, and with something after it.
        let opens =
            |(at, mark): (usize, &str)| !word[..at].ends_with(char::is_alphanumeric) && at + mark.len() < word.len();
        if word.match_indices(['*', '_', '~']).any(opens) && !word.contains('`') && !word.contains("://") {
            format!("`{word}`{}", &spaced[word.len()..])
        } else {
            backticks_apart(spaced, "`")
        }
    });
    guarded.collect()
}

fn wrap(style: &Style, inner: &str) -> String {
    match style {
        Style::Bold => around_lines("*", inner),
        Style::Italic => around_lines("_", inner),
        Style::Struck => around_lines("~", inner),
        Style::Code if !inner.contains('`') => around_lines("`", inner),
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
