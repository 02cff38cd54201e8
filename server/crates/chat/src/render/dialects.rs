//! The ways in which rich text is written for a platform.

use std::borrow::Cow;

use url::Url;

use super::{RichText, Span, Style};

/// A step of a walk through the text. Styles close in the reverse of the order in which they opened.
enum Step<'a> {
    Open(&'a Span),
    Words(&'a str),
    Close(&'a Span),
}

impl RichText {
    /// For Telegram's `parse_mode` HTML.
    pub fn to_telegram_html(&self) -> String {
        let mut html = String::with_capacity(self.text.len());
        self.walk(|step| match step {
            Step::Open(span) => html += &tags(&span.style).0,
            Step::Words(words) => html += &escape(words),
            Step::Close(span) => html += tags(&span.style).1,
        });
        html
    }

    /// Without styles. Those that carry meaning are spelled out: a link's address, and what is a quotation.
    pub fn to_plain(&self) -> Self {
        let (mut plain, mut quoting) = (String::with_capacity(self.text.len()), false);
        self.walk(|step| match step {
            Step::Open(Span { style: Style::Quote, .. }) => {
                quoting = true;
                plain += "> ";
            }
            Step::Close(Span { style: Style::Quote, .. }) => quoting = false,
            Step::Words(words) if quoting => plain += &words.replace('\n', "\n> "),
            Step::Words(words) => plain += words,
            Step::Close(Span { style: Style::Link(url), bytes }) => {
                if !Url::parse(&self.text[bytes.clone()]).is_ok_and(|label| label == *url) {
                    plain += &format!(" ({url})");
                }
            }
            Step::Open(_) | Step::Close(_) => {}
        });
        Self::unstyled(plain)
    }

    fn walk(&self, mut visit: impl FnMut(Step<'_>)) {
        let (mut coming, mut open) = (self.spans.iter().peekable(), Vec::<&Span>::new());
        let mut at = 0;
        loop {
            let end = open.last().map_or(self.text.len(), |innermost| innermost.bytes.end);
            let opening = coming.next_if(|span| span.bytes.start < end);
            let next = opening.map_or(end, |span| span.bytes.start);
            visit(Step::Words(&self.text[at..next]));
            at = next;
            if let Some(span) = opening {
                open.push(span);
                visit(Step::Open(span));
            } else {
                let Some(span) = open.pop() else { return };
                visit(Step::Close(span));
            }
        }
    }
}

fn tags(style: &Style) -> (Cow<'static, str>, &'static str) {
    match style {
        Style::Bold => ("<b>".into(), "</b>"),
        Style::Italic => ("<i>".into(), "</i>"),
        Style::Struck => ("<s>".into(), "</s>"),
        Style::Code => ("<code>".into(), "</code>"),
        Style::CodeBlock { language: None } => ("<pre>".into(), "</pre>"),
        Style::CodeBlock { language: Some(name) } => {
            (format!("<pre><code class=\"language-{name}\">").into(), "</code></pre>")
        }
        Style::Quote => ("<blockquote>".into(), "</blockquote>"),
        Style::Link(url) => (format!("<a href=\"{}\">", escape(url.as_str()).replace('"', "&quot;")).into(), "</a>"),
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
