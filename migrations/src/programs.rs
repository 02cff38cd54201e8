//! The ACP programs that agents can run as.

use sea_orm_migration::prelude::*;

use crate::columns::*;

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "programs",
        [
            big_pk_auto("id"),
            text_uniq("name"),
            text_null("preset"),
            text("command"),
            text("hosts"),
            text("folders"),
            integer("time_limit_seconds"),
            text("sealed_login"),
        ],
    )
    .create(schema)
    .await
}
