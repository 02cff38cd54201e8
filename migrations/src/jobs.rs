//! The job queue and the activity log.

use sea_orm_migration::prelude::*;

use crate::columns::*;

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "jobs",
        [
            big_pk_auto("id"),
            text("kind"),
            text("payload"),
            text("lane"),
            integer("rank"),
            time_null("due_at"),
            text_null("awaits"),
            big_integer_null("holder"),
            integer("claims"),
            integer("wakes"),
            integer("failures"),
        ],
    )
    .unique(&["kind", "payload"])
    .index(&["lane", "rank", "id"])
    .index(&["lane", "due_at"])
    .index(&["holder"])
    .index(&["awaits"])
    .create(schema)
    .await?;

    table(
        "events",
        [
            big_pk_auto("id"),
            text("kind"),
            text("topic"),
            text("actor"),
            text("summary"),
            boolean("for_admins"),
            boolean_null("audited"),
            big_integer_null("agent_id"),
            big_integer_null("workspace_id"),
            big_integer_null("task_id"),
            time("created_at"),
        ],
    )
    .index(&["workspace_id", "id"])
    .sparse_index(&["task_id", "id"])
    .sparse_index(&["agent_id", "id"])
    .sparse_index(&["audited", "id"])
    .index(&["topic", "id"])
    .create(schema)
    .await
}
