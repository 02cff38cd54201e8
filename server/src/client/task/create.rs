use std::io;
use std::time::Duration;

use clap::Args;
use muster_domain::random_token;
use serde_json::json;

use super::{change, enum_value, workspace_id};
use crate::client::failure::{Failure, Kind};
use crate::client::{Connection, Report, Result, number, read};

const CREATE: &str = "mutation($input: CreateTaskInput!, $key: String) {
    task: createTask(input: $input, idempotencyKey: $key) { ...Brief }
}";
/// Before each further try at a request that got no answer.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

#[derive(Args)]
pub(crate) struct NewTask {
    title: String,
    /// The workspace's slug. Needed if you have more than one
    #[arg(long, short, env = "MUSTER_WORKSPACE", value_name = "SLUG")]
    workspace: Option<String>,
    /// Markdown, or - to read it from stdin
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
    /// The role that starts on it at once, such as coder. Without one, it stays pending
    #[arg(long, short)]
    role: Option<String>,
    #[arg(long, short, ignore_case = true, value_parser = ["low", "medium", "high", "urgent"])]
    priority: Option<String>,
    /// May be repeated
    #[arg(long = "label", short, value_name = "LABEL")]
    labels: Vec<String>,
    /// A path or glob that it owns while it is worked on. May be repeated
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<String>,
    /// A task that has to be complete first. May be repeated
    #[arg(long, value_name = "NUMBER", value_parser = number)]
    depends_on: Vec<u64>,
    /// Repeating the command with this key within 24 hours gives the same task [default: a random one]
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    idempotency_key: Option<String>,
}

pub(super) async fn run(server: &Connection, task: NewTask) -> Result<Report> {
    let description = match task.description.as_deref() {
        Some("-") => Some(io::read_to_string(io::stdin()).map_err(|cause| unusable(format!("stdin: {cause}.")))?),
        _ => task.description,
    };
    let workspace = match task.workspace {
        Some(slug) => workspace_id(server, &slug).await?,
        None => only_workspace(server).await?,
    };
    let key = task.idempotency_key.unwrap_or_else(random_token);
    let variables = json!({ "key": key, "input": {
        "workspaceId": workspace,
        "title": task.title,
        "description": description,
        "role": task.role,
        "priority": task.priority.map(enum_value),
        "labels": task.labels,
        "files": task.files,
        "dependsOn": task.depends_on.iter().map(u64::to_string).collect::<Vec<_>>(),
    } });

    let mut pauses = PAUSES.into_iter();
    loop {
        match (change(server, "Created", CREATE, &variables).await, pauses.next()) {
            (Err(Failure { kind: Kind::NoAnswer, .. }), Some(pause)) => tokio::time::sleep(pause).await,
            (Err(Failure { kind: Kind::NoAnswer, message }), None) => {
                let advice = format!("The task may exist. To try again safely, add --idempotency-key {key}");
                return Err(Failure::new(Kind::NoAnswer, format!("{message} {advice}")));
            }
            (outcome, _) => return outcome,
        }
    }
}

async fn only_workspace(server: &Connection) -> Result<String> {
    let found = server.ask("{ workspaces(first: 2) { nodes { id } } }", &json!({})).await?;
    match found["workspaces"]["nodes"].as_array().map(Vec::as_slice) {
        Some([only]) => read(&only["id"]),
        Some([]) => Err(Failure::new(Kind::NotFound, "You have no workspace yet.")),
        _ => Err(unusable("Name a workspace with --workspace. `muster status` lists them.".into())),
    }
}

fn unusable(message: String) -> Failure {
    Failure::new(Kind::Invalid, message)
}
