//! Chat accounts, conversations, and the messages in both directions.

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

    table(
        "conversations",
        [
            big_pk_auto("id"),
            text("platform"),
            text("sender"),
            text("chat"),
            text("thread"),
            big_integer_null("person_id"),
        ],
    )
    .refer("person_id", "people")
    .unique(&["platform", "sender", "chat", "thread"])
    .index(&["person_id", "id"])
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
            big_integer_null("approval_id"),
            integer("parts_sent"),
            text_null("problem"),
            time("created_at"),
        ],
    )
    .refer("conversation_id", "conversations")
    .unique(&["key"])
    .index(&["conversation_id", "id"])
    .index(&["conversation_id", "state", "id"])
    .create(schema)
    .await
}
