use super::{around_lines, backticks_apart, names, quotation};
use crate::render::{RichText, Style};

const MARKS: &str = "\\*_~`|<>[]#-@";

impl RichText {
    /// Discord's Markdown, in which all that looks like a mark or a mention is escaped.
    pub fn to_discord(&self) -> String {
        self.marked_up(words, wrap)
    }
}

fn words(text: &str, is_code: bool) -> String {
    if is_code {
        return text.into();
    }
    let mut written = String::with_capacity(text.len());
    for word in text.split_inclusive(char::is_whitespace) {
        // A backslash would become a part of an address. In angle brackets it is taken as it is, and has no preview.
        let start = ["https://", "http://"].iter().filter_map(|scheme| word.find(scheme)).min().unwrap_or(word.len());
        let rest = word[start..].split(['<', '>', '`', '\\']).next().unwrap_or_default();
        let address = rest.trim_end_matches(|c: char| c.is_whitespace() || ".,:;!?)]'\"".contains(c));
        let address = if address.contains("://") && !address.ends_with("://") { address } else { "" };
        escape(&word[..start], &mut written);
        if !address.is_empty() {
            written += &format!("<{address}>");
        }
        escape(&word[start + address.len()..], &mut written);
    }
    written
}

fn escape(text: &str, written: &mut String) {
    let mut coming = text.chars().peekable();
    while let Some(c) = coming.next() {
        // Discord would renumber a list, and make an emoji of `:word:`.
        let numbers = c == '.' && written.ends_with(|c: char| c.is_ascii_digit()) && coming.peek() == Some(&' ');
        let names_emoji = c == ':' && coming.peek().is_some_and(|next| !next.is_whitespace());
        if MARKS.contains(c) || numbers || names_emoji {
            written.push('\\');
        }
        written.push(c);
    }
}

fn wrap(style: &Style, inner: &str) -> String {
    match style {
        Style::Bold => around_lines("**", inner, Some('\\')),
        Style::Italic => around_lines("_", inner, Some('\\')),
        Style::Struck => around_lines("~~", inner, Some('\\')),
        Style::Code if inner.contains('`') => format!("`` {} ``", backticks_apart(inner, "``")),
        Style::Code => format!("`{inner}`"),
        Style::CodeBlock { language } => {
            format!("```{}\n{}\n```", language.as_deref().unwrap_or_default(), backticks_apart(inner, "```"))
        }
        Style::Quote => quotation(inner),
        Style::Link(url) if names(inner.trim_matches(['<', '>']), url) => inner.into(),
        // A label shows its backslashes, and must hold neither a line break nor an address.
        Style::Link(url) if inner.contains(['\\', '<', '\n']) => format!("{inner} (<{url}>)"),
        Style::Link(url) => format!("[{inner}](<{url}>)"),
    }
}
