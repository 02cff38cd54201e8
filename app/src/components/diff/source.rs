//! Reads a diff a part at a time.

use cynic::{Enum, Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::Desk;
use crate::api::{Failure, once, schema};

pub(super) const PAGE_FILES: usize = 50;
/// Past this, and past a third of it in one file, lines are read only when they are asked for.
const PAGE_LINES: i32 = 1500;

pub(super) enum Part {
    /// Every file, without lines.
    Names,
    /// The files from this one on.
    Page(usize),
    /// This file, however long.
    File(usize),
}

#[derive(QueryVariables)]
pub(super) struct Reading {
    id: Id,
    since: Option<Id>,
    offset: i32,
    first: Option<i32>,
    max_lines: Option<i32>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Query", variables = "Reading")]
struct DiffQuery {
    #[arguments(id: $id)]
    receipt: Option<Receipt>,
}

#[derive(QueryFragment)]
#[cynic(variables = "Reading")]
struct Receipt {
    #[arguments(since: $since)]
    diff: Diff,
}

#[derive(QueryFragment, Clone, Default)]
#[cynic(variables = "Reading")]
pub(super) struct Diff {
    #[arguments(offset: $offset, first: $first, maxLines: $max_lines)]
    pub(super) files: Vec<FileDiff>,
    pub(super) file_count: i32,
    pub(super) added: i32,
    pub(super) removed: i32,
    pub(super) cut: bool,
}

#[derive(QueryFragment, Clone)]
pub(super) struct FileDiff {
    pub(super) file: ChangedFile,
    pub(super) lines: Vec<DiffLine>,
    pub(super) folded: bool,
    pub(super) cut: bool,
    pub(super) undone: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct ChangedFile {
    pub(super) path: String,
    pub(super) old_path: Option<String>,
    pub(super) change: FileChange,
    pub(super) added: i32,
    pub(super) removed: i32,
    pub(super) binary: bool,
    pub(super) new_mode: Option<String>,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(super) enum FileChange {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct DiffLine {
    pub(super) kind: DiffLineKind,
    pub(super) old_number: Option<i32>,
    pub(super) new_number: Option<i32>,
    pub(super) html: String,
    pub(super) unterminated: bool,
}

#[derive(Enum, Clone, Copy, PartialEq)]
pub(super) enum DiffLineKind {
    Hunk,
    Context,
    Added,
    Removed,
}

pub(super) fn read(
    desk: Desk,
    since: Option<Id>,
    part: Part,
    failure: RwSignal<Option<Failure>>,
    done: Box<dyn Fn(Diff)>,
) {
    let (offset, first, max_lines) = match part {
        Part::Names => (0, None, Some(0)),
        Part::Page(offset) => (offset, Some(PAGE_FILES as i32), Some(PAGE_LINES)),
        Part::File(index) => (index, Some(1), None),
    };
    let reading = Reading { id: desk.receipt.get_value(), since, offset: offset as i32, first, max_lines };
    once(Operation::query(reading), failure, move |answer: DiffQuery| {
        done(answer.receipt.map(|receipt| receipt.diff).unwrap_or_default());
    });
}
