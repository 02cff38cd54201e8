//! Outside agents at `/mcp`: many at once, and one with a very full inbox.

use std::path::Path;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::future::join_all;
use muster_testkit::{Mcp, Role, World};
use serde_json::{Value, json};

use crate::Table;
use crate::figure::{Unit, grouped, median, seconds};
use crate::table::markdown;

const AGENTS: usize = 200;
const CALLS_EACH: usize = 25;
const SMALL_INBOX: usize = 100;
const READS: usize = 100;
/// For each agent's call to have reached the server and begun its wait.
const SETTLING: Duration = Duration::from_millis(500);
const BETWEEN_WAKES: Duration = Duration::from_millis(10);

/// The last leaves the small inbox read.
const READINGS: [(&str, Reading); 8] = [
    ("get_messages", Reading::Tool("get_messages", "{}")),
    ("get_messages, all", Reading::Tool("get_messages", r#"{ "box": "all" }"#)),
    ("get_messages, a thread", Reading::Tool("get_messages", r#"{ "thread": 1 }"#)),
    ("get_unread_count", Reading::Tool("get_unread_count", "{}")),
    ("Messages, GraphQL", Reading::GraphQl("{ messages { nodes { sender to content deliveries { unread } } } }")),
    (
        "Unanswered threads, GraphQL",
        Reading::GraphQl("{ threads(onlyUnanswered: true, first: 10) { nodes { subject } } }"),
    ),
    ("Messages, page", Reading::Page),
    ("mark_read of one", Reading::MarkOne),
];

#[derive(Clone, Copy)]
enum Reading {
    Tool(&'static str, &'static str),
    MarkOne,
    GraphQl(&'static str),
    Page,
}

pub(crate) async fn measure(binary: &Path, large_inbox: usize, table: &Table) {
    let (world, token) = installation(binary).await;
    let agents = join_all((0..AGENTS).map(async |number| token.register(&name(number), "coder").await)).await;
    let sender = token.register("sender", "lead").await;
    table.times("MCP: message to wake, 200 agents waiting", wakes(&sender, &agents).await);
    table.times("MCP: message to a built-in agent's model request", model_requests(&world, &sender).await);

    let rate = async |job, tool, arguments: Value| {
        let each = agents.iter().map(async |agent| {
            for _ in 0..CALLS_EACH {
                agent.call(tool, arguments.clone()).await;
            }
        });
        table.value(job, &Unit::Rate.show((AGENTS * CALLS_EACH) as f64 / seconds(join_all(each)).await));
    };
    rate("MCP: get_messages a second, 200 agents", "get_messages", json!({})).await;
    rate("MCP: send_message a second, 200 agents", "send_message", json!({ "to": "sender", "content": "Done." })).await;
    rate("MCP: task_create a second, 200 agents", "task_create", json!({ "title": "Tidy up" })).await;
    rate("MCP: task_claim a second, 200 agents", "task_claim", json!({})).await;
    table.value("MCP: resident memory after those", &Unit::Megabytes.show(world.resident_bytes() as f64));
    drop(world);
    table.append(inboxes(binary, large_inbox).await);
}

async fn installation(binary: &Path) -> (World, Mcp) {
    let world = World::setup(binary).without_telegram().start().await;
    let token = world.agent_token(&world.create_workspace(json!({ "name": "shop" })).await, "").await;
    (world, token)
}

fn name(number: usize) -> String {
    format!("agent-{number}")
}

/// From before a message is sent until its reader has it. Each reader then waits again, so that 200 always do.
async fn wakes(sender: &Mcp, agents: &[Mcp]) -> Vec<Duration> {
    let wait = json!({ "wait": 25 });
    let readers = agents.iter().map(async |agent| {
        let (told, woken) = (agent.call("get_messages", wait.clone()).await, Instant::now());
        assert!(told.contains("Wake up"), "{told}");
        agent.call("mark_read", json!({ "ids": [told.split(' ').nth(1)] })).await;
        agent.call("get_messages", wait.clone()).await;
        woken
    });
    let send = async {
        tokio::time::sleep(SETTLING).await;
        let mut sent = Vec::new();
        for number in 0..agents.len() {
            sent.push(Instant::now());
            sender.call("send_message", json!({ "to": name(number), "content": "Wake up" })).await;
            tokio::time::sleep(BETWEEN_WAKES).await;
        }
        tokio::time::sleep(SETTLING).await;
        sender.call("broadcast_message", json!({ "content": "That is all" })).await;
        sent
    };
    let (woken, sent) = tokio::join!(join_all(readers), send);
    woken.into_iter().zip(sent).map(|(woken, sent)| woken - sent).collect()
}

async fn model_requests(world: &World, sender: &Mcp) -> Vec<Duration> {
    let mut samples = Vec::new();
    for _ in 0..CALLS_EACH {
        world.model.take_requests();
        let began = Instant::now();
        sender.call("send_message", json!({ "to": "architect", "content": "Any news?" })).await;
        samples.push(world.model.await_request(Role::Correspondent, |_| true).await.arrived - began);
        tokio::time::sleep(BETWEEN_WAKES).await;
    }
    samples
}

/// Two installations, read in turn.
async fn inboxes(binary: &Path, large: usize) -> String {
    let both = [filled(binary, SMALL_INBOX).await, filled(binary, large).await];
    let mut rows = vec![vec!["As an inbox grows".into(), grouped(SMALL_INBOX), grouped(large), "Ratio".into()]];
    for (job, read) in READINGS {
        let mut samples = [Vec::new(), Vec::new()];
        for round in 0..READS {
            for ((world, reader), samples) in both.iter().zip(&mut samples) {
                samples.push(seconds(read.once(world, reader, round)).await);
            }
        }
        let [small, large] = samples.map(|samples| median(samples).expect("a sample"));
        rows.push(vec![
            job.into(),
            Unit::Seconds.show(small),
            Unit::Seconds.show(large),
            format!("{:.2}x", large / small),
        ]);
    }
    markdown(&rows)
}

/// All are sent through `/mcp` and left unread. One in ten is an urgent request.
async fn filled(binary: &Path, messages: usize) -> (World, Mcp) {
    let (world, token) = installation(binary).await;
    let (sender, reader) = (token.register("sender", "lead").await, token.register("reader", "coder").await);
    let send = async |number| {
        let (priority, kind) = if number % 10 == 0 { ("urgent", "request") } else { ("medium", "direct") };
        let (subject, content) = (format!("Step {number}"), "The build is green again, and the next step can begin.");
        let message =
            json!({ "to": "reader", "subject": subject, "content": content, "priority": priority, "type": kind });
        sender.call("send_message", message).await;
    };
    futures::stream::iter(0..messages).for_each_concurrent(AGENTS, send).await;
    (world, reader)
}

impl Reading {
    async fn once(self, world: &World, reader: &Mcp, round: usize) {
        match self {
            Self::Tool(tool, arguments) => {
                drop(reader.call(tool, serde_json::from_str(arguments).expect("JSON")).await)
            }
            Self::MarkOne => drop(reader.call("mark_read", json!({ "ids": [round + 1] })).await),
            Self::GraphQl(query) => drop(world.graphql(query, json!({})).await),
            Self::Page => {
                let page = world.owner().http(reqwest::Method::GET, "/messages").send().await;
                drop(page.and_then(reqwest::Response::error_for_status).expect("the page").bytes().await);
            }
        }
    }
}
