//! A pull request's title and body. Neither may notify a person or close an issue, and GitHub has no switch for that.

use std::ops::Range;

use muster_domain::workspaces::ISSUE_REFERENCES;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::text::{clip, one_line};

const MAX_TITLE_CHARS: usize = 256;
const MAX_BODY_CHARS: usize = 65_536;

const START: &str = "<!-- muster:receipt -->";
const END: &str = "<!-- /muster:receipt -->";
const CUT_NOTE: &str = "\n*The rest does not fit here. The task's page in Muster has the whole receipt.*";

/// A space of no width, which GitHub does not read across.
const GAP: char = '\u{200B}';

/// One line in which mentions and references read the same and do nothing. A merge copies it into a commit message,
/// where a code span would not help.
pub fn title(raw: &str) -> String {
    let mut title = String::new();
    for c in clip(&one_line(raw), MAX_TITLE_CHARS).chars() {
        if (c.is_ascii_alphanumeric() && opens_mention(&title)) || (c.is_ascii_digit() && opens_reference(&title)) {
            title.push(GAP);
        }
        title.push(c);
    }
    clip(&title, MAX_TITLE_CHARS)
}

/// The body with this receipt in place of the last one, or at its end. `None` if what people wrote leaves no room.
///
/// The receipt must have its untrusted text in code spans and fences. It stays in them, also where it is cut.
pub fn with_receipt(body: &str, receipt: &str) -> Option<String> {
    let (before, after) = around_receipt(body);
    // A fence that someone left open would turn the receipt's own inside out.
    let before = if before.trim().is_empty() { String::new() } else { with_fence_closed(before.trim_end()) + "\n" };
    let frame = |receipt: &str| format!("{before}{START}\n\n{receipt}\n\n{END}{after}");
    let room = MAX_BODY_CHARS.checked_sub(frame("").chars().count())?;
    let receipt = receipt.trim_end().replace("muster:receipt -->", &format!("muster:{GAP}receipt -->"));
    Some(frame(&fit(&receipt, room)?))
}

/// An `@` inside a word, as in an email address, is no mention.
fn opens_mention(text: &str) -> bool {
    text.strip_suffix('@').is_some_and(|before| !before.ends_with(|c: char| c.is_ascii_alphanumeric()))
}

fn opens_reference(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ISSUE_REFERENCES.iter().any(|reference| text.ends_with(reference))
}

/// If someone has deleted one of the marks, all of the body is theirs.
fn around_receipt(body: &str) -> (&str, &str) {
    let halves = body.rsplit_once(START).and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
    halves.unwrap_or((body, ""))
}

/// Keeps as many whole lines as there is room for.
fn fit(receipt: &str, room: usize) -> Option<String> {
    if receipt.chars().count() <= room {
        return Some(receipt.into());
    }
    let mut keep = room.checked_sub(CUT_NOTE.len())?;
    loop {
        let limit = receipt.char_indices().nth(keep).map_or(receipt.len(), |(index, _)| index);
        let line_end = receipt[..limit].rfind('\n').map_or(0, |index| index + 1);
        let end = code_span_across(receipt, line_end).map_or(line_end, |span| span.start);
        let cut = with_fence_closed(&receipt[..end]) + CUT_NOTE;
        match cut.chars().count().saturating_sub(room) {
            0 => return Some(cut),
            excess => keep = receipt[..end].chars().count().checked_sub(excess)?,
        }
    }
}

fn code_span_across(markdown: &str, index: usize) -> Option<Range<usize>> {
    let mut events = Parser::new(markdown).into_offset_iter();
    events.find_map(|(event, span)| (matches!(event, Event::Code(_)) && span.contains(&index)).then_some(span))
}

/// The text, ending in a line break, such that a paragraph can follow it.
fn with_fence_closed(markdown: &str) -> String {
    let markdown = markdown.strip_suffix('\n').unwrap_or(markdown);
    // A fence in a list or a quote ends with that, so the one to close is one that swallows a new paragraph.
    let trial = format!("{markdown}\n\n.");
    let open = Parser::new(&trial).into_offset_iter().find(|(event, span)| {
        matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))) && span.end == trial.len()
    });
    let Some((_, span)) = open else { return format!("{markdown}\n") };
    let block = trial[span].trim_start();
    let fence: String = block.chars().take_while(|&c| block.starts_with(c)).collect();
    format!("{markdown}\n{fence}\n")
}
