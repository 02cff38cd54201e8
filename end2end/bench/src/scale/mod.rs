//! Whether reading slows down as an installation grows. A small one and a large one run side by side and take turns.

mod copies;
mod installation;
mod words;

use std::num::NonZeroUsize;
use std::path::Path;

use reqwest::header::COOKIE;
use serde_json::json;

use self::installation::{CURRENT, HARD_WORD, HISTORY, Installation, RARE_WORD};
use crate::Table;
use crate::board::BOARD;
use crate::figure::{Unit, grouped, median, seconds};
use crate::table::markdown;

const WARM_UPS: usize = 2;
/// For each repeat.
const LOADS: usize = 10;

const OVERVIEW: &str = "{
    approvals(mine: true, first: 10) { totalCount nodes { number summary task { title } } }
    problems { kind summary task { number title } }
    agents { name status lastSeenAt currentTasks { number activity } workload { status count } }
    throughput { day created completed dropped }
    workspaces { nodes { name taskCounts { status count } spentToday { dollars } } }
    activity(first: 20) { nodes { actor summary createdAt } }
}";
const TASK: &str = "query($task: ID!) {
    task(id: $task) {
        title descriptionHtml status statusReason agent { name } spend { dollars } dependsOn { number } subtasks { number }
        pendingApproval { summary whyNot } receipt { commit checks { outcome } reviews { verdict } files { path } }
        comments { nodes { id } } transcript { nodes { id } }
    }
    activity(taskId: $task) { nodes { actor summary createdAt } }
}";
const SEARCH: &str = "query($rare: String!) { tasks(search: $rare) { totalCount nodes { number title status } } }";
const HARD_SEARCH: &str = "query($hard: String!) { tasks(search: $hard) { totalCount nodes { number title status } } }";
const PALETTE: &str = "query($phrase: String!) { search(text: $phrase) { kind title detail path } }";

const JOBS: [(&str, Read); 10] = [
    ("Board, page", Read::Page(|_| "/w/shop".into())),
    ("Board, GraphQL", Read::Query(BOARD)),
    ("Overview, page", Read::Page(|_| "/".into())),
    ("Overview, GraphQL", Read::Query(OVERVIEW)),
    ("Task, page", Read::Page(|installation| format!("/tasks/{}", installation.task.id))),
    ("Task, GraphQL", Read::Query(TASK)),
    ("Search of the board, page", Read::Page(|_| format!("/w/shop?search={RARE_WORD}"))),
    ("Search of tasks, GraphQL", Read::Query(SEARCH)),
    ("Search of everything, GraphQL", Read::Query(PALETTE)),
    ("Search, worst case, GraphQL", Read::Query(HARD_SEARCH)),
];

enum Read {
    Page(fn(&Installation) -> String),
    Query(&'static str),
}

pub(crate) async fn measure(binary: &Path, repeats: NonZeroUsize, tasks: usize, table: &Table) {
    let histories = tasks.saturating_sub(CURRENT).div_ceil(HISTORY).max(1);
    let sizes = [Installation::start(binary, 1).await, Installation::start(binary, histories).await];
    let mut heading = vec![String::from("As it grows")];
    let mut counts = Vec::new();
    for Installation { world, .. } in &sizes {
        let [tasks, events] = [copies::count(world, "tasks").await, copies::count(world, "events").await].map(grouped);
        table.value(&format!("Events, with {tasks} tasks"), &events);
        counts.push(tasks);
    }
    for reader in ["Admin", "Member"] {
        heading.extend(counts.iter().map(|tasks| format!("{reader}, {tasks}")).chain(["Ratio".into()]));
    }

    let mut rows = vec![heading];
    for (job, read) in JOBS {
        let mut row = vec![job.to_owned()];
        for reader in 0..2 {
            let [small, large] = read.compare(&sizes, reader, LOADS * repeats.get()).await;
            row.extend([Unit::Seconds.show(small), Unit::Seconds.show(large), format!("{:.2}x", large / small)]);
        }
        rows.push(row);
    }
    table.append(markdown(&rows));
}

impl Read {
    /// The median seconds at each size.
    async fn compare(&self, sizes: &[Installation; 2], reader: usize, loads: usize) -> [f64; 2] {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..WARM_UPS + loads {
            for (installation, samples) in sizes.iter().zip(&mut samples) {
                samples.push(seconds(self.run(installation, &installation.readers[reader])).await);
            }
        }
        samples.map(|samples| median(samples[WARM_UPS..].into()).expect("a sample"))
    }

    /// Each of them shows the current tasks, unless it has failed.
    async fn run(&self, installation: &Installation, cookie: &str) {
        let Installation { world, shop, task, .. } = installation;
        let request = match self {
            Self::Page(path) => world.get(&path(installation)),
            Self::Query(query) => {
                let phrase = format!("after {RARE_WORD}");
                let variables =
                    json!({ "id": shop.id, "task": task.id, "rare": RARE_WORD, "hard": HARD_WORD, "phrase": phrase });
                world.post("/graphql").json(&json!({ "query": query, "variables": variables }))
            }
        };
        let response = request.header(COOKIE, cookie).send().await.expect("an answer");
        let body = response.text().await.expect("its body");
        assert!(
            body.contains(RARE_WORD) && !body.contains(r#""errors":"#) && !body.contains("load-failure"),
            "{body:.2000}"
        );
    }
}
