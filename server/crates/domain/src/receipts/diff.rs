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
    /// Such as "executable" or "a link", if that is new.
    pub new_mode: Option<String>,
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

impl ChangedFile {
    /// Its path, and the one before if it was renamed.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.path.as_str()).chain(self.old_path.as_deref())
    }
}

/// Stands for the commit's parent, where a diff is not since an earlier receipt.
pub(super) const SINCE_BASE: ReceiptId = ReceiptId(0);

/// Apart from the receipt, which lists read.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "diffs")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub receipt_id: ReceiptId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub since_id: ReceiptId,
    pub files: crate::Json<Vec<(ChangedFile, String)>>,
    pub cut: bool,
}

crate::store::entity!();
