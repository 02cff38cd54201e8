//! Numbers the lines of a file's hunks.

use async_graphql::{Enum, SimpleObject};

#[derive(Debug, PartialEq, Eq, SimpleObject)]
pub struct DiffLine<'a> {
    pub kind: DiffLineKind,
    pub old_number: Option<u32>,
    pub new_number: Option<u32>,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum)]
pub enum DiffLineKind {
    Hunk,
    Context,
    Added,
    Removed,
}

/// Takes hunks in unified format, from the first `@@` on.
///
/// A line of the file loses its marker. Any other, such as `\ No newline at end of file`, is kept whole as a `Hunk`.
pub fn lines(hunks: &str) -> Vec<DiffLine<'_>> {
    let (mut old, mut new) = (0, 0);
    let numbered = hunks.lines().map(|line| {
        let (kind, old_number, new_number, text) = match line.split_at_checked(1) {
            Some((" ", text)) => (DiffLineKind::Context, take(&mut old), take(&mut new), text),
            Some(("+", text)) => (DiffLineKind::Added, None, take(&mut new), text),
            Some(("-", text)) => (DiffLineKind::Removed, take(&mut old), None, text),
            _ => {
                (old, new) = starts(line).unwrap_or((old, new));
                (DiffLineKind::Hunk, None, None, line)
            }
        };
        DiffLine { kind, old_number, new_number, text }
    });
    numbered.collect()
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
