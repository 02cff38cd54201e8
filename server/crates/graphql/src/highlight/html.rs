//! Writes a line's tokens. All of its text is escaped, so there is nothing to sanitise afterwards.

use std::fmt::Write;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::tokens::Token;

/// What has no shape, or moves other text, and so could make code read otherwise than it runs. Tabs are left alone, and
/// so is the selector that many emoji end in.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}--[\t\x{FE0F}]]").expect("a valid pattern")
});

pub(super) fn line(text: &str, tokens: &[Token], marked: &[Range<usize>]) -> String {
    let (mut html, mut at) = (String::new(), 0);
    for range in marked {
        stretch(&mut html, text, tokens, at..range.start);
        html += "<mark>";
        stretch(&mut html, text, tokens, range.clone());
        html += "</mark>";
        at = range.end;
    }
    stretch(&mut html, text, tokens, at..text.len());
    html
}

fn stretch(html: &mut String, text: &str, tokens: &[Token], Range { mut start, end }: Range<usize>) {
    for token in tokens {
        let stop = token.end.min(end);
        if start < stop {
            let escaped = html_escape::encode_text(&text[start..stop]);
            let shown = UNSEEN.replace_all(&escaped, code_points);
            _ = match token.class {
                Some(class) => write!(html, r#"<span class="hl-{class}">{shown}</span>"#),
                None => html.write_str(&shown),
            };
            start = stop;
        }
    }
}

fn code_points(unseen: &Captures<'_>) -> String {
    unseen[0].chars().map(|unseen| format!(r#"<span class="hl-unseen">U+{:04X}</span>"#, u32::from(unseen))).collect()
}
