use std::mem::{discriminant, take};

use super::{RichText, Span, Style};

const INDENT: &str = "   ";
/// Lists that nest deeper are not indented further.
const MAX_INDENTS: usize = 6;

/// Rich text as it is being written. Breaks and styles wait for the next words, so that none is left dangling.
#[derive(Default)]
pub(super) struct Draft {
    done: RichText,
    /// How many list items the next line is inside.
    pub indents: usize,
    newlines_owed: usize,
    /// The spans that are open, as indexes.
    open: Vec<usize>,
    /// Spans from this index on have no text yet.
    begun: usize,
}

impl Draft {
    pub(super) fn write(&mut self, words: &str) {
        if words.is_empty() {
            return;
        }
        let newlines = take(&mut self.newlines_owed);
        if newlines > 0 && !self.done.text.is_empty() {
            self.done.text += &"\n".repeat(newlines);
            if !self.is_in(&Style::CodeBlock { language: None }) {
                self.done.text += &INDENT.repeat(self.indents.min(MAX_INDENTS));
            }
        }
        for span in &mut self.done.spans[self.begun..] {
            span.bytes.start = self.done.text.len();
        }
        self.begun = self.done.spans.len();
        self.done.text += words;
    }

    /// Keeps the line breaks as they are, but those at the end only if more follows.
    pub(super) fn write_lines(&mut self, lines: &str) {
        let words = lines.trim_end_matches('\n');
        self.write(words);
        self.newlines_owed += lines.len() - words.len();
    }

    pub(super) fn end_line(&mut self) {
        self.newlines_owed = self.newlines_owed.max(1);
    }

    /// Lists are kept tight. Elsewhere a blank line follows.
    pub(super) fn end_block(&mut self) {
        self.newlines_owed = self.newlines_owed.max(if self.indents > 0 { 1 } else { 2 });
    }

    /// Returns whether it needs closing. Platforms nest no style in itself, nor code in a link.
    pub(super) fn open(&mut self, style: Style) -> bool {
        let in_link = self.styles().any(|outer| matches!(outer, Style::Link(_)));
        if self.is_in(&style) || (style == Style::Code && in_link) {
            return false;
        }
        self.open.push(self.done.spans.len());
        self.done.spans.push(Span { bytes: 0..0, style });
        true
    }

    /// Closes the innermost style. A link without a label shows its address.
    pub(super) fn close(&mut self) {
        let Some(&index) = self.open.last() else { return };
        if let (Style::Link(url), true) = (&self.done.spans[index].style, index >= self.begun) {
            self.write(&String::from(url.clone()));
        }
        self.open.pop();
        if index < self.begun {
            self.done.spans[index].bytes.end = self.done.text.len();
        } else {
            self.done.spans.truncate(index);
        }
    }

    pub(super) fn finish(self) -> RichText {
        self.done
    }

    fn is_in(&self, style: &Style) -> bool {
        self.styles().any(|outer| discriminant(outer) == discriminant(style))
    }

    fn styles(&self) -> impl Iterator<Item = &Style> {
        self.open.iter().map(|&index| &self.done.spans[index].style)
    }
}
