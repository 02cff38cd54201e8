use sea_orm::entity::prelude::*;

use crate::{ArtifactId, ChatFileId, ChatMessageId, ConversationId, TaskId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "chat_files")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: ChatFileId,
    pub message_id: ChatMessageId,
    pub conversation_id: ConversationId,
    /// The one that it was last given to.
    pub task_id: Option<TaskId>,
    pub name: String,
    /// Its media type, if it is a picture that models take.
    pub picture_type: Option<String>,
    /// The version that it has become. The bytes are only there from then on, and are removed with it.
    pub artifact: crate::Json<Option<(ArtifactId, i32)>>,
    pub bytes: Vec<u8>,
}
crate::store::entity!();
