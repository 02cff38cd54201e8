//! All that is recorded on a change's way to a merge.

use sea_orm_migration::prelude::*;

use crate::columns::*;

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    receipts(schema).await?;
    decisions(schema).await?;
    delivery(schema).await
}

async fn receipts(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "receipts",
        [
            big_pk_auto("id"),
            big_integer("task_id"),
            text("asked"),
            text("branch"),
            text("base_commit"),
            text("commit"),
            text("work_commit"),
            text("summary"),
            text("files"),
            text("flags"),
            boolean("unchecked"),
            boolean_null("checks_passed"),
            boolean("low_risk"),
            text_null("landing_commit"),
            text_null("landing_parent"),
            boolean("publishing"),
            text_null("merged_commit"),
            boolean("merged_by_github"),
            time_null("merged_at"),
            time("created_at"),
        ],
    )
    .refer("task_id", "tasks")
    .index(&["task_id", "id"])
    .create(schema)
    .await?;

    table("diffs", [big_integer("receipt_id"), big_integer("since_id"), text("files"), boolean("cut")])
        .key(&["receipt_id", "since_id"])
        .refer("receipt_id", "receipts")
        .create(schema)
        .await?;

    table(
        "checks",
        [
            big_pk_auto("id"),
            big_integer("receipt_id"),
            text("name"),
            text("command"),
            text("commit"),
            text("outcome"),
            text("output"),
            big_integer("millis"),
            time("created_at"),
        ],
    )
    .refer("receipt_id", "receipts")
    .index(&["receipt_id", "id"])
    .create(schema)
    .await?;

    table(
        "reviews",
        [
            big_pk_auto("id"),
            big_integer("receipt_id"),
            big_integer("agent_id"),
            text("stage"),
            text("verdict"),
            text("summary"),
        ],
    )
    .refer("receipt_id", "receipts")
    .refer("agent_id", "agents")
    .index(&["receipt_id", "id"])
    .create(schema)
    .await
}

async fn decisions(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "approvals",
        [
            big_integer("id"),
            big_integer("task_id"),
            big_integer("workspace_id"),
            big_integer_null("receipt_id"),
            text("kind"),
            text("key"),
            text_null("command"),
            boolean("network"),
            boolean("unconfined"),
            text("hosts"),
            text_null("commit"),
            text("plan"),
            boolean("carried_out"),
            text("told"),
            boolean("undecidable"),
            text("status"),
            text("summary"),
            text_null("decided_by"),
            time_null("decided_at"),
            text_null("comment"),
            time("created_at"),
        ],
    )
    .key(&["id"])
    .refer("task_id", "tasks")
    .refer("receipt_id", "receipts")
    .index(&["receipt_id", "id"])
    .index(&["task_id", "id"])
    .index(&["status", "id"])
    .index(&["workspace_id", "id"])
    .index(&["workspace_id", "status", "id"])
    .create(schema)
    .await?;

    table(
        "comments",
        [
            big_pk_auto("id"),
            big_integer("task_id"),
            big_integer_null("receipt_id"),
            big_integer_null("review_id"),
            text("author"),
            big_integer_null("drafted_by"),
            text_null("path"),
            integer_null("line"),
            text("side"),
            text("text"),
            time("created_at"),
        ],
    )
    .refer("task_id", "tasks")
    .refer("receipt_id", "receipts")
    .refer("review_id", "reviews")
    .refer("drafted_by", "people")
    .index(&["task_id", "id"])
    .index(&["receipt_id", "id"])
    .index(&["review_id", "id"])
    .create(schema)
    .await?;

    table(
        "looks",
        [big_integer("task_id"), big_integer("person_id"), big_integer("receipt_id"), big_integer_null("before_id")],
    )
    .key(&["task_id", "person_id"])
    .refer("task_id", "tasks")
    .refer("person_id", "people")
    .refer("receipt_id", "receipts")
    .create(schema)
    .await
}

async fn delivery(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table("merge_queue", [big_pk_auto("id"), big_integer("task_id"), text("repository"), text("branch")])
        .refer("task_id", "tasks")
        .unique(&["task_id"])
        .index(&["repository", "branch", "id"])
        .create(schema)
        .await?;

    table(
        "pulls",
        [
            big_integer("task_id"),
            text("repo"),
            text("branch"),
            boolean("adopted"),
            big_integer_null("number"),
            text_null("url"),
            text_null("head_commit"),
            text_null("pushing_commit"),
            big_integer_null("receipt_id"),
            text("seen"),
            time("updated_at"),
        ],
    )
    .key(&["task_id"])
    .refer("task_id", "tasks")
    .refer("receipt_id", "receipts")
    .index(&["repo", "number"])
    .index(&["repo", "head_commit"])
    .create(schema)
    .await
}
