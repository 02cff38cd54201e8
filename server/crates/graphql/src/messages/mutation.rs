use async_graphql::{Context, ID, InputObject, Json, Object};
use muster_domain::messages::{self, Draft, To, channels, inbox};
use muster_domain::{Error, Result};
use serde_json::{Map, Value};

use super::Message;
use super::message::MessageKind;
use crate::context::{Call, all_known, known};
use crate::tasks::Priority;

#[derive(Default)]
pub(crate) struct MessageMutation;

#[Object]
impl MessageMutation {
    /// Writes as the caller. It wakes the agents that Muster runs, and their answers come to the caller's chat too.
    async fn send_message(
        &self,
        ctx: &Context<'_>,
        input: SendMessageInput,
        idempotency_key: Option<String>,
    ) -> Result<Message> {
        let workspace = known(&input.workspace_id, "workspace")?;
        let to = match (input.to, input.role, input.channel, input.everyone == Some(true)) {
            (None, None, None, false) => To::Back,
            (Some(name), None, None, false) => To::One(name),
            (None, Some(role), None, false) => To::Role(role),
            (None, None, Some(channel), false) => To::Channel(channel),
            (None, None, None, true) => To::Everyone,
            _ => return Err(Error::invalid("to", "Give only one of to, role, channel and everyone.")),
        };
        let draft = Draft {
            to,
            content: input.content,
            subject: input.subject,
            kind: input.kind.map(Into::into),
            priority: input.priority.map(Into::into).unwrap_or_default(),
            metadata: input.metadata.map(|metadata| metadata.0).unwrap_or_default(),
            reply_to: input.reply_to_id.map(|id| known(&id, "message")).transpose()?,
            ..Draft::default()
        };
        ctx.create(idempotency_key, async move |tx, actor| messages::send(&tx, &actor, workspace, draft).await)
            .await
            .map(Into::into)
    }

    /// In the caller's own inbox: these, or else all. Returns how many were unread.
    async fn mark_messages_read(&self, ctx: &Context<'_>, workspace_id: ID, ids: Option<Vec<ID>>) -> Result<u64> {
        let (workspace, ids) = (known(&workspace_id, "workspace")?, all_known(ids, "message")?);
        ctx.write(async move |tx, actor| inbox::mark_read(&tx, &actor, workspace, ids.as_deref()).await).await
    }

    /// Takes an agent off a channel.
    async fn unsubscribe_agent(&self, ctx: &Context<'_>, channel_id: ID, agent_id: ID) -> Result<bool> {
        let (channel, agent) = (known(&channel_id, "channel")?, known(&agent_id, "agent")?);
        ctx.write(async move |tx, actor| channels::unsubscribe(&tx, &actor, channel, agent).await).await.map(|()| true)
    }
}

/// Give one of `to`, `role`, `channel` and `everyone`. A reply needs none.
#[derive(InputObject)]
struct SendMessageInput {
    workspace_id: ID,
    /// A role for one of its holders, an agent, a person, or a task's number for its agent. With `@`, only a name.
    to: Option<String>,
    /// All of its holders.
    role: Option<String>,
    /// It is created if it is new.
    channel: Option<String>,
    everyone: Option<bool>,
    content: String,
    /// With `RE:` in front, it goes on the thread of that subject.
    subject: Option<String>,
    kind: Option<MessageKind>,
    priority: Option<Priority>,
    metadata: Option<Json<Map<String, Value>>>,
    reply_to_id: Option<ID>,
}
