//! The diff is stored when work is submitted, so showing it needs no checkout.

use sea_orm::entity::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ReceiptId;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    /// Each with its hunks in unified format, from the first `@@` on.
    pub files: Vec<(ChangedFile, String)>,
    /// Some hunks were left out for size.
    pub cut: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedFile {
    pub path: String,
    pub old_path: Option<String>,
    pub change: FileChange,
    pub added: u32,
    pub removed: u32,
    pub binary: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FileChange {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// Apart from the receipt, which lists read. The patches are in the order of its files.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "diffs")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub receipt_id: ReceiptId,
    pub patches: crate::Json<Vec<String>>,
    pub cut: bool,
}
crate::store::entity!();
