use async_graphql::{Context, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::{ApprovalId, PageRequest, Result, approvals, chats};

use crate::approvals::Approval;
use crate::batch::{Batched, Loader};
use crate::context::Call;
use crate::markdown;
use crate::page::Connection;

#[derive(Default)]
pub(super) struct DashboardQuery;

#[Object]
impl DashboardQuery {
    /// The caller's conversation with the concierge in the dashboard.
    async fn chat(&self, ctx: &Context<'_>) -> Result<Chat> {
        ctx.actor().map(|_| Chat)
    }
}

#[derive(Default)]
pub(super) struct DashboardMutation;

#[Object]
impl DashboardMutation {
    async fn send_chat_message(
        &self,
        ctx: &Context<'_>,
        text: String,
        idempotency_key: Option<String>,
    ) -> Result<ChatMessage> {
        let send =
            ctx.create(idempotency_key, async move |tx, actor| chats::send_from_dashboard(&tx, &actor, &text).await);
        send.await.map(Batched::alone).map(ChatMessage)
    }
}

struct Chat;

#[Object]
impl Chat {
    /// Newest first.
    #[graphql(complexity = "crate::limits::page_cost(first, child_complexity)")]
    async fn messages(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<ChatMessage>> {
        let page = chats::dashboard_messages(ctx.db(), ctx.actor()?, &PageRequest { first, after }).await?;
        Ok(Connection::new(page, |messages| Batched::all(messages).map(ChatMessage)))
    }

    /// The concierge is working on an answer.
    async fn thinking(&self, ctx: &Context<'_>) -> Result<bool> {
        chats::is_thinking(ctx.db(), ctx.actor()?).await
    }
}

#[derive(SimpleObject)]
struct ChatButton {
    label: &'static str,
    command: String,
}

pub(crate) struct ChatMessage(Batched<chats::ChatMessage, Loaders>);

#[derive(Default)]
struct Loaders {
    approval: Loader<ApprovalId, Approval>,
}

#[Object]
impl ChatMessage {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    /// Written by the caller.
    async fn mine(&self) -> bool {
        self.0.is_from_person()
    }

    async fn text(&self) -> &str {
        &self.0.text
    }

    async fn html(&self) -> String {
        if self.0.is_from_person() { markdown::plain_to_html(&self.0.text) } else { markdown::to_html(&self.0.text) }
    }

    /// Set if it hands over a file.
    async fn artifact_id(&self) -> Option<ID> {
        self.0.artifact.map(|(id, _)| id.into())
    }

    /// What it offers to do. Each stands for a command, to be sent as a message.
    async fn buttons(&self) -> Vec<ChatButton> {
        self.0.buttons.iter().map(|button| ChatButton { label: button.label(), command: button.command() }).collect()
    }

    /// Set on an approval's card.
    async fn approval(&self, ctx: &Context<'_>) -> Result<Option<&Approval>> {
        let Some(id) = self.0.approval_id else { return Ok(None) };
        let load = || async {
            let approvals =
                approvals::by_ids(ctx.db(), ctx.actor()?, &self.0.keys(|message| message.approval_id)).await?;
            Ok(Approval::keyed(approvals, |approval| approval.id))
        };
        self.0.loaders().approval.optional(id, load).await
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }
}
