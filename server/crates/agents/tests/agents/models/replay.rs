//! Whatever a model answered, the next request is one that a strict server accepts.

use muster_agents::models::{ErrorKind, HttpModel, Model, ModelError, Request};
use muster_domain::models::{Endpoint, Provider};
use muster_domain::runs::{Step, Stop, ToolResult, ToolSpec, Turn};
use muster_testkit::{Api, Reply, Role, ScriptedModel};
use serde_json::{Value, json};

use super::{PROVIDERS, call, endpoint, hello, prompt};

struct Run {
    server: ScriptedModel,
    client: HttpModel,
    system: &'static str,
    steps: Vec<Step>,
}

impl Run {
    async fn start() -> Self {
        Self {
            server: ScriptedModel::start().await,
            client: HttpModel::new(),
            system: "Code.",
            steps: vec![prompt("Go")],
        }
    }

    async fn ask(&self, provider: Provider) -> Result<Turn, ModelError> {
        let url = self.server.url(if provider == Provider::Anthropic { Api::Anthropic } else { Api::OpenAi });
        let (name, description) = ("write_file".into(), "Writes a file.".into());
        let tools = [ToolSpec { name, description, parameters: json!({ "type": "object" }) }];
        let request = Request {
            system: self.system,
            tools: &tools,
            steps: &self.steps,
            pictures: &[],
            max_tokens: 100,
            writing: None,
        };
        self.client.answer(&endpoint(provider, &url), request).await
    }

    /// Gets this reply, and answers it as the run loop would.
    async fn round(&mut self, provider: Provider, reply: Reply) -> Turn {
        self.server.play(Role::Coder, [reply]);
        let turn = self.ask(provider).await.unwrap_or_else(|error| panic!("{provider}: {error}"));
        self.steps.push(Step::Turn(turn.clone()));
        for call in &turn.calls {
            self.steps.extend([Step::Intent { call_id: call.id.clone() }, result(&call.id, "")]);
        }
        if turn.calls.is_empty() {
            self.steps.push(prompt("Go on"));
        }
        turn
    }
}

fn result(call_id: &str, output: &str) -> Step {
    Step::Result(ToolResult {
        call_id: call_id.into(),
        position: 0,
        label: String::new(),
        output: output.into(),
        failed: true,
    })
}

