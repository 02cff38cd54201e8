//! What changed between two commits, file by file.

use std::fmt;

use crate::Result;
use crate::git::{as_text, records};
use crate::repository::Mirror;

/// The most patch text that one diff holds.
pub const MAX_DIFF_BYTES: usize = 1 << 20;
/// The most patch text for one file, so that a generated file cannot crowd out the others.
pub const MAX_FILE_DIFF_BYTES: usize = 128 << 10;
const MAX_SCANNED_BYTES: usize = 32 << 20;

/// Every changed file, in git's order. It prints as a unified diff.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    pub files: Vec<FileDiff>,
    /// Whether any patch was cut. The list of files and their counts are always complete.
    pub cut: bool,
}

/// One changed file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileDiff {
    pub path: String,
    /// Where a renamed file was before.
    pub old_path: Option<String>,
    pub change: Change,
    pub added: u32,
    pub removed: u32,
    pub binary: bool,
    /// In words, if it has become a link or executable, or has stopped being so.
    pub new_mode: Option<&'static str>,
    /// The hunks, from the first `@@` line on. Empty for a binary file, a pure rename or a change of mode.
    pub patch: String,
    /// Whether `patch` lacks its end.
    pub cut: bool,
}

/// What happened to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    Modified,
    Deleted,
    Renamed,
}

impl Diff {
    /// Compares two commits or trees.
    pub(crate) async fn between(mirror: &Mirror, from: &str, to: &str) -> Result<Self> {
        let diff_tree = || mirror.git("diff-tree").args(["-r", "--find-renames", "--no-ext-diff", "--no-textconv"]);
        let (summary, patches) = tokio::try_join!(
            diff_tree().args(["-z", "--raw", "--numstat", from, to]).run(),
            diff_tree().args(["--patch", from, to]).limit(MAX_SCANNED_BYTES).output(),
        )?;
        let scanned_all = !patches.cut;
        let text = as_text(&patches.success_or_cut()?);
        let mut sections = sections(&text);
        if !scanned_all && let Some(last) = sections.last_mut() {
            last.whole = false;
        }

        let mut sections = sections.into_iter();
        let mut room = MAX_DIFF_BYTES;
        let mut files = Vec::new();
        for (mut file, section_count) in changed_files(&summary) {
            for _ in 0..section_count {
                let section = sections.next().unwrap_or_default();
                let kept = whole_lines(section.hunks, room.min(MAX_FILE_DIFF_BYTES - file.patch.len()));
                room -= kept.len();
                file.patch.push_str(kept);
                file.cut |= !section.whole || kept.len() < section.hunks.len();
            }
            files.push(file);
        }
        Ok(Self { cut: files.iter().any(|file| file.cut), files })
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().try_for_each(|file| file.fmt(f))
    }
}

impl fmt::Display for FileDiff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.change {
            Change::Added => writeln!(f, "--- /dev/null")?,
            _ => writeln!(f, "--- {}", label("a", self.old_path.as_ref().unwrap_or(&self.path)))?,
        }
        match self.change {
            Change::Deleted => writeln!(f, "+++ /dev/null")?,
            _ => writeln!(f, "+++ {}", label("b", &self.path))?,
        }
        f.write_str(&self.patch)?;
        if self.binary {
            writeln!(f, "[binary file]")?;
        } else if self.cut {
            writeln!(f, "[cut here; in all, {} lines added and {} removed]", self.added, self.removed)?;
        }
        Ok(())
    }
}

/// Quoted if need be, so that no name can pass for a line of the diff.
fn label(side: &str, path: &str) -> String {
    let label = format!("{side}/{path}");
    if path.contains(char::is_control) { format!("{label:?}") } else { label }
}

/// What follows one `diff --git` line.
#[derive(Default)]
struct Section<'a> {
    hunks: &'a str,
    whole: bool,
}

/// Every line of a hunk has a prefix and git quotes line breaks in names, so no content can pass for a header.
fn sections(patches: &str) -> Vec<Section<'_>> {
    let mut starts: Vec<usize> = patches.match_indices("\ndiff --git ").map(|(at, _)| at + 1).collect();
    starts.insert(0, 0);
    starts.push(patches.len());
    starts
        .windows(2)
        .map(|bounds| &patches[bounds[0]..bounds[1]])
        .map(|section| Section { hunks: section.find("\n@@ ").map_or("", |at| &section[at + 1..]), whole: true })
        .collect()
}

/// Reads `--raw` records and the `--numstat` records after them. Each file comes with its number of patch sections.
fn changed_files(summary: &[u8]) -> Vec<(FileDiff, usize)> {
    let mut records = records(summary).map(as_text).peekable();
    let mut files = Vec::new();
    while let Some(header) = records.next_if(|record| record.starts_with(':')) {
        let (change, section_count) = match header.rsplit(' ').next().and_then(|status| status.chars().next()) {
            Some('A') => (Change::Added, 1),
            Some('D') => (Change::Deleted, 1),
            Some('R') => (Change::Renamed, 1),
            // A file that became a link, or the reverse, is printed as a removal and an addition.
            Some('T') => (Change::Modified, 2),
            _ => (Change::Modified, 1),
        };
        let new_mode = match (header.get(1..7), header.get(8..14)) {
            (old, new) if old == new => None,
            (_, Some("120000")) => Some("a link"),
            (_, Some("100755")) => Some("executable"),
            (Some("120000" | "100755"), Some("100644")) => Some("a plain file"),
            _ => None,
        };
        let old_path = records.next_if(|_| change == Change::Renamed);
        let path = records.next().unwrap_or_default();
        let file = FileDiff {
            path,
            old_path,
            change,
            added: 0,
            removed: 0,
            binary: false,
            new_mode,
            patch: String::new(),
            cut: false,
        };
        files.push((file, section_count));
    }
    for (file, _) in &mut files {
        let record = records.next().unwrap_or_default();
        let mut counts = record.split('\t').map(str::parse);
        match (counts.next(), counts.next()) {
            (Some(Ok(added)), Some(Ok(removed))) => (file.added, file.removed) = (added, removed),
            _ => file.binary = true,
        }
        if file.change == Change::Renamed {
            // Both of its names follow as records of their own.
            records.nth(1);
        }
    }
    files
}

fn whole_lines(text: &str, limit: usize) -> &str {
    let head = &text[..text.floor_char_boundary(limit)];
    head.rfind('\n').map_or("", |end| &head[..=end])
}
