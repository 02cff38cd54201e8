//! People, their credentials, and the installation's settings.

use sea_orm_migration::prelude::*;

use crate::columns::*;

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "people",
        [big_pk_auto("id"), text_uniq("username"), text("password_hash"), text("standing"), time("created_at")],
    )
    .create(schema)
    .await?;

    table("logins", [text("hash"), big_integer_null("person_id"), text("data"), time("expires_at")])
        .key(&["hash"])
        .refer("person_id", "people")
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
            time("created_at"),
            time_null("expires_at"),
        ],
    )
    .refer("person_id", "people")
    .index(&["person_id"])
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
    .await?;

    table("role_models", [text("role"), big_integer("model_id")])
        .key(&["role"])
        .refer("model_id", "models")
        .create(schema)
        .await
}
