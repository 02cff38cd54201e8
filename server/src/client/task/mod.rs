//! `muster task`.

mod create;
mod list;
mod show;

use clap::Subcommand;
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::{Failure, Kind};
use super::terminal::{Text, Word};
use super::{Connection, Report, Result, number, read};

const BRIEF: &str = "fragment Brief on Task {
    id number title status statusReason priority stage activity labels owner createdAt updatedAt
    workspace { slug } agent { name }
}";

#[derive(Subcommand)]
pub(crate) enum Action {
    /// Create a task
    Create(create::NewTask),
    /// List tasks, the newest first
    List(list::Filter),
    /// Show a task
    Show {
        #[arg(value_parser = number)]
        number: u64,
    },
    /// Cancel a task and its subtasks
    Cancel {
        #[arg(value_parser = number)]
        number: u64,
    },
    /// Take up a task that is blocked, paused or cancelled
    Retry {
        #[arg(value_parser = number)]
        number: u64,
        /// Send the work back to its agent with this
        #[arg(long, value_name = "TEXT")]
        comment: Option<String>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Brief {
    number: u64,
    title: Text,
    status: Word,
    status_reason: Option<Text>,
    priority: Word,
    stage: Word,
    activity: Option<Text>,
    labels: Vec<Text>,
    owner: Text,
    workspace: Workspace,
    agent: Option<Agent>,
}

#[derive(Deserialize)]
struct Workspace {
    slug: Text,
}

#[derive(Deserialize)]
struct Agent {
    name: Text,
}

pub(super) async fn run(server: &Connection, action: Action) -> Result<Report> {
    match action {
        Action::Create(task) => create::run(server, task).await,
        Action::List(filter) => list::run(server, filter).await,
        Action::Show { number } => show::run(server, number).await,
        Action::Cancel { number } => {
            let cancel = "mutation($id: ID!) { task: cancelTask(id: $id) { ...Brief } }";
            change(server, "Cancelled", cancel, &json!({ "id": number.to_string() })).await
        }
        Action::Retry { number, comment } => {
            let retry =
                "mutation($id: ID!, $comment: String) { task: retryTask(id: $id, comment: $comment) { ...Brief } }";
            change(server, "Took up", retry, &json!({ "id": number.to_string(), "comment": comment })).await
        }
    }
}

async fn change(server: &Connection, done: &str, mutation: &str, variables: &Value) -> Result<Report> {
    let task = server.ask(&format!("{mutation} {BRIEF}"), variables).await?["task"].take();
    Report::new(task, |task: Brief| format!("{done} #{} {}\n{}", task.number, task.title, task.link(server)))
}

async fn workspace_id(server: &Connection, slug: &str) -> Result<String> {
    let query = "query($slug: String!) { workspaceBySlug(slug: $slug) { id } }";
    let found = server.ask(query, &json!({ "slug": slug })).await?;
    let missing = || Failure::new(Kind::NotFound, format!("There is no workspace {slug}. `muster status` lists them."));
    read::<Option<String>>(&found["workspaceBySlug"]["id"])?.ok_or_else(missing)
}

/// `in-progress` is the API's `IN_PROGRESS`.
fn enum_value(word: String) -> String {
    word.to_uppercase().replace('-', "_")
}

impl Brief {
    fn link(&self, server: &Connection) -> String {
        server.link(&format!("/tasks/{}", self.number))
    }

    fn agent(&self) -> String {
        self.agent.as_ref().map_or("-".into(), |agent| agent.name.to_string())
    }
}
