use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{RichText, Span};

impl RichText {
    /// Cuts it into parts of at most `limit` UTF-16 units. A style that is cut goes on in the next part, and only the
    /// white space at a cut is dropped. No part is blank, so a blank text has none.
    pub fn split(&self, limit: usize) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut start = 0;
        while start < self.text.len() {
            let rest = &self.text[start..];
            let (part, after) = rest.split_at(cut(rest, limit));
            if !part.trim().is_empty() {
                parts.push(self.slice(start..start + part.trim_end().len()));
            }
            start += part.len() + gap(after);
        }
        parts
    }

    fn slice(&self, part: Range<usize>) -> Self {
        let within = |offset: usize| offset.clamp(part.start, part.end) - part.start;
        let spans = self.spans.iter().filter_map(|Span { bytes, style }| {
            let bytes = within(bytes.start)..within(bytes.end);
            (!bytes.is_empty()).then(|| Span { bytes, style: style.clone() })
        });
        Self { spans: spans.collect(), text: self.text[part].into() }
    }
}

/// Where the first part ends, which is never at 0.
fn cut(text: &str, limit: usize) -> usize {
    let mut units = 0;
    let Some((room, next)) = text.char_indices().find(|&(at, c)| {
        units += c.len_utf16();
        at > 0 && units > limit
    }) else {
        return text.len();
    };
    // With the first character that does not fit, since a cut may fall just before it.
    let window = &text[..room + next.len_utf8()];
    let boundaries = || window.grapheme_indices(true).rev().map(|(at, _)| at).filter(|&at| at > 0);
    // Ending at a paragraph or a line is not worth a part that is less than half full.
    let late = |mark: &str| boundaries().take_while(|&at| at >= room / 2).find(|&at| text[at..].starts_with(mark));
    late("\n\n")
        .or_else(|| late("\n"))
        .or_else(|| boundaries().find(|&at| text[at..].starts_with(char::is_whitespace)))
        .or_else(|| boundaries().next())
        .unwrap_or(room)
}

/// The length of the white space after a cut, without the next line's indentation.
fn gap(after: &str) -> usize {
    let space = &after[..after.len() - after.trim_start().len()];
    space.rfind('\n').map_or(space.len(), |newline| newline + 1)
}
