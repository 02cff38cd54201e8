use std::collections::HashSet;
use std::time::{Duration, Instant};

use async_graphql::{Context, Enum, Object, SimpleObject};
use muster_domain::receipts;

use crate::highlight;
use crate::patch::{self, DiffLine};

/// For all the files of one diff in one request. Lines that are left after it stay plain.
const HIGHLIGHTING_TIME: Duration = Duration::from_secs(3);
/// Against `maxLines`, a file has at least one line for every so many bytes, or a minified one would cost nothing.
const BYTES_PER_LINE: usize = 100;

pub(super) struct Diff {
    stored: receipts::Diff,
    /// For a diff since an earlier receipt, the files of the whole change.
    whole: Option<HashSet<String>>,
}

impl Diff {
    pub(super) fn whole(stored: receipts::Diff) -> Self {
        Self { stored, whole: None }
    }

    pub(super) fn since(stored: receipts::Diff, receipt: &receipts::Receipt) -> Self {
        Self { stored, whole: Some(receipt.files.iter().map(|file| file.path.clone()).collect()) }
    }
}

#[Object]
impl Diff {
    /// In git's order, and by default all of them. With `maxLines`, files are folded so that the rest have no more
    /// lines than that, and none has more than a third of it. One file's lines are `files(offset: N, first: 1)`.
    async fn files(&self, offset: Option<u32>, first: Option<u32>, max_lines: Option<u32>) -> Vec<FileDiff<'_>> {
        let [first, max_lines] = [first, max_lines].map(|limit| limit.map_or(usize::MAX, |limit| limit as usize));
        let (mut room, deadline) = (max_lines, Instant::now() + HIGHLIGHTING_TIME);
        let listed = self.stored.files.iter().skip(offset.unwrap_or_default() as usize).take(first);
        let files = listed.map(|(file, hunks)| {
            let lines = hunks.lines().count().max(hunks.len() / BYTES_PER_LINE);
            let folded = lines > room.min(max_lines / 3);
            room -= if folded { 0 } else { lines };
            let undone = self.whole.as_ref().is_some_and(|whole| !whole.contains(&file.path));
            FileDiff { file, hunks, folded, undone, deadline }
        });
        files.collect()
    }

    async fn file_count(&self) -> usize {
        self.stored.files.len()
    }

    /// Lines, in all files.
    async fn added(&self) -> u64 {
        self.stored.files.iter().map(|(file, _)| u64::from(file.added)).sum()
    }

    async fn removed(&self) -> u64 {
        self.stored.files.iter().map(|(file, _)| u64::from(file.removed)).sum()
    }

    /// The change is too large to show whole.
    async fn cut(&self) -> bool {
        self.stored.cut
    }
}

struct FileDiff<'a> {
    file: &'a receipts::ChangedFile,
    hunks: &'a str,
    folded: bool,
    undone: bool,
    deadline: Instant,
}

#[Object]
impl FileDiff<'_> {
    async fn file(&self) -> ChangedFile {
        self.file.clone().into()
    }

    /// None if it is folded, binary, empty, or only has another name or mode.
    async fn lines(&self, ctx: &Context<'_>) -> Vec<DiffLine> {
        if self.folded || self.hunks.is_empty() {
            return Vec::new();
        }
        if !ctx.look_ahead().field("html").exists() {
            return patch::lines(self.hunks);
        }
        let (file, hunks, deadline) = (self.file.clone(), self.hunks.to_owned(), self.deadline);
        let lines = highlight::in_time(deadline, move || highlighted(&file, &hunks, deadline)).await;
        lines.unwrap_or_else(|| highlighted(self.file, self.hunks, Instant::now()))
    }

    /// Its lines are left out because of `maxLines`.
    async fn folded(&self) -> bool {
        self.folded
    }

    /// Some or all of its lines were not stored, for their size.
    async fn cut(&self) -> bool {
        let changed = self.hunks.lines().filter(|line| line.starts_with(['+', '-'])).count();
        changed < self.file.added as usize + self.file.removed as usize
    }

    /// Only in a diff since an earlier receipt: the whole change no longer touches this file, so it takes no comments.
    async fn undone(&self) -> bool {
        self.undone
    }
}

fn highlighted(file: &receipts::ChangedFile, hunks: &str, deadline: Instant) -> Vec<DiffLine> {
    patch::highlighted([file.old_path.as_ref().unwrap_or(&file.path), &file.path], hunks, deadline)
}

#[derive(SimpleObject)]
pub(super) struct ChangedFile {
    path: String,
    old_path: Option<String>,
    change: FileChange,
    added: u32,
    removed: u32,
    binary: bool,
    /// `executable`, `a link` or `a plain file`, if that is new.
    new_mode: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "receipts::FileChange")]
enum FileChange {
    Added,
    Modified,
    Deleted,
    Renamed,
}

impl From<receipts::ChangedFile> for ChangedFile {
    fn from(file: receipts::ChangedFile) -> Self {
        let receipts::ChangedFile { path, old_path, change, added, removed, binary, new_mode } = file;
        Self { path, old_path, change: change.into(), added, removed, binary, new_mode }
    }
}
