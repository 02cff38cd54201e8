//! From a request to a merged commit, through the built binary, real git and the real sandbox.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod branches;
mod budgets;
mod chatting;
mod checks;
mod concierge;
mod context;
mod crashes;
mod dependencies;
#[cfg(target_os = "linux")]
mod idle;
mod limits;
mod many_at_once;
mod merging;
mod model_faults;
mod odd_repositories;
mod permits;
mod pipeline;
mod plans;
mod programs;
mod pull_requests;
mod random_kills;
mod stages;
mod steering;
mod team;
mod together;
mod tool_servers;
mod tools;

use muster_testkit::world::Setup;
use muster_testkit::{ModelRequest, Reply, Repo, Role, Task, Workspace, World};
use serde_json::{Value, json};

const GREETING: &str = "greeting.txt";
const FILES: &[(&str, &str)] = &[(GREETING, "Hello.\n"), ("notes.txt", "None.\n")];
/// The output is computed, so that finding it proves that the command ran.
const CHECK: &str = "grep -qE 'Hello|Welcome' greeting.txt || { echo wanted-$((6 * 7))-welcomes; exit 1; }";

/// A server with one workspace, whose coder writes a welcome unless it is given another script.
struct Shop {
    world: World,
    repo: Repo,
    workspace: Workspace,
}

fn setup() -> Setup {
    World::setup(env!("CARGO_BIN_EXE_muster"))
}

fn welcome() -> [Reply; 2] {
    [Reply::write(GREETING, "Welcome!\n"), Reply::text("Made it warmer.")]
}

fn read_greeting() -> Reply {
    Reply::call("read_file", json!({ "path": GREETING }))
}

/// The title of the task that a run is about.
fn title(request: &ModelRequest) -> &str {
    let heading = request.prompts()[0].lines().find_map(|line| line.strip_prefix("## Task #")).unwrap();
    heading.split_once(' ').unwrap().1
}

/// A coder that runs its task's title as a command.
fn run_title(request: &ModelRequest) -> Reply {
    request.play([Reply::shell(title(request)), Reply::text("Ran it.")])
}

fn reason(state: &Value) -> &str {
    state["statusReason"].as_str().unwrap_or_default()
}

impl Shop {
    async fn open() -> Self {
        Self::with(setup(), Repo::remote(FILES), Some(CHECK)).await
    }

    async fn with(setup: Setup, repo: Repo, check: Option<&str>) -> Self {
        let world = setup.start().await;
        let workspace = world.workspace("shop", &repo, check).await;
        world.model.play(Role::Coder, welcome());
        world.model.play(Role::Concierge, [Reply::create_task("shop", "Friendlier greeting"), Reply::text("On it.")]);
        Self { world, repo, workspace }
    }

    async fn task(&self) -> Task {
        self.world.task(&self.workspace, "Friendlier greeting").await
    }

    async fn retry(&self, task: &Task) {
        self.world.graphql("mutation($id: ID!) { retryTask(id: $id) { id } }", json!({ "id": task.id })).await;
    }

    /// A mutation that needs no variables.
    async fn change(&self, mutation: &str) -> Value {
        self.world.graphql(&format!("mutation {{ {mutation} }}"), json!({})).await
    }

    async fn read(&self, query: &str) -> Value {
        self.world.graphql(&format!("{{ {query} }}"), json!({})).await
    }

    /// Takes the stages between the check and the approval, and the other fields of a `PipelineInput`.
    async fn set_stages(&self, between: &str, more: &str) {
        self.set_pipeline(
            &format!("{{ stage: CODE }}, {{ stage: CHECKS }}, {between} {{ stage: APPROVAL }}, {{ stage: MERGE }}"),
            more,
        )
        .await;
    }

    async fn set_pipeline(&self, stages: &str, more: &str) {
        self.change(&format!(
            "setPipeline(workspaceId: {}, pipeline: {{ stages: [{stages}] {more} }}) {{ id }}",
            self.workspace.id
        ))
        .await;
    }

    /// A task for the coder, unless `fields` of a `CreateTaskInput` say otherwise.
    async fn task_with(&self, title: &str, fields: Value) -> Task {
        let mut input = json!({ "workspaceId": self.workspace.id, "title": title, "role": "coder" });
        input.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.world.create_task(input).await
    }

    async fn fields(&self, task: &Task, selection: &str) -> Value {
        self.read(&format!("task(id: {}) {{ {selection} }}", task.id)).await
    }

    async fn titles(&self) -> Vec<String> {
        let tasks = self.world.graphql("{ tasks { nodes { title } } }", json!({})).await;
        tasks["nodes"].as_array().unwrap().iter().map(|task| task["title"].as_str().unwrap().into()).collect()
    }
}