fn awkward_replies() -> [(Reply, Stop); 9] {
    [
        (Reply::text("Two at once").and(Reply::write("a", "é")).and(Reply::shell("ls")), Stop::ToolUse),
        (Reply::call_verbatim("write_file", r#"{"path": "#), Stop::ToolUse),
        (Reply::call_verbatim("write_file", "[1]"), Stop::ToolUse),
        (Reply::text(""), Stop::Finished),
        (Reply::text(" \n"), Stop::Finished),
        (Reply::text("Half").and(Reply::write("a", "b")).cut_off(), Stop::CutOff),
        (Reply::write("a", "b").cut_off(), Stop::CutOff),
        (Reply::refusal("No."), Stop::Refused),
        (Reply::text("Done."), Stop::Finished),
    ]
}

#[tokio::test]
async fn any_turn_replays_validly_to_its_own_provider_and_to_the_other() {
    for (first, second) in [PROVIDERS.into(), (Provider::OpenAi, Provider::Anthropic)] {
        let mut run = Run::start().await;
        for provider in [first, second, first] {
            for (reply, stop) in awkward_replies() {
                assert_eq!(run.round(provider, reply).await.stop, stop, "{provider}");
            }
        }
        assert_eq!(run.server.refusals(), [""; 0]);
    }
}

#[tokio::test]
async fn each_request_extends_the_last_and_holds_turns_unchanged() {
    for provider in PROVIDERS {
        let mut run = Run::start().await;
        let first = run.round(provider, Reply::write("a", "b")).await;
        for (reply, _) in awkward_replies() {
            run.round(provider, reply).await;
        }

        let messages = |body: Value| body["messages"].as_array().cloned().unwrap();
        let sent: Vec<_> = run.server.all_requests().iter().map(|request| messages(request.json())).collect();
        assert!(sent.windows(2).all(|pair| pair[1].starts_with(&pair[0])), "{provider}");
        assert!(sent[1].iter().any(|message| *message == first.raw || message["content"] == first.raw), "{provider}");
    }
}

#[tokio::test]
async fn invalid_arguments_reach_the_tool_as_written() {
    for provider in PROVIDERS {
        let turn = Run::start().await.round(provider, Reply::call_verbatim("write_file", "{'path': 1")).await;
        assert_eq!(turn.calls[0].arguments, "{'path': 1");
    }
}

#[tokio::test]
async fn results_follow_their_calls_whatever_the_transcript_holds() {
    let calls = vec![call("functions.write:0", "write_file", "{}"), call("b", "write_file", "{}")];
    let (text, stop, provider) = (String::new(), Stop::ToolUse, Provider::OpenAi);
    let turn = Step::Turn(Turn { text, calls, stop, usage: None, provider, raw: Value::Null });
    for provider in PROVIDERS {
        let mut run = Run::start().await;
        run.steps.extend([turn.clone(), prompt("News"), result("b", "Second"), result("functions.write:0", "First")]);
        run.steps.extend([turn.clone(), result("b", "Fourth"), result("stray", "Lost"), prompt("")]);

        run.round(provider, Reply::text("Done.")).await;

        let request = &run.server.all_requests()[0];
        assert_eq!(request.results(), ["First", "Second", "This call has no recorded result.", "Fourth"]);
        assert_eq!(request.prompts(), ["Go", "News", "(empty message)"]);
    }
}

#[tokio::test]
async fn a_changed_system_prompt_is_refused_until_the_thinking_is_dropped() {
    let mut run = Run::start().await;
    run.round(Provider::Anthropic, Reply::write("a", "b")).await;
    run.system = "Code, differently.";

    let error = run.ask(Provider::Anthropic).await.unwrap_err();
    assert!(error.kind == ErrorKind::Rejected && error.message.contains("Invalid `signature`"), "{error}");

    let Step::Turn(turn) = &mut run.steps[1] else { panic!("no turn") };
    turn.raw = Value::Null;
    assert_eq!(run.round(Provider::Anthropic, Reply::text("Done.")).await.text, "Done.");
}

#[tokio::test]
async fn an_answer_that_breaks_off_is_no_turn() {
    for provider in PROVIDERS {
        let run = Run::start().await;
        run.server.play(Role::Coder, [Reply::write("a", "b").broken()]);
        assert_eq!(run.ask(provider).await.unwrap_err().kind, ErrorKind::Transient { retry_after: None });
    }
}

fn prepared(endpoint: &Endpoint) -> (reqwest::Request, Value) {
    let request = HttpModel::prepare(endpoint, hello()).expect("valid settings");
    let body = request.body().and_then(reqwest::Body::as_bytes).expect("a body");
    let body = serde_json::from_slice(body).expect("JSON");
    (request, body)
}

#[test]
fn only_openai_itself_gets_max_completion_tokens() {
    let (own, hosted) = prepared(&endpoint(Provider::OpenAi, Provider::OpenAi.default_url()));
    let (other, local) = prepared(&Endpoint { key: None, ..endpoint(Provider::OpenAi, "http://localhost:11434/v1") });

    assert_eq!(own.url().as_str(), "https://api.openai.com/v1/chat/completions");
    assert_eq!((&hosted["max_completion_tokens"], hosted.get("max_tokens")), (&json!(100), None));
    assert_eq!((&local["max_tokens"], local.get("max_completion_tokens")), (&json!(100), None));
    assert_eq!(other.headers().get("authorization"), None);
}

#[test]
fn anthropic_is_asked_to_cache_the_system_prompt_and_the_transcript() {
    let (request, body) = prepared(&endpoint(Provider::Anthropic, Provider::Anthropic.default_url()));

    assert_eq!(request.url().as_str(), "https://api.anthropic.com/v1/messages");
    assert_eq!(request.headers()["anthropic-version"], "2026-10-21");
    assert_eq!([&body["cache_control"], &body["system"][0]["cache_control"]], [&json!({ "type": "ephemeral" }); 2]);
    assert!(!format!("{request:?}").contains(ScriptedModel::KEY));
}
