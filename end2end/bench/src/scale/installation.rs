//! A team's installation, filled through the API: a history, and then this week's work.

use std::path::Path;

use muster_testkit::{Hold, Reply, Repo, Role, ScriptedModel, Task, Workspace, World};
use serde_json::json;

use super::{copies, words};

/// The tasks that are past, which a large installation has many times over.
pub(super) const HISTORY: usize = 90;
/// The newest tasks, which are the same at any size.
pub(super) const CURRENT: usize = 10;
/// In the current tasks' titles and nowhere else.
pub(super) const RARE_WORD: &str = "Kubernetes";
/// Likewise, but each run of three of its letters is common, which is the worst case for the index.
pub(super) const HARD_WORD: &str = "reconfiguration";
/// In the title of a task that the model never answers, so that it can be paused.
const SLOW: &str = "Spike: ";
const EVENTS_A_TASK: usize = 10;
/// The first is the one whose board is loaded. The member belongs to the first two.
const WORKSPACES: [&str; 4] = ["shop", "warehouse", "billing", "site"];

pub(super) struct Installation {
    pub(super) world: World,
    pub(super) shop: Workspace,
    /// It waits for approval.
    pub(super) task: Task,
    /// The cookies of an admin and of a member.
    pub(super) readers: [String; 2],
    _repos: Vec<Repo>,
}

impl Installation {
    /// With its history this many times in all.
    pub(super) async fn start(binary: &Path, histories: usize) -> Self {
        let mut world = World::setup(binary).without_telegram().start().await;
        let forever = Hold::new();
        world.model.script(Role::Coder, move |request| match request.mentions(SLOW) {
            true => Reply::text("Done.").held(&forever),
            false => request.play([Reply::write("notes.txt", request.prompt()), Reply::text("Done.")]),
        });
        // All of the history falls on today, and must not use up today's cap.
        let price =
            "mutation($model: String!) { setPrice(input: { model: $model, input: 0.001, output: 0.001 }) { model } }";
        world.graphql(price, json!({ "model": ScriptedModel::NAME })).await;
        let (mut workspaces, mut repos) = (Vec::new(), Vec::new());
        for name in WORKSPACES {
            let repo = Repo::remote(&[("README.md", name)]);
            workspaces.push(world.workspace(name, &repo, Some("true")).await);
            repos.push(repo);
        }

        live_through_history(&world, &workspaces).await;
        world.stop().await;
        copies::multiply(&world, histories).await;
        world.serve().await;

        let shop = workspaces[0].clone();
        let task = begin_current_work(&world, &shop).await;
        let member = world.teammate("member", "MEMBER", &[&shop, &workspaces[1]]).await;
        let readers = [world.login().await, member.cookie];
        Self { world, shop, task, readers, _repos: repos }
    }
}

/// Half are merged, and the rest are pending, cancelled or paused. Seven in ten are the shop's.
async fn live_through_history(world: &World, workspaces: &[Workspace]) {
    let mut tasks = Vec::new();
    for n in 0..HISTORY {
        let (workspace, fate) = (&workspaces[(n % 10).saturating_sub(6)], n * 7 % 18);
        let title = format!("{}{}", if fate == 9 { SLOW } else { "" }, words::title(n));
        let task = create(world, workspace, n, title, (fate < 10).then_some("coder")).await;
        match fate {
            0..9 => drop(world.finish(&task).await),
            9 => {
                world.await_status(&task, "IN_PROGRESS").await;
                change(world, "pauseTask", &task).await;
            }
            10..14 => change(world, "cancelTask", &task).await,
            _ => {}
        }
        tasks.push(task);
    }
    let missing =
        (HISTORY * EVENTS_A_TASK).saturating_sub(copies::count(world, "events WHERE task_id IS NOT NULL").await);
    for (n, task) in tasks.iter().cycle().take(missing).enumerate() {
        comment(world, task, n).await;
    }
}

/// Returns the last task.
async fn begin_current_work(world: &World, shop: &Workspace) -> Task {
    let mut last = None;
    for n in HISTORY..HISTORY + CURRENT {
        let task =
            create(world, shop, n, format!("{}, after the {RARE_WORD} {HARD_WORD}", words::title(n)), Some("coder"))
                .await;
        world.await_approval(&task).await;
        for remark in 0..3 {
            comment(world, &task, n + remark).await;
        }
        last = Some(task);
    }
    last.expect("a current task")
}

async fn create(world: &World, workspace: &Workspace, n: usize, title: String, role: Option<&str>) -> Task {
    let (description, labels) = (words::description(n), [words::label(n)]);
    let input = json!({ "workspaceId": workspace.id, "title": title, "description": description, "labels": labels, "role": role });
    world.create_task(input).await
}

async fn change(world: &World, mutation: &str, task: &Task) {
    world.graphql(&format!("mutation($id: ID!) {{ {mutation}(id: $id) {{ id }} }}"), json!({ "id": task.id })).await;
}

async fn comment(world: &World, task: &Task, n: usize) {
    let mutation = "mutation($id: ID!, $text: String!) { commentOnTask(id: $id, text: $text) { id } }";
    world.graphql(mutation, json!({ "id": task.id, "text": words::remark(n) })).await;
}
