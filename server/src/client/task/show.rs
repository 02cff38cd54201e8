use serde::Deserialize;
use serde_json::json;

use super::{BRIEF, Brief};
use crate::client::failure::{Failure, Kind};
use crate::client::terminal::{Text, table};
use crate::client::{Connection, Report, Result};

const TASK: &str = "query($id: ID!) { task(id: $id) {
    ...Brief description spend { dollars tokens } pendingApproval { number } dependsOn { number } subtasks { number }
    receipt { commit branch checksPassed mergedCommit } pullRequest { url }
} }";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Task {
    #[serde(flatten)]
    brief: Brief,
    description: Text,
    spend: Spend,
    pending_approval: Option<Numbered>,
    depends_on: Vec<Numbered>,
    subtasks: Vec<Numbered>,
    receipt: Option<Receipt>,
    pull_request: Option<PullRequest>,
}

#[derive(Deserialize)]
struct Spend {
    dollars: f64,
    tokens: f64,
}

#[derive(Deserialize)]
struct Numbered {
    number: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Receipt {
    commit: Text,
    branch: Text,
    checks_passed: Option<bool>,
    merged_commit: Option<Text>,
}

#[derive(Deserialize)]
struct PullRequest {
    url: Text,
}

pub(super) async fn run(server: &Connection, number: u64) -> Result<Report> {
    let task = server.ask(&format!("{TASK} {BRIEF}"), &json!({ "id": number.to_string() })).await?["task"].take();
    if task.is_null() {
        return Err(Failure::new(Kind::NotFound, format!("There is no task #{number}.")));
    }
    Report::new(task, |task: Task| {
        let facts = facts(&task, server).into_iter().filter(|(_, value)| !value.is_empty());
        let facts = table(facts.map(|(name, value)| [name.into(), value]));
        format!("#{number} {}\n\n{facts}\n{}", task.brief.title, task.description.block())
    })
}

fn facts(task: &Task, server: &Connection) -> Vec<(&'static str, String)> {
    let (brief, Spend { dollars, tokens }) = (&task.brief, &task.spend);
    vec![
        ("Status", brief.status.to_string()),
        ("Why", listed(&brief.status_reason, Text::to_string)),
        ("Doing", listed(&brief.activity, Text::to_string)),
        ("Waits for", listed(&task.pending_approval, |approval| format!("approval #{}", approval.number))),
        ("Stage", brief.stage.to_string()),
        ("Priority", brief.priority.to_string()),
        ("Workspace", brief.workspace.slug.to_string()),
        ("Owner", brief.owner.to_string()),
        ("Agent", brief.agent()),
        ("Labels", listed(&brief.labels, Text::to_string)),
        ("Depends on", listed(&task.depends_on, |task| format!("#{}", task.number))),
        ("Subtasks", listed(&task.subtasks, |task| format!("#{}", task.number))),
        ("Commit", listed(&task.receipt, commit)),
        ("Pull request", listed(&task.pull_request, |pull| pull.url.to_string())),
        ("Cost", format!("${dollars:.2}, {tokens} tokens")),
        ("Page", brief.link(server)),
    ]
}

fn commit(Receipt { commit, branch, checks_passed, merged_commit }: &Receipt) -> String {
    match (merged_commit, checks_passed) {
        (Some(merged), _) => format!("{merged}, merged into {branch}"),
        (None, Some(true)) => format!("{commit}, checks passed"),
        (None, Some(false)) => format!("{commit}, a check failed"),
        (None, None) => format!("{commit}, not checked"),
    }
}

fn listed<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}
