//! People, their credentials, and the installation's settings.

use sea_orm_migration::prelude::*;

use crate::columns::*;

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "people",
        [
            big_pk_auto("id"),
            text_uniq("username"),
            text_null("name"),
            text_null("email"),
            text("password_hash"),
            text("standing"),
            boolean("removed"),
            time("created_at"),
        ],
    )
    .create(schema)
    .await?;

    table(
        "logins",
        [text("hash"), big_integer_null("person_id"), text("data"), time("created_at"), time("expires_at")],
    )
    .key(&["hash"])
    .refer("person_id", "people")
    .index(&["person_id"])
    .index(&["expires_at"])
    .create(schema)
    .await?;

    table(
        "api_tokens",
        [
            big_pk_auto("id"),
            big_integer("person_id"),
            text("name"),
            text_uniq("hash"),
            text("scope"),
            time("created_at"),
            time_null("expires_at"),
        ],
    )
    .refer("person_id", "people")
    .index(&["person_id"])
    .create(schema)
    .await?;

    table(
        "invitations",
        [
            big_pk_auto("id"),
            text_uniq("hash"),
            text("note"),
            text("standing"),
            text("workspaces"),
            big_integer("inviter_id"),
            time("expires_at"),
        ],
    )
    .refer("inviter_id", "people")
    .create(schema)
    .await?;

    table(
        "idempotency_keys",
        [big_integer("person_id"), text("key"), text("request"), big_integer("made"), time("created_at")],
    )
    .key(&["person_id", "key"])
    .refer("person_id", "people")
    .index(&["created_at"])
    .create(schema)
    .await?;

    table("freezes", [big_pk_auto("id"), text("by"), time("since")]).create(schema).await?;

    table(
        "models",
        [
            big_pk_auto("id"),
            text("provider"),
            text("name"),
            text("base_url"),
            text_null("sealed_key"),
            big_integer_null("context_window"),
            boolean("is_default"),
            big_integer_null("fallback_position"),
        ],
    )
    .create(schema)
    .await
}
