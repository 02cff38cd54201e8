//! What agents and people write to each other, and what they decide.

use sea_orm_migration::prelude::*;

use crate::columns::*;

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    places(schema).await?;
    messages(schema).await?;
    inboxes(schema).await?;
    decisions(schema).await
}

async fn places(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table("channels", [big_pk_auto("id"), big_integer("workspace_id"), text("name"), big_integer("posts")])
        .refer("workspace_id", "workspaces")
        .unique(&["workspace_id", "name"])
        .create(schema)
        .await?;

    table("subscriptions", [big_integer("channel_id"), big_integer("agent_id")])
        .key(&["channel_id", "agent_id"])
        .refer("channel_id", "channels")
        .refer("agent_id", "agents")
        .index(&["agent_id"])
        .create(schema)
        .await?;

    table(
        "threads",
        [
            big_pk_auto("id"),
            big_integer("workspace_id"),
            text("subject"),
            text_null("topic"),
            big_integer_null("origin_id"),
            big_integer("last_id"),
            integer("length"),
            integer("unanswered"),
            boolean_null("waiting"),
        ],
    )
    .refer("workspace_id", "workspaces")
    .refer("origin_id", "conversations")
    .index(&["last_id"])
    .index(&["workspace_id", "last_id"])
    .sparse_index(&["topic", "workspace_id", "id"])
    .sparse_index(&["waiting", "last_id"])
    .create(schema)
    .await
}

async fn messages(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "messages",
        [
            big_pk_auto("id"),
            big_integer("workspace_id"),
            big_integer_null("thread_id"),
            big_integer_null("channel_id"),
            big_integer_null("reply_to_id"),
            big_integer_null("task_id"),
            text_null("sender_id"),
            text("sender"),
            big_integer("person_id"),
            text("address"),
            text("kind"),
            text("priority"),
            text("subject"),
            text("content"),
            text("metadata"),
            big_integer_null("chain_id"),
            integer("hops"),
            boolean("stopped"),
            boolean("unanswered"),
            time("created_at"),
        ],
    )
    .refer("workspace_id", "workspaces")
    .refer("thread_id", "threads")
    .refer("channel_id", "channels")
    .refer("task_id", "tasks")
    .index(&["workspace_id", "id"])
    .sparse_index(&["thread_id", "id"])
    .sparse_index(&["channel_id", "id"])
    .sparse_index(&["sender_id", "workspace_id", "id"])
    .create(schema)
    .await?;

    table("chains", [big_integer("id"), integer("wakes"), boolean("stopped")]).key(&["id"]).create(schema).await?;

    table("links", [big_integer("workspace_id"), text("sender"), text("reader"), big_integer("count")])
        .key(&["workspace_id", "sender", "reader"])
        .create(schema)
        .await
}

async fn inboxes(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "inboxes",
        [
            big_integer("workspace_id"),
            text("reader"),
            big_integer("unread"),
            text("cause"),
            time("caused_at"),
            text_null("problem"),
        ],
    )
    .key(&["workspace_id", "reader"])
    .create(schema)
    .await?;

    table(
        "deliveries",
        [
            big_integer("message_id"),
            text("reader"),
            big_integer("workspace_id"),
            integer("rank"),
            boolean("unread"),
            boolean_null("due"),
            big_integer_null("task_id"),
        ],
    )
    .key(&["message_id", "reader"])
    .refer("message_id", "messages")
    .index(&["reader", "workspace_id", "message_id"])
    .index(&["reader", "workspace_id", "unread", "rank", "message_id"])
    .sparse_index(&["due", "reader", "workspace_id", "unread", "rank"])
    .sparse_index(&["task_id"])
    .create(schema)
    .await
}

async fn decisions(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "decisions",
        [
            big_pk_auto("id"),
            big_integer("workspace_id"),
            big_integer_null("task_id"),
            text("what"),
            text("why"),
            text("author"),
            text_null("approved_by"),
            big_integer_null("approval_id"),
            time("created_at"),
        ],
    )
    .refer("workspace_id", "workspaces")
    .refer("task_id", "tasks")
    .index(&["workspace_id", "id"])
    .create(schema)
    .await
}
