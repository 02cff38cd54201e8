//! Reading and changing the files of a task's checkout.

use std::fmt::Write;

use muster_workbench::{EntryKind, Excerpt, FileError, Listing, Matches, Search, Written};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Effect, Report, Tool};

/// Reads a text file. A long one comes in parts, and the result says how to read on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReadFile {
    /// Relative to the repository's root.
    path: String,
    /// Counted from 1.
    first_line: Option<usize>,
    max_lines: Option<usize>,
}

impl Tool for ReadFile {
    const NAME: &str = "read_file";

    fn action(self) -> Action {
        Action::checkout(Effect::Glances, async move |checkout| {
            let read = checkout.files().read(&self.path, self.first_line, self.max_lines).await;
            Ok(report("read", &self.path, read, |excerpt| {
                Report::success(format!("Read {}", self.path), shown(excerpt))
            }))
        })
    }
}

/// Lists what is directly in a folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListDirectory {
    /// By default the repository's root.
    path: Option<String>,
}

impl Tool for ListDirectory {
    const NAME: &str = "list_directory";

    fn action(self) -> Action {
        Action::checkout(Effect::Glances, async move |checkout| {
            let path = self.path.as_deref().filter(|path| !path.is_empty()).unwrap_or(".");
            let listing = checkout.files().list(path).await;
            Ok(report("list", path, listing, |listing| Report::success(format!("Listed {path}"), listed(listing))))
        })
    }
}

/// Finds the lines that match a regular expression, in files that git does not ignore.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SearchFiles {
    /// Start it with (?i) to ignore case.
    pattern: String,
    /// A file or folder to keep to.
    path: Option<String>,
    /// Such as *.rs
    glob: Option<String>,
}

impl Tool for SearchFiles {
    const NAME: &str = "search_files";

    fn action(self) -> Action {
        Action::checkout(Effect::Reads, async move |checkout| {
            let search = Search { pattern: &self.pattern, path: self.path.as_deref(), glob: self.glob.as_deref() };
            Ok(report("search for", &self.pattern, checkout.files().search(search).await, |matches| {
                Report::success(
                    format!("Searched for {}: {} found", self.pattern, matches.matches.len()),
                    found(matches),
                )
            }))
        })
    }
}

/// Shows all that this task has changed so far, as a unified diff.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GitDiff {
    /// A file or folder to keep to.
    path: Option<String>,
}

impl Tool for GitDiff {
    const NAME: &str = "git_diff";

    fn action(self) -> Action {
        Action::checkout(Effect::Reads, async move |checkout| {
            let mut diff = match checkout.diff().await {
                Ok(diff) => diff,
                Err(error) => return Ok(Report::failure("Could not show the diff", error)),
            };
            let within = self.path.as_deref().unwrap_or_default().trim_start_matches("./").trim_end_matches('.');
            diff.files.retain(|file| std::path::Path::new(&file.path).starts_with(within));
            let output = if diff.files.is_empty() { "Nothing has changed.".into() } else { diff.to_string() };
            Ok(Report::success("Looked at the diff", output))
        })
    }
}

/// Creates or replaces a whole file, and the folders above it. To change a part of one, use edit_file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WriteFile {
    path: String,
    content: String,
}

impl Tool for WriteFile {
    const NAME: &str = "write_file";

    fn action(self) -> Action {
        Action::checkout(Effect::Writes, async move |checkout| {
            let written = checkout.files().write(&self.path, &self.content).await;
            Ok(report("write", &self.path, written, |written| changed(&self.path, written)))
        })
    }
}

/// Replaces exact text in a file. It must occur once, unless replace_all is set.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EditFile {
    path: String,
    old_text: String,
    new_text: String,
    replace_all: Option<bool>,
}

impl Tool for EditFile {
    const NAME: &str = "edit_file";

    fn action(self) -> Action {
        Action::checkout(Effect::Writes, async move |checkout| {
            let all = self.replace_all.unwrap_or_default();
            let written = checkout.files().edit(&self.path, &self.old_text, &self.new_text, all).await;
            Ok(report("edit", &self.path, written, |written| changed(&self.path, written)))
        })
    }
}

fn report<T>(verb: &str, object: &str, result: Result<T, FileError>, success: impl FnOnce(T) -> Report) -> Report {
    result.map_or_else(|error| Report::failure(format!("Could not {verb} {object}"), error), success)
}

fn changed(path: &str, Written { created, added, removed }: Written) -> Report {
    let line =
        if created { format!("Created {path} +{added}") } else { format!("Edited {path} +{added} −{removed}") };
    Report::success(line.clone(), line)
}

fn shown(Excerpt { mut text, first_line, last_line, total_lines, line_cut }: Excerpt) -> String {
    if total_lines == 0 {
        return "[The file is empty.]".into();
    }
    if line_cut {
        text += "\n[This line is too long to show whole.]";
    }
    if last_line < total_lines {
        let next = last_line + 1;
        let _ = write!(text, "\n[Lines {first_line} to {last_line} of {total_lines}. Read on with first_line {next}.]");
    }
    text
}

fn listed(Listing { entries, omitted }: Listing) -> String {
    let lines = entries.into_iter().map(|entry| match entry.kind {
        EntryKind::File { bytes } => format!("{} ({bytes} bytes)\n", entry.name),
        EntryKind::Folder => format!("{}/\n", entry.name),
        EntryKind::Link => format!("{} (link)\n", entry.name),
        EntryKind::Other => format!("{} (special file)\n", entry.name),
    });
    let text: String = lines.chain((omitted > 0).then(|| format!("[And {omitted} more.]"))).collect();
    if text.is_empty() { "[The folder is empty.]".into() } else { text }
}

fn found(Matches { matches, cut }: Matches) -> String {
    let lines = matches.into_iter().map(|found| format!("{}:{}: {}\n", found.path, found.line, found.text));
    let text: String = lines.chain(cut.then(|| "[The search stopped early. Narrow it.]".into())).collect();
    if text.is_empty() { "[No line matches.]".into() } else { text }
}
