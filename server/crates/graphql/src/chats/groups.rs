use async_graphql::{Context, ID, Object, SimpleObject};
use muster_domain::chats::groups;
use muster_domain::{PageRequest, Result};

use crate::context::{Call, all_known, sought};
use crate::page::Connection;

#[derive(Default)]
pub(super) struct GroupQuery;

#[Object]
impl GroupQuery {
    /// The groups and channels in which someone has addressed the bot, newest first. Admins only.
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    async fn chat_groups(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<ChatGroup>> {
        let page = groups::list(ctx.db(), ctx.actor()?, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |groups| groups.into_iter().map(ChatGroup::from)))
    }
}

#[derive(Default)]
pub(super) struct GroupMutation;

#[Object]
impl GroupMutation {
    /// Replaces the workspaces that the bot may speak of there. Everyone in the group reads what it says.
    async fn link_chat_group(
        &self,
        ctx: &Context<'_>,
        id: ID,
        workspace_ids: Vec<ID>,
        revision: Option<String>,
    ) -> Result<ChatGroup> {
        let link = ctx.write(async move |tx, actor| {
            let wanted = all_known(Some(workspace_ids), "workspace")?.unwrap_or_default();
            groups::link(&tx, &actor, sought(&id, muster_domain::ChatGroupId), &wanted, revision.as_deref()).await
        });
        link.await.map(ChatGroup::from)
    }
}

#[derive(SimpleObject)]
pub(crate) struct ChatGroup {
    id: ID,
    platform: String,
    /// Anyone can give a group any name. The platform's id for it is what tells them apart.
    name: String,
    external_id: String,
    workspace_ids: Vec<ID>,
    revision: String,
}

impl From<groups::ChatGroup> for ChatGroup {
    fn from(group: groups::ChatGroup) -> Self {
        Self {
            id: group.id.into(),
            platform: group.platform.to_string(),
            workspace_ids: group.workspaces.iter().copied().map(ID::from).collect(),
            revision: group.revision().to_string(),
            name: group.name,
            external_id: group.external_id,
        }
    }
}
