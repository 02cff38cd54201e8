//! Agents that run as an ACP program: `end2end/counterparts/acp.js`, which also checks every frame that it is sent.

mod faults;
mod limits;
mod rules;
mod settings;
mod work;

use std::path::Path;

use muster_testkit::{Repo, Task, eventually};
use serde_json::{Value, json};

use crate::{CHECK, FILES, Shop, setup};

const SAVE: &str = "mutation($id: ID, $input: ProgramInput!) { saveProgram(id: $id, input: $input) { id } }";
/// In the first prompt of a reviewer, and of every process after a run's first.
const REVIEWING: &str = "# How you review";
const ANEW: &str = "You have been started anew";

fn say(text: &str) -> Value {
    json!({ "say": text })
}

fn run(command: &str) -> Value {
    json!({ "run": command })
}

fn greet() -> Value {
    run("echo Welcome! > greeting.txt")
}

/// Until its turn is cancelled.
fn wait() -> Value {
    json!({ "wait": "cancel" })
}

fn approve() -> Value {
    json!({ "call": "respond_review", "with": { "verdict": "approve", "summary": "Reads well." } })
}

/// A `ProgramInput`. It plays the first scene whose words are in its prompt, and as a reviewer otherwise approves.
fn scripted(scenes: &[(&str, Vec<Value>)]) -> Value {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../end2end").canonicalize().unwrap();
    let mut scenes = scenes.to_vec();
    scenes.insert(usize::from(scenes[0].0 == REVIEWING), (REVIEWING, vec![approve()]));
    let script = Value::from_iter(scenes.into_iter().map(|(when, steps)| json!({ "when": when, "steps": steps })));
    json!({
        "name": "Scripted",
        "command": format!("node '{}/counterparts/acp.js'", folder.display()),
        "folders": [folder, folder.join("node_modules").canonicalize().unwrap()],
        "login": [{ "name": "SCRIPT", "value": script.to_string() }],
    })
}

fn with(mut input: Value, field: &str, value: Value) -> Value {
    input[field] = value;
    input
}

impl Shop {
    /// It has no model, and all its agents run as the program.
    async fn run_by(program: Value) -> Self {
        let shop = Self::with(setup().without_model(), Repo::remote(FILES), Some(CHECK)).await;
        shop.world.graphql(SAVE, json!({ "input": program })).await;
        shop.change("useProgramForAll(id: 1)").await;
        shop
    }

    async fn change_program(&self, program: Value) {
        self.world.graphql(SAVE, json!({ "id": 1, "input": program })).await;
    }

    /// All that a person can read of a task's runs.
    async fn story(&self, task: &Task) -> String {
        let steps = self.fields(task, "transcript(first: 100) { nodes { html tool { label output failed } } }").await;
        let line = |step: &Value| match &step["tool"] {
            Value::Null => step["html"].as_str().unwrap().to_owned(),
            tool => {
                let [label, output] = ["label", "output"].map(|field| tool[field].as_str().unwrap());
                format!("{} {label} => {output}\n", if tool["failed"] == true { "FAILED" } else { "DID" })
            }
        };
        steps["transcript"]["nodes"].as_array().unwrap().iter().map(line).collect()
    }

    async fn await_story(&self, task: &Task, words: &str) -> String {
        eventually(words, || async { Some(self.story(task).await).filter(|story| story.contains(words)) }).await
    }

    async fn dollars(&self, task: &Task) -> f64 {
        self.fields(task, "spend { dollars }").await["spend"]["dollars"].as_f64().unwrap()
    }

    /// Each program that runs has a folder with its socket in it.
    fn running_programs(&self) -> usize {
        let folders = std::fs::read_dir(self.world.data().join("workbench/scratch")).unwrap().flatten();
        folders.filter(|folder| folder.path().join("calls").exists()).count()
    }

    async fn await_no_program(&self) {
        eventually("the program to end", || async { self.running_programs() == 0 }).await;
    }
}

/// The ids of the processes that have said `In $PROCESS.`, in order.
fn processes(story: &str) -> Vec<&str> {
    story.split("In ").filter_map(|rest| rest.split_once('.')).map(|(id, _)| id).filter(|id| id.len() == 8).collect()
}
