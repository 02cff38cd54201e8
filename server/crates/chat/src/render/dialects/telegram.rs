use html_escape::{encode_double_quoted_attribute, encode_text};

use crate::render::{RichText, Style};

impl RichText {
    /// For Telegram's `parse_mode` HTML.
    pub fn to_telegram_html(&self) -> String {
        self.marked_up(|words, _| encode_text(words).into(), wrap)
    }
}

fn wrap(style: &Style, inner: &str) -> String {
    match style {
        Style::Bold => format!("<b>{inner}</b>"),
        Style::Italic => format!("<i>{inner}</i>"),
        Style::Struck => format!("<s>{inner}</s>"),
        Style::Code => format!("<code>{inner}</code>"),
        Style::CodeBlock { language: None } => format!("<pre>{inner}</pre>"),
        Style::CodeBlock { language: Some(name) } => {
            format!("<pre><code class=\"language-{name}\">{inner}</code></pre>")
        }
        Style::Quote => format!("<blockquote>{inner}</blockquote>"),
        Style::Link(url) => format!("<a href=\"{}\">{inner}</a>", encode_double_quoted_attribute(url.as_str())),
    }
}
