//! Outside MCP servers, their tools, and the roles that may call those.

use sea_orm_migration::prelude::*;

use crate::columns::*;

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "tool_servers",
        [
            big_pk_auto("id"),
            text_uniq("name"),
            text("address"),
            text("sealed_secrets"),
            integer("timeout_seconds"),
            text_null("problem"),
            time_null("problem_at"),
        ],
    )
    .create(schema)
    .await?;

    table(
        "server_tools",
        [
            big_pk_auto("id"),
            big_integer("server_id"),
            text_uniq("offered_as"),
            text("definition"),
            boolean("listed"),
            boolean("safe"),
        ],
    )
    .refer("server_id", "tool_servers")
    .index(&["server_id"])
    .create(schema)
    .await?;

    table("tool_grants", [big_integer("role_id"), big_integer("tool_id")])
        .key(&["role_id", "tool_id"])
        .refer("role_id", "roles")
        .refer("tool_id", "server_tools")
        .index(&["tool_id"])
        .create(schema)
        .await
}
