//! Highlights the two versions of a file apart, so that a string which one of them opens does not colour the other.

use std::time::Instant;

use super::DiffLineKind::{Added, Context, Hunk, Removed};
use super::{DiffLine, lines, words};
use crate::highlight::Highlighter;

/// [`lines`] with their `html`. What is left at the deadline is only escaped.
pub fn highlighted([old_path, path]: [&str; 2], hunks: &str, deadline: Instant) -> Vec<DiffLine> {
    let mut lines = lines(hunks);
    // A carriage return is worth showing only where some lines have none.
    let crlf = lines.iter().all(|line| line.kind == Hunk || line.unterminated || line.text.ends_with('\r'));
    // What stands between two hunks is not known, so each starts afresh.
    for hunk in lines.chunk_by_mut(|_, next| next.kind != Hunk) {
        let marks = words::changed(hunk, deadline);
        let last_removed = hunk.iter().rposition(|line| line.kind == Removed);
        let (mut old, mut new) = (Highlighter::new(old_path, deadline), Highlighter::new(path, deadline));
        for (index, (line, mut marked)) in hunk.iter_mut().zip(marks).enumerate() {
            let text = line.text.strip_suffix('\r').filter(|_| crlf && !line.unterminated).unwrap_or(&line.text);
            marked.retain_mut(|range| {
                range.end = range.end.min(text.len());
                range.start < range.end
            });
            if line.kind == Context && Some(index) < last_removed {
                old.line(text, &[]);
            }
            line.html = match line.kind {
                Hunk => Highlighter::plain().line(text, &[]),
                Removed => old.line(text, &marked),
                Context | Added => new.line(text, &marked),
            };
        }
    }
    lines
}
