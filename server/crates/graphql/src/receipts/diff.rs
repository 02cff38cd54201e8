use async_graphql::{ComplexObject, Enum, SimpleObject};
use muster_domain::receipts;

use crate::patch::{self, DiffLine};

#[derive(SimpleObject)]
pub(super) struct Diff {
    files: Vec<FileDiff>,
    /// The change is too large to show whole.
    cut: bool,
}

#[derive(SimpleObject)]
#[graphql(complex)]
struct FileDiff {
    file: ChangedFile,
    #[graphql(skip)]
    hunks: String,
}

#[ComplexObject]
impl FileDiff {
    async fn lines(&self) -> Vec<DiffLine<'_>> {
        patch::lines(&self.hunks)
    }
}

#[derive(SimpleObject)]
pub(super) struct ChangedFile {
    path: String,
    old_path: Option<String>,
    change: FileChange,
    added: u32,
    removed: u32,
    binary: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "receipts::FileChange")]
enum FileChange {
    Added,
    Modified,
    Deleted,
    Renamed,
}

impl From<receipts::Diff> for Diff {
    fn from(diff: receipts::Diff) -> Self {
        let files = diff.files.into_iter().map(|(file, hunks)| FileDiff { file: file.into(), hunks });
        Self { files: files.collect(), cut: diff.cut }
    }
}

impl From<receipts::ChangedFile> for ChangedFile {
    fn from(file: receipts::ChangedFile) -> Self {
        let receipts::ChangedFile { path, old_path, change, added, removed, binary } = file;
        Self { path, old_path, change: change.into(), added, removed, binary }
    }
}
