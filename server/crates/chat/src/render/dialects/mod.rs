//! The ways in which rich text is written for a platform.

mod discord;
mod signal;
mod slack;
mod telegram;
mod whatsapp;

use url::Url;

use super::{RichText, Span, Style};

/// A step of a walk through the text. Styles close in the reverse of the order in which they opened.
enum Step<'a> {
    Open(&'a Span),
    /// With the styles that lie over them, the outermost first.
    Words(&'a str, &'a [&'a Span]),
    Close(&'a Span),
}

impl RichText {
    /// Without styles. Those that carry meaning are spelled out: a link's address, and what is a quotation.
    pub fn to_plain(&self) -> Self {
        Self::unstyled(self.spelled_out().text)
    }

    /// For a platform that has neither links nor quotations. The other styles stay.
    fn spelled_out(&self) -> Self {
        let (mut spelled, mut open) = (Self::default(), Vec::new());
        self.walk(|step| {
            let text = &mut spelled.text;
            match step {
                Step::Open(Span { style: Style::Quote, .. }) => *text += "> ",
                Step::Words(words, over) if is_in(over, &Style::Quote) => *text += &words.replace('\n', "\n> "),
                Step::Words(words, _) => *text += words,
                Step::Close(Span { style: Style::Link(url), bytes }) if !names(&self.text[bytes.clone()], url) => {
                    *text += &format!(" ({url})");
                }
                Step::Open(Span { style: Style::Link(_), .. })
                | Step::Close(Span { style: Style::Link(_) | Style::Quote, .. }) => {}
                Step::Open(span) => {
                    open.push(spelled.spans.len());
                    spelled.spans.push(Span { bytes: text.len()..0, style: span.style.clone() });
                }
                Step::Close(_) => open.pop().into_iter().for_each(|index| spelled.spans[index].bytes.end = text.len()),
            }
        });
        spelled
    }

    /// For a dialect of marks in the text. `words` is told whether they are code, and `wrap` gets what a style covers.
    fn marked_up(&self, words: fn(&str, bool) -> String, wrap: fn(&Style, &str) -> String) -> String {
        let (mut written, mut starts) = (String::with_capacity(self.text.len()), Vec::new());
        self.walk(|step| match step {
            Step::Open(_) => starts.push(written.len()),
            Step::Words(text, over) => written += &words(text, over.iter().any(|span| span.style.is_code())),
            Step::Close(span) => {
                let inner = written.split_off(starts.pop().unwrap_or_default());
                written += &wrap(&span.style, &inner);
            }
        });
        written
    }

    fn walk(&self, mut visit: impl FnMut(Step<'_>)) {
        let (mut coming, mut open) = (self.spans.iter().peekable(), Vec::<&Span>::new());
        let mut at = 0;
        loop {
            let end = open.last().map_or(self.text.len(), |innermost| innermost.bytes.end);
            let opening = coming.next_if(|span| span.bytes.start < end);
            let next = opening.map_or(end, |span| span.bytes.start);
            if next > at {
                visit(Step::Words(&self.text[at..next], &open));
            }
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

impl Style {
    fn is_code(&self) -> bool {
        matches!(self, Self::Code | Self::CodeBlock { .. })
    }
}

fn is_in(over: &[&Span], style: &Style) -> bool {
    over.iter().any(|span| span.style == *style)
}

/// Whether a link's label is its address.
fn names(label: &str, url: &Url) -> bool {
    Url::parse(label).is_ok_and(|label| label == *url)
}

/// Marks each line by itself, inside its white space, for platforms that see no emphasis otherwise. A line in which
/// the mark stands unescaped, as it may in code or an address, goes without: the emphasis would end there.
fn around_lines(mark: &str, text: &str, escape: Option<char>) -> String {
    let is_bare = |words: &str, at: usize| escape.is_none_or(|escape| !words[..at].ends_with(escape));
    let marked = text.split('\n').map(|line| match line.trim() {
        words if words.is_empty() || words.match_indices(&mark[..1]).any(|(at, _)| is_bare(words, at)) => line.into(),
        words => line.replacen(words, &format!("{mark}{words}{mark}"), 1),
    });
    marked.collect::<Vec<_>>().join("\n")
}

fn quotation(text: &str) -> String {
    format!("> {}", text.replace('\n', "\n> "))
}

/// Puts a zero-width space between backticks, so that they cannot end the code that they are in.
fn backticks_apart(code: &str, run: &str) -> String {
    if code.contains(run) { code.replace('`', "`\u{200b}") } else { code.into() }
}
