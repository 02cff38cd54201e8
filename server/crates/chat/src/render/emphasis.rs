//! Markdown finds emphasis in `2*3*4` and `__init__.py`. Where in doubt, the marks stay: a stray asterisk is a
//! blemish, but a missing one changes the meaning.

use std::ops::Range;

/// Whether the writer meant this stretch of the source, which starts and ends with `mark`, as emphasis.
pub(super) fn is_meant(source: &str, stretch: Range<usize>, mark: &str) -> bool {
    let (before, whole, after) = (&source[..stretch.start], &source[stretch.clone()], &source[stretch.end..]);
    let inner = &whole[mark.len()..whole.len() - mark.len()];
    // Only ASCII counts, since Chinese and Japanese put no space around emphasis.
    let starts_word = |text: &str| text.starts_with(|c: char| c.is_ascii_alphanumeric());

    let in_a_formula = before.ends_with(|c: char| c.is_ascii_alphanumeric() || ")]".contains(c)) || starts_word(after);
    let in_a_file_name = after.strip_prefix('.').is_some_and(starts_word);
    let in_a_pattern = inner.starts_with(['/', '.']) && (before.ends_with(['/', '.']) || inner.ends_with(['/', '.']));
    let is_identifier = whole.starts_with("__") && (before.ends_with('.') || !inner.contains(char::is_whitespace));
    let is_punctuation = inner.chars().all(|c| c.is_ascii_punctuation());
    !(in_a_formula || in_a_file_name || in_a_pattern || is_identifier || is_punctuation || mark == "~")
}
