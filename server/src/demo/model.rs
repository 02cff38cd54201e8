//! A stand-in for a model. It follows a script, and says so whenever it speaks.

use std::time::Duration;

use async_trait::async_trait;
use muster_agents::models::{Model, ModelError, Request};
use muster_domain::models::Endpoint;
use muster_domain::runs::{Prompt, Step, Stop, ToolCall, Turn};
use serde_json::{Value, json};

use super::shop::{self, GREETING, PLAYS};

/// Long enough to watch a card move.
const PACE: Duration = Duration::from_millis(900);
const OFFER: &str = "Write **in shop, make the greeting friendlier** in the chat to see a task through. \
    For anything else, run `muster serve` with a real model.";

pub(super) struct Scripted;

impl Scripted {
    /// Stands in for the environment, so that the demo reads no key and connects to no chat.
    pub(super) fn variable(name: &str) -> Option<String> {
        match name {
            "MUSTER_MODEL" => Some("openai/scripted-demo".into()),
            "OPENAI_BASE_URL" => Some("http://scripted.invalid".into()),
            _ => None,
        }
    }
}

#[async_trait]
impl Model for Scripted {
    async fn answer(&self, endpoint: &Endpoint, request: Request<'_>) -> Result<Turn, ModelError> {
        tokio::time::sleep(PACE).await;
        let offered = |name: &str| request.tools.iter().any(|tool| tool.name == name);
        let scene = Scene::of(request.steps);
        let line = if offered("respond_review") {
            reviewer(&scene)
        } else if offered("write_file") {
            coder(&scene)
        } else if offered("read_file") {
            off_script()
        } else {
            concierge(&scene)
        };
        let (text, calls, stop) = match line {
            Line::Say(text) => (text, Vec::new(), Stop::Finished),
            Line::Call(name, arguments) => {
                let id = format!("call_{}", request.steps.len());
                let call = ToolCall { id, name: name.into(), arguments: arguments.to_string() };
                (String::new(), vec![call], Stop::ToolUse)
            }
        };
        Ok(Turn { text, calls, stop, usage: None, provider: endpoint.provider, raw: Value::Null })
    }
}

enum Line {
    Say(String),
    Call(&'static str, Value),
}

/// Where a transcript stands.
#[derive(Default)]
struct Scene<'a> {
    prompts: Vec<&'a str>,
    /// Turns since the last prompt.
    turns: usize,
    /// The output of the last call, if that failed.
    failure: Option<&'a str>,
}

impl<'a> Scene<'a> {
    fn of(steps: &'a [Step]) -> Self {
        let mut scene = Self::default();
        for step in steps {
            match step {
                Step::Prompt(Prompt { text, .. }) => {
                    scene.prompts.push(text);
                    (scene.turns, scene.failure) = (0, None);
                }
                Step::Turn(_) => scene.turns += 1,
                Step::Result(result) => scene.failure = result.failed.then_some(&result.output),
                Step::Intent { .. } | Step::Compaction(_) => {}
            }
        }
        scene
    }
}

fn concierge(scene: &Scene<'_>) -> Line {
    let asked = scene.prompts.last().copied().unwrap_or_default().to_lowercase();
    if !(asked.contains("greeting") && asked.contains("friendl")) {
        return Line::Say(format!("I am a script, not a model, and I know one request. {OFFER}"));
    }
    match (scene.turns, scene.failure) {
        (0, _) => Line::Call(
            "task_create",
            json!({ "workspace": shop::NAME, "title": GREETING.title, "description": GREETING.description, "role": "coder" }),
        ),
        (_, Some(failure)) => scripted(&format!("The task could not be created. {failure}")),
        (_, None) => scripted("The coder is on it. I will ask you here before anything is merged."),
    }
}

fn coder(scene: &Scene<'_>) -> Line {
    let Some((task, feedback)) = scene.prompts.split_first() else { return off_script() };
    let Some(play) = PLAYS.iter().find(|play| task.contains(play.title)) else { return off_script() };
    let draft = match (feedback.last(), &play.mend) {
        (None, _) => &play.first,
        (Some(feedback), Some((complaint, mended))) if feedback.contains(complaint) => mended,
        (Some(_), _) => return scripted("A script cannot act on feedback, so this is the same change again."),
    };
    match scene.turns {
        0 => match play.question.filter(|_| feedback.is_empty()) {
            Some(question) => Line::Call("ask_human", json!({ "question": question })),
            None => Line::Call("read_file", json!({ "path": play.path })),
        },
        1 => Line::Call("write_file", json!({ "path": play.path, "content": draft.content })),
        2 if !feedback.is_empty() => Line::Call("execute_command", json!({ "command": shop::CHECK })),
        _ => scripted(draft.summary),
    }
}

fn reviewer(scene: &Scene<'_>) -> Line {
    let summary = "A scripted review: it passes every change without reading it. The check was real.";
    match scene.turns {
        0 => Line::Call("respond_review", json!({ "verdict": "approve", "summary": summary })),
        _ => Line::Say(summary.into()),
    }
}

fn off_script() -> Line {
    Line::Say(format!("I am a script, not a model, and this task is not in it, so I changed nothing. {OFFER}"))
}

fn scripted(text: &str) -> Line {
    Line::Say(format!("{text} *(Scripted.)*"))
}
