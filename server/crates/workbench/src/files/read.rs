//! Reading files and listing folders.

use cap_std::fs::DirEntry;

use super::{FileError, Files};

/// The most lines that one read returns.
pub const MAX_READ_LINES: usize = 2000;
/// The most text that one read returns.
pub const MAX_READ_BYTES: usize = 50_000;
/// The most entries that one listing returns.
pub const MAX_ENTRIES: usize = 1000;

/// Consecutive lines of a file. There are more to read if `last_line < total_lines`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    /// The lines exactly as they are, endings included.
    pub text: String,
    /// Counted from 1.
    pub first_line: usize,
    /// Inclusive, and 0 for an empty file.
    pub last_line: usize,
    pub total_lines: usize,
    /// Whether the only line is longer than [`MAX_READ_BYTES`] and lacks its end.
    pub line_cut: bool,
}

/// What is directly in a folder, by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// How many more there are than [`MAX_ENTRIES`].
    pub omitted: usize,
}

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub kind: EntryKind,
}

/// What an entry is. Links are not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File { bytes: u64 },
    Folder,
    Link,
    Other,
}

impl Files {
    /// Reads a text file from `first_line` (default 1), for at most `max_lines` and within the limits on one read.
    pub async fn read(
        &self,
        path: &str,
        first_line: Option<usize>,
        max_lines: Option<usize>,
    ) -> Result<Excerpt, FileError> {
        let first_line = first_line.unwrap_or(1).max(1);
        let max_lines = max_lines.unwrap_or(MAX_READ_LINES).clamp(1, MAX_READ_LINES);
        self.at(path, move |root, path| {
            let excerpt = Excerpt::of(&root.read_text(path)?, first_line, max_lines);
            if first_line > excerpt.total_lines.max(1) {
                return Err(FileError::PastEnd { path: path.to_owned(), lines: excerpt.total_lines });
            }
            Ok(excerpt)
        })
        .await
    }

    /// Lists a folder, ignored files included.
    pub async fn list(&self, path: &str) -> Result<Listing, FileError> {
        self.at(path, |root, path| {
            let all = root.entries(path)?;
            let entries = all.iter().take(MAX_ENTRIES).map(Entry::of).collect();
            Ok(Listing { entries, omitted: all.len().saturating_sub(MAX_ENTRIES) })
        })
        .await
    }
}

impl Excerpt {
    fn of(file: &str, first_line: usize, max_lines: usize) -> Self {
        let total_lines = file.lines().count();
        let mut excerpt =
            Self { text: String::new(), first_line, last_line: first_line - 1, total_lines, line_cut: false };
        for line in file.split_inclusive('\n').skip(first_line - 1).take(max_lines) {
            if !excerpt.text.is_empty() && excerpt.text.len() + line.len() > MAX_READ_BYTES {
                break;
            }
            excerpt.text.push_str(&line[..line.floor_char_boundary(MAX_READ_BYTES)]);
            excerpt.last_line += 1;
            if line.len() > MAX_READ_BYTES {
                excerpt.line_cut = true;
                break;
            }
        }
        excerpt
    }
}

impl Entry {
    fn of(entry: &DirEntry) -> Self {
        let kind = match entry.metadata() {
            Ok(found) if found.is_file() => EntryKind::File { bytes: found.len() },
            Ok(found) if found.is_dir() => EntryKind::Folder,
            Ok(found) if found.is_symlink() => EntryKind::Link,
            _ => EntryKind::Other,
        };
        Self { name: entry.file_name().to_string_lossy().into_owned(), kind }
    }
}
