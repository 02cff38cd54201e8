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
    Step::Result(ToolResult {
        call_id: id.into(),
        position: 0,
        label: "Ran it".into(),
        output: "ok".into(),
        failed: false,
    })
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
        (Step::prompt("Again."), Next::AskModel),
    ];
    for (step, next) in story {
        transcript.note(step);
        transcript.save(&started.lease).await.unwrap();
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
    transcript.note(Step::Turn(turn("", &["a"], None)));
    transcript.save(&started.lease).await.unwrap();
    let mut late = runs::resume(fixture.db(), subject).await.unwrap().unwrap();
    transcript.note(result("a"));
    transcript.save(&started.lease).await.unwrap();

    let (owner, shop) = (fixture.owner.clone(), fixture.shop.id);
    let second = late.append_with(&started.lease, async move |tx| {
        tasks::create(&tx, &owner, shop, titled("Twice")).await.map(|_| result("a"))
    });
    assert!(matches!(second.await, Err(Error::Internal(_))));
    assert_eq!(fixture.texts("SELECT title FROM tasks").await, ["Work"]);
}

#[tokio::test]
async fn a_long_output_is_shown_in_part_and_kept_whole() {
    let fixture = Fixture::new().await;
    let id = fixture.create(for_coder("Work")).await;
    let mut worker = watch::<AdvanceTask>(&fixture.store, 1);
    let started = worker.next().await;
    let mut transcript = fixture.start_run(Role::Coder, Subject::Work(id)).await;
    let output = format!("start{}end", "x".repeat(5000));
    transcript.note(Step::Turn(turn("", &["a"], None)));
    transcript.note_result(
        ToolResult { call_id: "a".into(), position: 0, label: "Ran it".into(), output: output.clone(), failed: false },
        200,
    );
    transcript.save(&started.lease).await.unwrap();

    let Step::Result(shown) = &transcript.steps()[2] else { panic!() };
    assert!(shown.output.len() <= 200 && shown.output.contains("id 2 and offset 40") && shown.output.ends_with("end"));
    assert_eq!(runs::output(fixture.db(), transcript.run().id, 2).await.unwrap().unwrap(), output);
    let steps = runs::steps_of_task(fixture.db(), id, &PageRequest::default()).await.unwrap().items;
    assert_eq!(steps.iter().map(|step| step.position).collect::<Vec<_>>(), [0, 2], "a turn without words is not shown");
}

#[tokio::test]
async fn a_compacted_run_is_loaded_from_its_compaction_and_keeps_its_count_of_turns() {
    let fixture = Fixture::new().await;
    let subject = Subject::Work(fixture.create(for_coder("Work")).await);
    let mut worker = watch::<AdvanceTask>(&fixture.store, 1);
    let started = worker.next().await;
    let mut transcript = fixture.start_run(Role::Coder, subject).await;
    for round in 0..40 {
        transcript.note(Step::Turn(turn(&"word ".repeat(100), &["a"], None)));
        transcript.note(result("a"));
        if round % 15 == 14 {
            transcript.compact(1000, None);
        }
    }
    transcript.save(&started.lease).await.unwrap();

    let reloaded = runs::resume(fixture.db(), subject).await.unwrap().unwrap();
    assert_eq!((reloaded.steps(), reloaded.estimated_tokens()), (transcript.steps(), transcript.estimated_tokens()));
    assert!(reloaded.steps().len() < 30);
    assert_eq!((reloaded.streak().turns, reloaded.next_position()), (40, 83));
}
