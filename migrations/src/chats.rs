//! Chat accounts, groups and settings, conversations, and the messages and files in both directions.

use sea_orm_migration::prelude::*;

use crate::columns::*;

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "chat_accounts",
        [
            big_pk_auto("id"),
            text("platform"),
            text("external_id"),
            text("name"),
            big_integer_null("person_id"),
            time("last_seen_at"),
        ],
    )
    .refer("person_id", "people")
    .unique(&["platform", "external_id"])
    .index(&["person_id", "id"])
    .create(schema)
    .await?;

    table("pairing_codes", [text("hash"), big_integer("person_id"), time("expires_at")])
        .key(&["hash"])
        .refer("person_id", "people")
        .index(&["expires_at"])
        .create(schema)
        .await?;

    table("chat_groups", [big_pk_auto("id"), text("platform"), text("external_id"), text("name"), text("workspaces")])
        .unique(&["platform", "external_id"])
        .create(schema)
        .await?;

    table("chat_preferences", [big_integer("person_id"), text("choices")])
        .key(&["person_id"])
        .refer("person_id", "people")
        .create(schema)
        .await?;

    table("chat_settings", [text("name"), text("sealed")]).key(&["name"]).create(schema).await?;
    table("chat_bookmarks", [text("platform"), text("place")]).key(&["platform"]).create(schema).await?;
    conversations(schema).await
}

async fn conversations(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "conversations",
        [
            big_pk_auto("id"),
            text("platform"),
            text("sender"),
            text("chat"),
            text("thread"),
            big_integer_null("person_id"),
            big_integer_null("group_id"),
            boolean("knocked"),
        ],
    )
    .refer("person_id", "people")
    .refer("group_id", "chat_groups")
    .unique(&["platform", "sender", "chat", "thread"])
    .index(&["person_id", "id"])
    .sparse_index(&["group_id"])
    .create(schema)
    .await?;

    table(
        "chat_messages",
        [
            big_pk_auto("id"),
            big_integer("conversation_id"),
            text("state"),
            text_null("key"),
            text("text"),
            text("footer"),
            text("form"),
            text("buttons"),
            big_integer_null("task_id"),
            big_integer_null("approval_id"),
            text("attachments"),
            text("artifact"),
            integer("revision"),
            integer("parts_sent"),
            text_null("external_id"),
            text_null("problem"),
            time("created_at"),
        ],
    )
    .refer("conversation_id", "conversations")
    .unique(&["key"])
    .index(&["conversation_id", "id"])
    .index(&["conversation_id", "state", "id"])
    .sparse_index(&["task_id", "form"])
    .sparse_index(&["problem"])
    .create(schema)
    .await?;

    table("chat_parts", [text("platform"), text("external_id"), big_integer("message_id")])
        .key(&["platform", "external_id"])
        .refer("message_id", "chat_messages")
        .create(schema)
        .await?;

    table(
        "chat_files",
        [
            big_pk_auto("id"),
            big_integer("message_id"),
            big_integer("conversation_id"),
            big_integer_null("task_id"),
            text("name"),
            text_null("picture_type"),
            text("artifact"),
            blob("bytes"),
        ],
    )
    .refer("message_id", "chat_messages")
    .index(&["message_id"])
    .sparse_index(&["task_id"])
    .create(schema)
    .await
}
