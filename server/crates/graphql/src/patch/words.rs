//! Which words of a changed line have changed.

use std::ops::Range;
use std::sync::LazyLock;
use std::time::Instant;

use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::DiffLine;
use super::DiffLineKind::{Added, Removed};
use crate::highlight::MAX_LINE_BYTES;

type Marks = Vec<Range<usize>>;

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\w+|[ \t]+|.").expect("a valid pattern"));

/// For each line. Removed lines are paired in order with those added after them, as they stand side by side.
pub(super) fn changed(lines: &[DiffLine], deadline: Instant) -> Vec<Marks> {
    let mut marks = Vec::with_capacity(lines.len());
    for block in lines.chunk_by(|line, next| line.kind == next.kind || (line.kind, next.kind) == (Removed, Added)) {
        let (start, removed) = (marks.len(), block.iter().take_while(|line| line.kind == Removed).count());
        marks.resize(start + block.len(), Marks::new());
        for (index, (old, new)) in block[..removed].iter().zip(&block[removed..]).enumerate() {
            [marks[start + index], marks[start + removed + index]] =
                between([&old.text, &new.text], deadline).unwrap_or_default();
        }
    }
    marks
}

/// `None` if the two have so little in common that marks would only be noise.
fn between(texts: [&str; 2], deadline: Instant) -> Option<[Marks; 2]> {
    if texts.iter().any(|text| text.len() > MAX_LINE_BYTES) || Instant::now() >= deadline {
        return None;
    }
    let words = texts.map(|text| WORD.find_iter(text).map(|word| word.as_str()).collect::<Vec<_>>());
    let (mut marks, mut ends, mut kept) = ([Marks::new(), Marks::new()], [0, 0], 0);
    for step in capture_diff_slices_deadline(Algorithm::Myers, &words[0], &words[1], Some(deadline)) {
        let (tag, old, new) = step.as_tag_tuple();
        for (side, range) in [old, new].into_iter().enumerate() {
            let start = ends[side];
            ends[side] += words[side][range].iter().map(|word| word.len()).sum::<usize>();
            if tag == DiffTag::Equal {
                kept += texts[side][start..ends[side]].trim().len();
            } else if start < ends[side] {
                // A single space between two marks would only chop a phrase up.
                let joined = marks[side].pop_if(|last| matches!(&texts[side][last.end..start], "" | " "));
                marks[side].push(joined.map_or(start, |last| last.start)..ends[side]);
            }
        }
    }
    (kept * 5 >= (texts[0].trim().len() + texts[1].trim().len()) * 2).then_some(marks)
}
