//! `muster status`.

use serde::Deserialize;
use serde_json::json;

use super::terminal::{Text, Word, table};
use super::{Connection, Report, Result};

const STATUS: &str = "{
    viewer { username standing }
    installation { version frozenBy }
    approvals(mine: true) { totalCount }
    problems { kind summary task { number } }
    agents { name role status currentTasks { number title activity } }
}";
const WORKSPACES: &str = "query($first: Int, $after: String) { page: workspaces(first: $first, after: $after) {
    nodes { slug name state taskCounts { status count } } pageInfo { hasNextPage endCursor }
} }";

#[derive(Deserialize)]
struct Status {
    viewer: Viewer,
    installation: Installation,
    approvals: Approvals,
    problems: Vec<Problem>,
    agents: Vec<Agent>,
    workspaces: Vec<Workspace>,
}

#[derive(Deserialize)]
struct Viewer {
    username: Text,
    standing: Word,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Installation {
    version: Text,
    frozen_by: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Approvals {
    total_count: u64,
}

#[derive(Deserialize)]
struct Problem {
    summary: Text,
    task: Option<Task>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Agent {
    name: Text,
    current_tasks: Vec<Task>,
}

#[derive(Deserialize)]
struct Task {
    number: u64,
    title: Option<Text>,
    activity: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Workspace {
    slug: Text,
    state: Word,
    task_counts: Vec<TaskCount>,
}

#[derive(Deserialize)]
struct TaskCount {
    status: Word,
    count: u64,
}

pub(super) async fn run(server: &Connection) -> Result<Report> {
    let mut status = server.ask(STATUS, &json!({})).await?;
    status["workspaces"] = server.list(WORKSPACES, json!({}), usize::MAX).await?.nodes.into();
    Report::new(status, |Status { viewer, installation, approvals, problems, agents, workspaces }| {
        let (version, url) = (installation.version, server.link(""));
        let mut text = format!("Muster {version} at {url}, as {} ({})\n", viewer.username, viewer.standing);
        text.extend(installation.frozen_by.map(|person| format!("{person} has frozen all agents.\n")));
        text += &match approvals.total_count {
            0 => "Nothing waits for your decision.\n".into(),
            count => format!("Waiting for your decision: {count}. See `muster approve`.\n"),
        };
        let sections = [
            ("Problems", table(problems.iter().map(Problem::row))),
            ("Working", table(agents.iter().flat_map(Agent::rows))),
            ("Workspaces", table(workspaces.iter().map(Workspace::row))),
        ];
        let filled = sections.into_iter().filter(|(_, rows)| !rows.is_empty());
        text.extend(filled.map(|(heading, rows)| format!("\n{heading}\n{}", Text::from(rows.as_str()).block())));
        text
    })
}

impl Problem {
    fn row(&self) -> [String; 2] {
        [self.task.as_ref().map_or("-".into(), |task| format!("#{}", task.number)), self.summary.to_string()]
    }
}

impl Agent {
    fn rows(&self) -> impl Iterator<Item = [String; 3]> {
        self.current_tasks.iter().map(|Task { number, title, activity }| {
            let about: Vec<_> = title.iter().chain(activity).map(Text::to_string).collect();
            [self.name.to_string(), format!("#{number}"), about.join(": ")]
        })
    }
}

impl Workspace {
    fn row(&self) -> [String; 3] {
        let counts = self.task_counts.iter().filter(|tasks| tasks.count > 0);
        let counts: Vec<_> = counts.map(|TaskCount { status, count }| format!("{count} {status}")).collect();
        [
            self.slug.to_string(),
            self.state.to_string(),
            if counts.is_empty() { "no tasks".into() } else { counts.join(", ") },
        ]
    }
}
