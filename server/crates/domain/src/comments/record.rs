use sea_orm::entity::prelude::*;

use crate::{CommentId, PersonId, ReceiptId, ReviewId, TaskId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "comments")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: CommentId,
    pub task_id: TaskId,
    /// The commit that it is about. Without one, it is about the task.
    pub receipt_id: Option<ReceiptId>,
    /// The agent's review that it came with.
    pub review_id: Option<ReviewId>,
    /// A username, an agent's name, or a login on GitHub.
    pub author: String,
    /// Set until it is sent. Nobody else sees it meanwhile.
    pub drafted_by: Option<PersonId>,
    pub path: Option<String>,
    pub line: Option<i32>,
    pub side: Side,
    pub text: String,
    pub created_at: DateTimeUtc,
}

crate::store::entity!();

/// Which version of a file a line's number counts in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Side {
    /// Before the whole change.
    Old,
    #[default]
    New,
}
