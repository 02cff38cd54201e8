//! Shared files, and their versions.

use sea_orm_migration::prelude::*;

use crate::columns::*;

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "artifacts",
        [
            big_pk_auto("id"),
            big_integer("workspace_id"),
            big_integer_null("task_id"),
            text("path"),
            text("owner"),
            big_integer("owner_id"),
            text("tags"),
            text("metadata"),
            integer("version"),
            text("kind"),
            integer("size"),
            text("preview"),
            time("created_at"),
            time("updated_at"),
        ],
    )
    .refer("workspace_id", "workspaces")
    .refer("task_id", "tasks")
    .refer("owner_id", "people")
    .unique(&["workspace_id", "path"])
    .index(&["workspace_id", "id"])
    .sparse_index(&["task_id", "id"])
    .create(schema)
    .await?;

    table(
        "artifact_versions",
        [
            big_integer("artifact_id"),
            integer("number"),
            text("kind"),
            integer("size"),
            text("sha256"),
            text("author"),
            time("created_at"),
        ],
    )
    .key(&["artifact_id", "number"])
    .refer("artifact_id", "artifacts")
    .create(schema)
    .await?;

    table("artifact_contents", [big_integer("artifact_id"), integer("number"), blob("bytes")])
        .key(&["artifact_id", "number"])
        .refer("artifact_id", "artifacts")
        .create(schema)
        .await
}
