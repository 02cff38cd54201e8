use sea_orm::entity::prelude::*;

use crate::{ReceiptId, TaskId};

/// A task's branch on GitHub, and its pull request once there is one.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "pulls")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub task_id: TaskId,
    /// `owner/name`, in lower case.
    pub repo: String,
    pub branch: String,
    /// The task continues someone else's pull request.
    pub adopted: bool,
    pub number: Option<i64>,
    pub url: Option<String>,
    /// The newest commit of the branch that the task's work has taken in.
    pub head_commit: Option<String>,
    /// Stored before a push, so that after a crash it is not taken for someone else's.
    pub pushing_commit: Option<String>,
    /// The one whose change it shows.
    pub receipt_id: Option<ReceiptId>,
    /// The keys of the remarks that the agent has been told.
    pub(super) seen: crate::Json<Vec<String>>,
    pub updated_at: DateTimeUtc,
}

crate::store::entity!();
