//! `muster approve`.

use clap::Args;
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::{Failure, Kind};
use super::terminal::{Text, Word};
use super::{Connection, Report, Result, number};

const FIELDS: &str =
    "fragment Fields on Approval { id number kind status summary whyNot createdAt task { number title } }";
const WAITING: &str = "query($first: Int, $after: String) {
    page: approvals(status: PENDING, first: $first, after: $after) { nodes { ...Fields } pageInfo { hasNextPage endCursor } }
}";
const FIND: &str = "query($id: ID!) { approval(id: $id) { kind } task(id: $id) { pendingApproval { number } } }";
const DECIDE: &str = "mutation($input: DecideApprovalInput!) { decideApproval(input: $input) { ...Fields } }";

#[derive(Args)]
pub(crate) struct Decision {
    /// The approval to decide. Alone, it is approved. Without one, those that wait are listed
    #[arg(value_parser = number)]
    number: Option<u64>,
    /// Turn it down, and tell the agent why
    #[arg(long, value_name = "REASON", requires = "number", group = "way")]
    reject: Option<String>,
    /// Answer an agent's question
    #[arg(long, value_name = "TEXT", requires = "number", group = "way")]
    answer: Option<String>,
    /// Approve a command, and let the workspace's commands reach its hosts from now on
    #[arg(long, requires = "number", group = "way")]
    always: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Approval {
    number: u64,
    kind: Word,
    summary: Text,
    why_not: Option<Text>,
}

pub(super) async fn run(server: &Connection, Decision { number, reject, answer, always }: Decision) -> Result<Report> {
    let Some(number) = number else { return list(server).await };
    let found = server.ask(FIND, &json!({ "id": number.to_string() })).await?;
    // To the API an answer is an approval with a comment, so a mistyped number could merge something.
    let done = match (found["approval"]["kind"].as_str(), &reject, &answer) {
        (None, ..) => Err(not_an_approval(number, &found["task"])),
        (_, Some(_), _) => Ok("Rejected"),
        (Some("QUESTION"), _, Some(_)) => Ok("Answered"),
        (Some("QUESTION"), _, None) => {
            Err(Failure::new(Kind::Invalid, format!("#{number} is a question. Use --answer.")))
        }
        (_, _, Some(_)) => Err(Failure::new(Kind::Invalid, format!("#{number} is not a question."))),
        (_, _, None) => Ok("Approved"),
    }?;
    let approve = reject.is_none();
    let input = json!({ "id": number.to_string(), "approve": approve, "comment": reject.or(answer), "always": always });
    let decided = server.ask(&format!("{DECIDE} {FIELDS}"), &json!({ "input": input })).await?["decideApproval"].take();
    Report::new(decided, |approval: Approval| format!("{done} #{number}\n{}", approval.summary.block()))
}

async fn list(server: &Connection) -> Result<Report> {
    let waiting = server.list(&format!("{WAITING} {FIELDS}"), json!({}), usize::MAX).await?;
    Report::new(waiting.nodes.into(), |approvals: Vec<Approval>| {
        let entry = |Approval { number, kind, summary, why_not }| {
            let note = why_not.map_or_else(|| server.link(&format!("/approvals?id={number}")), |why| why.to_string());
            format!("#{number}  {kind}  {note}\n{}\n", summary.block())
        };
        if approvals.is_empty() {
            "Nothing waits for a decision.".into()
        } else {
            approvals.into_iter().map(entry).collect()
        }
    })
}

/// Tasks and approvals share one sequence of numbers. A task's is never taken for its approval's, which may be a new one.
fn not_an_approval(number: u64, task: &Value) -> Failure {
    let message = match task["pendingApproval"]["number"].as_u64() {
        Some(approval) => format!("#{number} is a task. It waits for approval #{approval}."),
        None => format!("There is no approval #{number}."),
    };
    Failure::new(Kind::NotFound, message)
}
