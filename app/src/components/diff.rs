//! The changes of a commit, file by file.

use cynic::{Enum, QueryFragment};
use leptos::prelude::*;

use super::{Notice, Tone};
use crate::{api::schema, words};

/// A longer file starts folded, so that one lockfile does not bury the rest.
const OPEN_LINES: usize = 300;

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Diff {
    files: Vec<FileDiff>,
    cut: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct FileDiff {
    file: FilePath,
    lines: Vec<DiffLine>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "ChangedFile")]
struct FilePath {
    path: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct ChangedFile {
    path: String,
    old_path: Option<String>,
    change: FileChange,
    added: i32,
    removed: i32,
    binary: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct DiffLine {
    kind: DiffLineKind,
    old_number: Option<i32>,
    new_number: Option<i32>,
    text: String,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum FileChange {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum DiffLineKind {
    Hunk,
    Context,
    Added,
    Removed,
}

/// Lists every changed file, also those that a cut diff leaves out.
#[component]
pub(super) fn Changes(files: Vec<ChangedFile>, mut diff: Diff) -> impl IntoView {
    let (added, removed) = files.iter().fold((0, 0), |sum, file| (sum.0 + file.added, sum.1 + file.removed));
    let heading = format!("{} changed", words::count(files.len(), "file"));
    let files = files.into_iter().map(|file| {
        let shown = diff.files.iter_mut().find(|shown| shown.file.path == file.path);
        let lines = shown.map(|shown| std::mem::take(&mut shown.lines)).unwrap_or_default();
        view! { <File file lines /> }
    });
    let files = files.collect_view();
    view! {
        <div class="diff">
            <header><b>{heading}</b> <LineCounts added removed /></header>
            {diff.cut.then(|| view! {
                <Notice tone=Tone::NeedsYou>"This change is too large to show whole. Some lines are left out."</Notice>
            })}
            {files}
        </div>
    }
}

#[component]
fn File(file: ChangedFile, lines: Vec<DiffLine>) -> impl IntoView {
    let change = match file.change {
        FileChange::Added => Some("new".into()),
        FileChange::Deleted => Some("deleted".into()),
        FileChange::Renamed => file.old_path.map(|old| format!("was {old}")),
        FileChange::Modified => None,
    };
    let open = (1..=OPEN_LINES).contains(&lines.len());
    let nothing = lines.is_empty().then_some(if file.binary { "A binary file." } else { "No lines to show." });
    view! {
        <details class="file" open=open>
            <summary>
                <code>{file.path}</code>
                {change.map(|change| view! { <span class="muted">{change}</span> })}
                <LineCounts added=file.added removed=file.removed />
            </summary>
            {nothing.map(|text| view! { <p class="muted">{text}</p> })}
            <div class="lines">{lines.into_iter().map(line).collect_view()}</div>
        </details>
    }
}

#[component]
fn LineCounts(added: i32, removed: i32) -> impl IntoView {
    view! {
        <span class="line-counts">
            <span class="proven">{format!("+{added}")}</span>
            <span class="failed">{format!("−{removed}")}</span>
        </span>
    }
}

/// The numbers and the sign are drawn by CSS, so that copying takes only the code.
fn line(line: DiffLine) -> impl IntoView {
    let class = match line.kind {
        DiffLineKind::Hunk => "hunk",
        DiffLineKind::Context => "context",
        DiffLineKind::Added => "added",
        DiffLineKind::Removed => "removed",
    };
    view! { <div class=class data-old=line.old_number data-new=line.new_number><code>{line.text}</code></div> }
}
