//! Workspaces, their tasks, and the agents' runs.

use sea_orm_migration::prelude::*;

use crate::columns::*;

/// Each built-in role starts with one agent.
const AGENTS: [(&str, &str); 9] = [
    ("Concierge", "concierge"),
    ("Lead", "lead"),
    ("Coder", "coder"),
    ("Reviewer", "reviewer"),
    ("Tester", "tester"),
    ("Architect", "architect"),
    ("PM", "pm"),
    ("Security", "security"),
    ("DevOps", "devops"),
];

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    workspaces_and_agents(schema).await?;
    tasks(schema).await?;
    runs(schema).await
}

async fn workspaces_and_agents(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "workspaces",
        [
            big_pk_auto("id"),
            text_uniq("slug"),
            text("name"),
            text("description"),
            text_null("repo_url"),
            text_null("sealed_repo_url"),
            text_null("sealed_credential"),
            text_null("target_branch"),
            text_null("github_repo"),
            text("pipeline"),
            text("commit_style"),
            text("state"),
            text_null("setup_command"),
            text_null("check_command"),
            time("created_at"),
        ],
    )
    .create(schema)
    .await?;

    table("supplies", [big_integer("workspace_id"), text("kind"), text("name"), text("sealed")])
        .key(&["workspace_id", "kind", "name"])
        .refer("workspace_id", "workspaces")
        .create(schema)
        .await?;

    table("hosts", [big_integer("workspace_id"), text("pattern"), boolean("private"), text("granted_by")])
        .key(&["workspace_id", "pattern"])
        .refer("workspace_id", "workspaces")
        .create(schema)
        .await?;

    table("agents", [big_pk_auto("id"), text_uniq("name"), text("role"), big_integer_null("model_id")])
        .refer("model_id", "models")
        .index(&["role"])
        .create(schema)
        .await?;
    let agents = AGENTS.map(|(name, role)| [name.into(), role.into()]);
    schema
        .exec_stmt(Query::insert().into_table("agents").columns(["name", "role"]).values_from_panic(agents).take())
        .await
}

async fn tasks(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table("numbers", [big_integer("last")]).key(&["last"]).create(schema).await?;
    schema.exec_stmt(Query::insert().into_table("numbers").columns(["last"]).values_panic([0.into()]).take()).await?;

    table(
        "tasks",
        [
            big_integer("id"),
            big_integer("workspace_id"),
            big_integer("owner_id"),
            big_integer_null("origin_id"),
            big_integer_null("agent_id"),
            text("title"),
            text("folded_title"),
            text("description"),
            text("priority"),
            text("files"),
            text("refused_files"),
            text("labels"),
            big_integer_null("parent_id"),
            big_integer_null("reverts_id"),
            text_null("start_branch"),
            big_integer_null("start_pull_request"),
            text_null("start_commit"),
            text_null("feature_branch"),
            boolean("into_feature_branch"),
            boolean("unattended"),
            text_null("plan"),
            text("status"),
            boolean("paused"),
            boolean("over_budget"),
            text("instructions"),
            text("stage"),
            text_null("status_reason"),
            text_null("activity"),
            time_null("activity_since"),
            text_null("branch"),
            text_null("base_commit"),
            text_null("work_commit"),
            text_null("feedback"),
            integer("reworks"),
            text("failed_agents"),
            text_null("answer"),
            time("created_at"),
            time("updated_at"),
        ],
    )
    .key(&["id"])
    .refer("workspace_id", "workspaces")
    .refer("owner_id", "people")
    .refer("origin_id", "conversations")
    .refer("parent_id", "tasks")
    .refer("reverts_id", "tasks")
    .index(&["parent_id", "id"])
    .index(&["reverts_id"])
    .refer("agent_id", "agents")
    .index(&["workspace_id", "id"])
    .index(&["workspace_id", "status", "id"])
    .index(&["status", "id"])
    .create(schema)
    .await?;

    table("dependencies", [big_integer("task_id"), big_integer("needs_id")])
        .key(&["task_id", "needs_id"])
        .refer("task_id", "tasks")
        .refer("needs_id", "tasks")
        .index(&["needs_id"])
        .create(schema)
        .await?;

    table(
        "claims",
        [
            big_pk_auto("id"),
            big_integer("workspace_id"),
            big_integer("task_id"),
            text("pattern"),
            blob("stem"),
            boolean("held"),
            boolean("urgent"),
            big_integer_null("behind_id"),
        ],
    )
    .refer("task_id", "tasks")
    .index(&["workspace_id", "stem"])
    .index(&["task_id"])
    .index(&["behind_id"])
    .create(schema)
    .await?;

    table("task_counts", [big_integer("workspace_id"), text("status"), big_integer("count")])
        .key(&["workspace_id", "status"])
        .refer("workspace_id", "workspaces")
        .create(schema)
        .await?;

    table("packs", [big_pk_auto("id"), big_integer("task_id"), text("base"), text("commit"), blob("data")])
        .refer("task_id", "tasks")
        .index(&["task_id", "id"])
        .create(schema)
        .await
}

async fn runs(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "runs",
        [
            big_pk_auto("id"),
            big_integer("agent_id"),
            big_integer("person_id"),
            text("subject"),
            big_integer_null("task_id"),
            boolean("closed"),
            integer("context_from"),
            text("system"),
            text("tools"),
            time("created_at"),
        ],
    )
    .refer("agent_id", "agents")
    .refer("person_id", "people")
    .refer("task_id", "tasks")
    .index(&["subject", "id"])
    .create(schema)
    .await?;

    table(
        "steps",
        [
            big_pk_auto("id"),
            big_integer("run_id"),
            integer("position"),
            big_integer("agent_id"),
            big_integer_null("shown_on_task_id"),
            text("step"),
            text_null("whole_output"),
            time("created_at"),
        ],
    )
    .refer("run_id", "runs")
    // A call's result has one place in its transcript, so this also allows only one result per call.
    .unique(&["run_id", "position"])
    .index(&["shown_on_task_id", "id"])
    .create(schema)
    .await
}
