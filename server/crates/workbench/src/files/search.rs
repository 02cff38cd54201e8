//! Searching files by regular expression.
//!
//! The walk is done here because `ignore`'s own opens `.gitignore` by path, following any link that an agent made.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use globset::{GlobBuilder, GlobMatcher};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::Regex;

use super::{FileError, Files, Root};

/// The most lines that one search returns.
pub const MAX_MATCHES: usize = 200;
const MAX_LINE_BYTES: usize = 300;
const MAX_DEPTH: usize = 100;
const DEADLINE: Duration = Duration::from_secs(30);

/// What to look for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search<'a> {
    /// A regular expression, tried on each line. Start it with `(?i)` to ignore case.
    pub pattern: &'a str,
    /// The file or folder to search, even if it is ignored. By default the whole checkout.
    pub path: Option<&'a str>,
    /// Such as `*.rs` or `src/**/*.{ts,tsx}`. It may match the whole of a file's path or any end of it.
    pub glob: Option<&'a str>,
}

/// The matching lines, by path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Matches {
    pub matches: Vec<Match>,
    /// Whether the search stopped early, at [`MAX_MATCHES`] or at its deadline.
    pub cut: bool,
}

/// One matching line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    /// Relative to the checkout's root.
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// The line, or the part of a long one around the match.
    pub text: String,
}

impl Files {
    /// Searches text files, passing over links and whatever `.gitignore` files exclude.
    pub async fn search(&self, search: Search<'_>) -> Result<Matches, FileError> {
        let pattern = Regex::new(search.pattern).map_err(|error| FileError::InvalidPattern(error.to_string()))?;
        let glob = search.glob.filter(|glob| !glob.is_empty()).map(compile_glob).transpose()?;
        self.at(search.path.unwrap_or_default(), move |root, path| {
            let deadline = Instant::now() + DEADLINE;
            let mut walk = Walk { root, pattern, glob, deadline, rules: Vec::new(), matches: Vec::new() };
            let flow = if root.metadata(path)?.is_dir() {
                walk.rules = path.ancestors().skip(1).map(|folder| rules_of(root, folder)).collect();
                walk.rules.reverse();
                walk.folder(path)
            } else {
                walk.text(path, &root.read_text(path)?)
            };
            Ok(Matches { matches: walk.matches, cut: flow.is_break() })
        })
        .await
    }
}

struct Walk<'a> {
    root: &'a Root,
    pattern: Regex,
    glob: Option<GlobMatcher>,
    deadline: Instant,
    /// One for each folder from the root down to the current one.
    rules: Vec<Gitignore>,
    matches: Vec<Match>,
}

impl Walk<'_> {
    fn folder(&mut self, folder: &Path) -> ControlFlow<()> {
        self.rules.push(rules_of(self.root, folder));
        for entry in self.root.entries(folder).unwrap_or_default() {
            if Instant::now() > self.deadline {
                return ControlFlow::Break(());
            }
            let path = plain(&folder.join(entry.file_name()));
            match entry.file_type() {
                Ok(kind) if self.ignores(&path, kind.is_dir()) => {}
                Ok(kind) if kind.is_dir() && self.rules.len() < MAX_DEPTH => self.folder(&path)?,
                Ok(kind) if kind.is_file() && self.glob.as_ref().is_none_or(|glob| glob.is_match(&path)) => {
                    if let Ok(text) = self.root.read_text(&path) {
                        self.text(&path, &text)?;
                    }
                }
                _ => {}
            }
        }
        self.rules.pop();
        ControlFlow::Continue(())
    }

    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.rules.iter().rev().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn text(&mut self, path: &Path, text: &str) -> ControlFlow<()> {
        for (index, line) in text.lines().enumerate() {
            let Some(found) = self.pattern.find(line) else { continue };
            if self.matches.len() == MAX_MATCHES {
                return ControlFlow::Break(());
            }
            let path = path.to_string_lossy().into_owned();
            self.matches.push(Match { path, line: index + 1, text: around(line, found.start()) });
        }
        ControlFlow::Continue(())
    }
}

fn compile_glob(glob: &str) -> Result<GlobMatcher, FileError> {
    let anywhere = format!("**/{}", glob.trim_start_matches("./"));
    let built = GlobBuilder::new(&anywhere).literal_separator(true).build();
    Ok(built.map_err(|error| FileError::InvalidPattern(error.kind().to_string()))?.compile_matcher())
}

fn rules_of(root: &Root, folder: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(plain(folder));
    for line in root.read_text(&folder.join(".gitignore")).unwrap_or_default().lines() {
        // Git, too, passes over a line that it cannot make sense of.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

fn plain(path: &Path) -> PathBuf {
    path.iter().filter(|part| *part != ".").collect()
}

fn around(line: &str, offset: usize) -> String {
    if line.len() <= MAX_LINE_BYTES {
        return line.to_owned();
    }
    let start = line.floor_char_boundary(offset.saturating_sub(MAX_LINE_BYTES / 3));
    let end = line.floor_char_boundary(start + MAX_LINE_BYTES);
    let mark = |cut| if cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &line[start..end], mark(end < line.len()))
}
