use muster_domain::agents::Role;
use muster_domain::models::Provider;
use muster_domain::pipeline::AdvanceTask;
use muster_domain::runs::{self, Next, Step, Stop, Subject, ToolCall, ToolResult, Turn, Usage};
use muster_domain::{Error, PageRequest, tasks};

use crate::fixture::{Fixture, for_coder, titled};
use crate::jobs::watch;

fn call(id: &str) -> ToolCall {
    ToolCall { id: id.into(), name: "execute_command".into(), arguments: "{}".into() }
}

fn turn(text: &str, calls: &[&str], usage: Option<Usage>) -> Turn {
    let stop = if calls.is_empty() { Stop::Finished } else { Stop::ToolUse };
    let raw = serde_json::json!({ "z": "kept in order", "a": "\u{0}" });
    Turn {
        text: text.into(),
        calls: calls.iter().copied().map(call).collect(),
        stop,
        usage,
        provider: Provider::OpenAi,
        raw,
    }
}

fn result(id: &str) -> Step {
    Step::Result(ToolResult { call_id: id.into(), label: "Ran it".into(), output: "ok".into(), failed: false })
}

#[tokio::test]
async fn a_run_goes_on_from_its_stored_steps_alone() {
    let fixture = Fixture::new().await;
    let subject = Subject::Work(fixture.create(for_coder("Work")).await);
    let mut worker = watch::<AdvanceTask>(&fixture.store, 1);
    let started = worker.next().await;
    let mut transcript = fixture.start_run(Role::Coder, subject).await;
    let (a, b, last) = (call("a"), call("b"), turn("Done.", &[], None));
    let story = [
        (Step::Turn(turn("", &["a", "b"], None)), Next::Call(&a)),
        (Step::Intent { call_id: "a".into() }, Next::ReportInterrupted(&a)),
        (result("a"), Next::Call(&b)),
        (result("b"), Next::AskModel),
        // Some servers use the same ids in every turn.
        (Step::Turn(turn("", &["a"], None)), Next::Call(&a)),
        (result("a"), Next::AskModel),
        (Step::Turn(Turn { stop: Stop::Paused, ..last.clone() }), Next::AskModel),
        (Step::Turn(last.clone()), Next::Rest(&last)),
        (Step::Prompt { text: "Again.".into() }, Next::AskModel),
    ];
    for (step, next) in story {
        transcript.append(&started.lease, step).await.unwrap();
        let reloaded = runs::resume(fixture.db(), subject).await.unwrap().unwrap();
        assert_eq!(reloaded.next(), next);
        assert_eq!(
            serde_json::to_string(reloaded.steps()).unwrap(),
            serde_json::to_string(transcript.steps()).unwrap()
        );
    }
}

#[tokio::test]
async fn a_call_gets_one_result_and_its_operation_goes_with_it() {
    let fixture = Fixture::new().await;
    let subject = Subject::Work(fixture.create(for_coder("Work")).await);
    let mut worker = watch::<AdvanceTask>(&fixture.store, 1);
    let started = worker.next().await;
    let mut transcript = fixture.start_run(Role::Coder, subject).await;
    transcript.append(&started.lease, Step::Turn(turn("", &["a"], None))).await.unwrap();
    let mut late = runs::resume(fixture.db(), subject).await.unwrap().unwrap();
    transcript.append(&started.lease, result("a")).await.unwrap();

    let (owner, shop) = (fixture.owner.clone(), fixture.shop.id);
    let second = late.append_with(&started.lease, async move |tx| {
        tasks::create(&tx, &owner, shop, titled("Twice")).await.map(|_| result("a"))
    });
    assert!(matches!(second.await, Err(Error::Internal(_))));
    assert_eq!(fixture.texts("SELECT title FROM tasks").await, ["Work"]);
}

#[tokio::test]
async fn a_task_is_charged_for_each_turn_also_when_the_server_reports_nothing() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    let mut worker = watch::<AdvanceTask>(&fixture.store, 1);
    let started = worker.next().await;
    let mut transcript = fixture.start_run(Role::Coder, Subject::Work(id)).await;
    let usage = Usage { input: 1, cache_read: 20, cache_write: 300, output: 4000 };
    transcript.append(&started.lease, Step::Turn(turn("", &[], Some(usage)))).await.unwrap();
    assert_eq!(fixture.task(id).await.tokens, 4321);

    transcript.append(&started.lease, Step::Turn(turn(&"word ".repeat(1000), &[], None))).await.unwrap();
    assert!(fixture.task(id).await.tokens > 4321 + 1000);
    let shown = runs::steps_of_task(fixture.db(), id, &PageRequest::default()).await.unwrap().items;
    assert_eq!(shown.iter().map(|step| step.position).collect::<Vec<_>>(), [0, 2], "a turn without words is not shown");
}
