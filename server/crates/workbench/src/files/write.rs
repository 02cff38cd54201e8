//! Writing and editing files.

use std::collections::HashMap;
use std::path::Path;

use super::{FileError, Files, MAX_FILE_BYTES};

const MATCHES_NAMED: usize = 10;

/// What a write or an edit changed. A line that only moved counts as neither added nor removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written {
    /// Whether the file is new.
    pub created: bool,
    pub added: usize,
    pub removed: usize,
}

impl Files {
    /// Creates or overwrites a file, making the folders above it.
    pub async fn write(&self, path: &str, content: &str) -> Result<Written, FileError> {
        let content = content.to_owned();
        self.touch();
        self.at(path, move |root, path| {
            let before = match root.read_text(path) {
                Ok(text) => Some(text),
                Err(FileError::Binary(_) | FileError::TooLarge(_)) => Some(String::new()),
                Err(FileError::NotFound(_)) => None,
                Err(error) => return Err(error),
            };
            root.write_text(path, &content)?;
            Ok(Written::between(before.as_deref(), &content))
        })
        .await
    }

    /// Replaces `old`, which must occur exactly once unless `replace_all` is set, with `new`.
    pub async fn edit(&self, path: &str, old: &str, new: &str, replace_all: bool) -> Result<Written, FileError> {
        if old.is_empty() {
            return Err(FileError::NothingToReplace);
        }
        if old == new {
            return Err(FileError::SameText);
        }
        let (old, new) = (old.to_owned(), new.to_owned());
        self.touch();
        self.at(path, move |root, path| {
            let before = root.read_text(path)?;
            match before.matches(&old).count() {
                0 => return Err(no_match(path, &before, &old)),
                count @ 2.. if !replace_all => return Err(several_matches(path, &before, &old, count)),
                count if count.saturating_mul(new.len()) > MAX_FILE_BYTES => {
                    return Err(FileError::TooLarge(path.to_owned()));
                }
                _ => {}
            }
            let after = before.replace(&old, &new);
            root.write_text(path, &after)?;
            Ok(Written::between(Some(&before), &after))
        })
        .await
    }
}

impl Written {
    fn between(before: Option<&str>, after: &str) -> Self {
        let mut gained: HashMap<&str, isize> = HashMap::new();
        for (text, step) in [(before.unwrap_or_default(), -1), (after, 1)] {
            for line in text.split_inclusive('\n') {
                *gained.entry(line).or_default() += step;
            }
        }
        let total = |sign| gained.values().filter(|gain| gain.signum() == sign).map(|gain| gain.unsigned_abs()).sum();
        Self { created: before.is_none(), added: total(1), removed: total(-1) }
    }
}

fn no_match(path: &Path, text: &str, old: &str) -> FileError {
    let unindented = |text: &str| text.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let (text, old, path) = (unindented(text), unindented(old.trim()), path.to_owned());
    match text.find(&old).filter(|_| !old.is_empty()) {
        Some(at) => FileError::NearMatch { path, line: line_at(&text, at) },
        None => FileError::NoMatch(path),
    }
}

fn several_matches(path: &Path, text: &str, old: &str, count: usize) -> FileError {
    let lines = text.match_indices(old).take(MATCHES_NAMED).map(|(at, _)| line_at(text, at)).collect();
    FileError::SeveralMatches { path: path.to_owned(), count, lines }
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}
