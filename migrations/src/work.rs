//! Workspaces, their tasks, and the agents' runs.

use sea_orm_migration::prelude::*;

use crate::columns::*;

/// Each built-in role, the agent that it starts with, and what it is for.
const ROLES: [(&str, &str, &str); 9] = [
    ("concierge", "Concierge", "Talks with people, and turns their requests into tasks."),
    ("lead", "Lead", "Splits a large request into tasks, and may judge plans."),
    ("coder", "Coder", "Changes the code."),
    ("reviewer", "Reviewer", "Reads each change before a person is asked."),
    ("tester", "Tester", "Writes and runs tests."),
    ("architect", "Architect", "Answers questions of design, and plans."),
    ("pm", "PM", "Works out what to build, and plans."),
    ("security", "Security", "Looks for what an attacker could use."),
    ("devops", "DevOps", "Changes builds, pipelines and deployment."),
];

pub(crate) async fn create(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    workspaces(schema).await?;
    agents(schema).await?;
    tasks(schema).await?;
    runs(schema).await
}

async fn workspaces(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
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
            boolean("second_person"),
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

    table("members", [big_integer("person_id"), big_integer("workspace_id")])
        .key(&["person_id", "workspace_id"])
        .refer("person_id", "people")
        .refer("workspace_id", "workspaces")
        .index(&["workspace_id"])
        .create(schema)
        .await
}

async fn agents(schema: &SchemaManager<'_>) -> Result<(), DbErr> {
    table(
        "roles",
        [
            big_pk_auto("id"),
            text_uniq("name"),
            text("based_on"),
            text("description"),
            text_null("prompt"),
            text("withheld_tools"),
            big_integer_null("model_id"),
        ],
    )
    .refer("model_id", "models")
    .create(schema)
    .await?;
    let roles = ROLES.map(|(role, _, description)| [role, role, description, "[]"].map(Expr::from));
    let columns = ["name", "based_on", "description", "withheld_tools"];
    schema.exec_stmt(Query::insert().into_table("roles").columns(columns).values_from_panic(roles).take()).await?;

    table(
        "agent_tokens",
        [
            big_pk_auto("id"),
            big_integer("workspace_id"),
            big_integer("person_id"),
            text("name"),
            text_null("hash"),
            text("roles"),
            integer("silence_seconds"),
            time("created_at"),
        ],
    )
    .refer("workspace_id", "workspaces")
    .refer("person_id", "people")
    .sparse_index(&["hash"])
    .index(&["workspace_id"])
    .create(schema)
    .await?;

    table(
        "agents",
        [
            big_pk_auto("id"),
            text("name"),
            text("spelling"),
            text("role"),
            text("role_name"),
            text("capabilities"),
            text("instructions"),
            boolean("offline"),
            big_integer_null("workspace_id"),
            big_integer_null("token_id"),
            text_null("handle"),
            time_null("seen_at"),
            big_integer_null("parent_id"),
            big_integer_null("sponsor_id"),
            text("withheld_tools").default("[]").take(),
            big_integer_null("shutdown_id"),
            boolean("gone").default(false).take(),
            big_integer_null("model_id"),
            big_integer_null("program_id"),
        ],
    )
    .refer("program_id", "programs")
    .refer("model_id", "models")
    .refer("workspace_id", "workspaces")
    .refer("token_id", "agent_tokens")
    .refer("parent_id", "agents")
    .index(&["spelling"])
    .index(&["workspace_id"])
    .sparse_index(&["token_id", "handle"])
    .index(&["role"])
    .index(&["role_name"])
    .create(schema)
    .await?;
    let agents = ROLES
        .map(|(role, name, _)| [name, role, role, role, "[]", ""].map(Expr::from).into_iter().chain([false.into()]));
    let columns = ["name", "spelling", "role", "role_name", "capabilities", "instructions", "offline"];
    schema.exec_stmt(Query::insert().into_table("agents").columns(columns).values_from_panic(agents).take()).await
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
            text("requesters"),
            big_integer_null("origin_id"),
            big_integer_null("agent_id"),
            big_integer_null("reporter_id"),
            text("cause"),
            text("title"),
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
            text("capped_by"),
            text("instructions"),
            text("stage"),
            text_null("status_reason"),
            text_null("activity"),
            time_null("activity_since"),
            text_null("branch"),
            text_null("base_commit"),
            text_null("work_commit"),
            text_null("feedback"),
            integer("edits"),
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
    .sparse_index(&["parent_id", "id"])
    .sparse_index(&["reverts_id"])
    .refer("agent_id", "agents")
    .index(&["workspace_id", "id"])
    .index(&["workspace_id", "status", "id"])
    .index(&["workspace_id", "status", "priority", "id"])
    .index(&["status", "id"])
    .index(&["status", "paused", "id"])
    .sparse_index(&["agent_id", "status", "workspace_id"])
    .create(schema)
    .await?;

    table("hand_ins", [big_integer("task_id"), text("summary"), text("change")])
        .key(&["task_id"])
        .refer("task_id", "tasks")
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

    table("task_counts", [text("day"), big_integer("workspace_id"), text("status"), big_integer("count")])
        .key(&["day", "workspace_id", "status"])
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
            big_integer_null("workspace_id"),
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
    .index(&["person_id", "closed"])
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
    .sparse_index(&["shown_on_task_id", "id"])
    .index(&["agent_id", "id"])
    .create(schema)
    .await
}
