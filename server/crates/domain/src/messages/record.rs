use std::fmt;

use sea_orm::entity::prelude::*;

use super::{Cause, Party};
use crate::tasks::Priority;
use crate::{ChannelId, MessageId, PersonId, TaskId, ThreadId, WorkspaceId};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "messages")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = true)]
    pub id: MessageId,
    pub workspace_id: WorkspaceId,
    /// A channel's posts and Muster's notices have none.
    pub thread_id: Option<ThreadId>,
    pub channel_id: Option<ChannelId>,
    pub reply_to_id: Option<MessageId>,
    /// The task that it is about, or that its sender was at work on.
    pub task_id: Option<TaskId>,
    /// `None` for Muster itself.
    pub sender_id: Option<Party>,
    pub sender: String,
    /// Whom its sender serves, and so whom a run that it wakes will serve.
    pub person_id: PersonId,
    /// For people to read: a name, "everyone", "every coder" or "#releases".
    pub address: String,
    pub kind: Kind,
    pub priority: Priority,
    pub subject: String,
    pub content: String,
    pub metadata: crate::Json<serde_json::Map<String, serde_json::Value>>,
    /// The message that began its chain, unless it did so itself.
    pub(super) chain_id: Option<MessageId>,
    /// How many messages led up to it since a person last had a say.
    pub hops: i32,
    /// Its chain had gone on for too long, so nobody got it.
    pub stopped: bool,
    /// A request that none of its readers has replied to.
    pub unanswered: bool,
    pub created_at: DateTimeUtc,
}
crate::store::entity!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, strum::Display, strum::EnumString)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Kind {
    Direct,
    /// It shows as unanswered until it gets a reply.
    Request,
    Response,
    Notification,
}

impl Model {
    /// For whatever it leads to.
    pub(crate) fn as_cause(&self) -> Cause {
        Cause { chain: self.chain_id.unwrap_or(self.id), hops: self.hops }
    }
}

/// As an agent reads it. The content is quoted, so that it cannot pass for another message.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Message {} from {} to {} ({}", self.id, self.sender, self.address, self.kind)?;
        if self.priority != Priority::Medium {
            write!(f, ", {}", self.priority)?;
        }
        if let Some(id) = self.reply_to_id {
            write!(f, ", reply to {id}")?;
        }
        if let Some(id) = self.task_id {
            write!(f, ", task #{id}")?;
        }
        f.write_str(format!("): {}", self.subject).trim_end())?;
        for line in self.content.split(['\n', '\r']) {
            write!(f, "\n> {line}")?;
        }
        if !self.metadata.is_empty() {
            write!(f, "\nMetadata: {}", self.metadata.text())?;
        }
        Ok(())
    }
}
