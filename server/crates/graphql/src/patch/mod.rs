//! The lines of a file's hunks: numbered, and highlighted.

mod html;
mod words;

use async_graphql::{Enum, SimpleObject};
pub use html::highlighted;

#[derive(Debug, PartialEq, Eq, SimpleObject)]
pub struct DiffLine {
    pub kind: DiffLineKind,
    pub old_number: Option<u32>,
    pub new_number: Option<u32>,
    pub text: String,
    /// The text, escaped. Tokens are `span`s with a class such as `hl-keyword`, changed words are `mark`s, and a
    /// character that cannot be seen is spelled out.
    pub html: String,
    /// It is the file's last, and has no line break.
    pub unterminated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum)]
pub enum DiffLineKind {
    Hunk,
    Context,
    Added,
    Removed,
}

/// Takes hunks in unified format, from the first `@@` on. A line of the file loses its marker. `html` is left empty.
pub fn lines(hunks: &str) -> Vec<DiffLine> {
    let (mut old, mut new, mut lines) = (0, 0, Vec::<DiffLine>::new());
    for line in hunks.split_terminator('\n') {
        let (kind, old_number, new_number, text) = match (line.split_at_checked(1), lines.last_mut()) {
            (Some((" ", text)), _) => (DiffLineKind::Context, take(&mut old), take(&mut new), text),
            (Some(("+", text)), _) => (DiffLineKind::Added, None, take(&mut new), text),
            (Some(("-", text)), _) => (DiffLineKind::Removed, take(&mut old), None, text),
            (Some(("\\", _)), Some(last)) => {
                last.unterminated = true;
                continue;
            }
            _ => {
                (old, new) = starts(line).unwrap_or((old, new));
                (DiffLineKind::Hunk, None, None, line)
            }
        };
        lines.push(DiffLine {
            kind,
            old_number,
            new_number,
            text: text.into(),
            html: String::new(),
            unterminated: false,
        });
    }
    lines
}

fn take(next: &mut u32) -> Option<u32> {
    Some(std::mem::replace(next, next.saturating_add(1)))
}

/// The first old and new line of a header such as `@@ -3,7 +3 @@ fn main()`.
fn starts(header: &str) -> Option<(u32, u32)> {
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" +")?;
    let first = |range: &str| range.split([',', ' ']).next()?.parse().ok();
    first(old).zip(first(new))
}
