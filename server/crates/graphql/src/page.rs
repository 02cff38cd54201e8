use async_graphql::{OutputType, SimpleObject};
use muster_domain::Page;

use crate::artifacts::{Artifact, ArtifactVersion};
use crate::chats::{ChatAccount, ChatGroup, ChatMessage, UndeliveredMessage};
use crate::comments::Comment;
use crate::decisions::Decision;
use crate::events::Event;
use crate::messages::{Message, Thread};
use crate::money::ModelCall;
use crate::people::Person;
use crate::tasks::Step;
use crate::workspaces::Workspace;

#[derive(Default, SimpleObject)]
pub(crate) struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

#[derive(SimpleObject)]
#[graphql(concrete(name = "WorkspaceConnection", params(Workspace)))]
#[graphql(concrete(name = "EventConnection", params(Event)))]
#[graphql(concrete(name = "MessageConnection", params(Message)))]
#[graphql(concrete(name = "ThreadConnection", params(Thread)))]
#[graphql(concrete(name = "DecisionConnection", params(Decision)))]
#[graphql(concrete(name = "StepConnection", params(Step)))]
#[graphql(concrete(name = "ChatMessageConnection", params(ChatMessage)))]
#[graphql(concrete(name = "ChatAccountConnection", params(ChatAccount)))]
#[graphql(concrete(name = "ChatGroupConnection", params(ChatGroup)))]
#[graphql(concrete(name = "UndeliveredMessageConnection", params(UndeliveredMessage)))]
#[graphql(concrete(name = "CommentConnection", params(Comment)))]
#[graphql(concrete(name = "ModelCallConnection", params(ModelCall)))]
#[graphql(concrete(name = "PersonConnection", params(Person)))]
#[graphql(concrete(name = "ArtifactConnection", params(Artifact)))]
#[graphql(concrete(name = "ArtifactVersionConnection", params(ArtifactVersion)))]
pub(crate) struct Connection<T: OutputType> {
    nodes: Vec<T>,
    page_info: PageInfo,
}

impl PageInfo {
    pub(crate) fn of<R>(page: &Page<R>) -> Self {
        Self { has_next_page: page.has_more, end_cursor: page.end_cursor.clone() }
    }
}

impl<T: OutputType> Connection<T> {
    pub(crate) fn new<R, I: Iterator<Item = T>>(page: Page<R>, nodes: impl FnOnce(Vec<R>) -> I) -> Self {
        Self { page_info: PageInfo::of(&page), nodes: nodes(page.items).collect() }
    }
}
