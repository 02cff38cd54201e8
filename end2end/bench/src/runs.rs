//! From creating a task to its agent's first request, and from there to the merge.

use std::path::Path;
use std::time::{Duration, Instant};

use muster_testkit::{Reply, Repo, Role, Workspace, World};
use serde_json::json;

use crate::Table;

pub(crate) const FILE_BYTES: usize = 2000;
const TASKS: usize = 20;

pub(crate) async fn measure(binary: &Path, table: &Table) {
    let world = World::setup(binary).without_telegram().start().await;
    world.model.play(Role::Coder, [Reply::text("Nothing to do.")]);
    let bare = world.create_workspace(json!({ "name": "ideas" })).await;
    table.times("Task to first model request, no repository", dispatches(&world, &bare, Role::Other).await);

    let small = repository(100);
    let shop = world.workspace("shop", &small, Some("true")).await;
    table.times("Task to first model request, 100 files", dispatches(&world, &shop, Role::Coder).await);
    let large = repository(10_000);
    let mall = world.workspace("mall", &large, Some("true")).await;
    table.times("Task to first model request, 10,000 files", dispatches(&world, &mall, Role::Coder).await);

    whole_tasks(&world, &shop, table).await;
}

pub(crate) fn repository(files: usize) -> Repo {
    with_files(files, Repo::remote)
}

/// Files of [`FILE_BYTES`] each, a hundred to a folder.
pub(crate) fn with_files(files: usize, create: fn(&[(&str, &str)]) -> Repo) -> Repo {
    let content = |n: usize| {
        let line = format!("line of file {n:>6}\n");
        line.repeat(FILE_BYTES / line.len())
    };
    let files: Vec<_> = (0..files).map(|n| (file_path(n), content(n))).collect();
    create(&files.iter().map(|(path, content)| (path.as_str(), content.as_str())).collect::<Vec<_>>())
}

pub(crate) fn file_path(n: usize) -> String {
    format!("{}/{n}.txt", n / 100)
}

async fn dispatches(world: &World, workspace: &Workspace, role: Role) -> Vec<Duration> {
    let mut samples = Vec::new();
    for _ in 0..TASKS {
        world.model.take_requests();
        let began = Instant::now();
        let task = world.task(workspace, "Look around").await;
        samples.push(world.model.await_request(role, |_| true).await.arrived - began);
        world.await_status(&task, "COMPLETED").await;
    }
    samples
}

async fn whole_tasks(world: &World, workspace: &Workspace, table: &Table) {
    world
        .model
        .script(Role::Coder, |request| request.play([Reply::write("new.txt", request.prompt()), Reply::text("Done.")]));
    let mut events = world.subscribe("subscription { events { kind } }", json!({})).await;
    let (mut to_approval, mut to_merge) = (Vec::new(), Vec::new());
    for _ in 0..TASKS {
        let began = Instant::now();
        let task = world.task(workspace, "Write a file").await;
        events.until("the approval", |event| event["kind"] == "approval.requested").await;
        to_approval.push(began.elapsed());
        let approval = world.await_approval(&task).await;
        let began = Instant::now();
        world.approve(&approval).await;
        events.until("the merge", |event| event["kind"] == "task.merged").await;
        to_merge.push(began.elapsed());
    }
    table.times("Task to approval: edit, commit, check, review", to_approval);
    table.times("Approval to merged", to_merge);
}
