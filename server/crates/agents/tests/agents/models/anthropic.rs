use muster_agents::models::ErrorKind;
use muster_domain::models::Provider::Anthropic;
use muster_domain::runs::{Stop, Usage};
use serde_json::{Value, json};

use super::{call, frames, read};

pub(super) const FULL: &str = include_str!("streams/anthropic.sse");

/// A stream of whole blocks.
fn stream(blocks: &[Value], ending: Value) -> String {
    let start = |(index, block)| json!({ "type": "content_block_start", "index": index, "content_block": block });
    let end = [json!({ "type": "message_delta", "delta": ending }), json!({ "type": "message_stop" })];
    frames(blocks.iter().enumerate().map(start).chain(end))
}

fn because(reason: &str) -> Value {
    json!({ "stop_reason": reason })
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn thought() -> Value {
    json!({ "type": "thinking", "thinking": "", "signature": "c2ln" })
}

fn tool_use(id: &str) -> Value {
    json!({ "type": "tool_use", "id": id, "name": "git_diff", "input": {} })
}

#[tokio::test]
async fn every_block_and_field_is_kept_for_replay() {
    let turn = read(Anthropic, FULL.into()).await.unwrap();

    assert_eq!((turn.text.as_str(), turn.stop), ("Grüße 🦀", Stop::ToolUse));
    assert_eq!(turn.calls, [call("toolu_1", "read_file", r#"{"path": "é.rs"}"#), call("toolu_2", "git_diff", "{}")]);
    assert_eq!(
        turn.raw,
        json!([
            { "type": "thinking", "thinking": "Let me look.", "signature": "c2ln" },
            { "type": "redacted_thinking", "data": "b3BhcXVl" },
            { "type": "newer_block", "payload": [1, 2] },
            { "type": "text", "text": "Grüße 🦀", "citations": [{ "cited_text": "a" }] },
            { "type": "tool_use", "id": "toolu_1", "name": "read_file", "input": { "path": "é.rs" }, "caller": "direct" },
            { "type": "tool_use", "id": "toolu_2", "name": "git_diff", "input": {} },
        ])
    );
}

#[tokio::test]
async fn later_counts_replace_earlier_ones_and_missing_ones_are_unknown() {
    let counted = read(Anthropic, FULL.into()).await.unwrap();
    let uncounted = read(Anthropic, stream(&[text("Hi")], because("end_turn"))).await.unwrap();

    assert_eq!(counted.usage, Some(Usage { input: 12, cache_read: 3000, cache_write: 400, output: 57 }));
    assert_eq!(uncounted.usage, None);
}

#[tokio::test]
async fn each_stop_reason_has_its_meaning() {
    let transient = ErrorKind::Transient { retry_after: None };
    for (reason, expected) in [
        ("end_turn", Ok(Stop::Finished)),
        ("stop_sequence", Ok(Stop::Finished)),
        ("tool_use", Ok(Stop::Finished)),
        ("max_tokens", Ok(Stop::CutOff)),
        ("pause_turn", Ok(Stop::Paused)),
        ("refusal", Ok(Stop::Refused)),
        ("model_context_window_exceeded", Err(ErrorKind::ContextFull)),
        ("schema_enforcement_failed", Err(transient)),
        ("some_newer_reason", Ok(Stop::CutOff)),
    ] {
        let answer = read(Anthropic, stream(&[text("Hi")], because(reason))).await;
        assert_eq!(answer.map(|turn| turn.stop).map_err(|error| error.kind), expected, "{reason}");
    }
}

#[tokio::test]
async fn a_turn_that_was_cut_off_keeps_only_what_came_before_its_calls() {
    let blocks = [thought(), text("First"), thought(), tool_use("a"), text("Second"), tool_use("b")];

    let turn = read(Anthropic, stream(&blocks, because("max_tokens"))).await.unwrap();

    assert_eq!((turn.text.as_str(), turn.calls), ("First", vec![]));
    assert_eq!(turn.raw, json!([thought(), text("First")]));
}

#[tokio::test]
async fn a_refusal_keeps_only_its_explanation() {
    let ending = json!({ "stop_reason": "refusal", "stop_details": { "category": null, "explanation": "Not this." } });

    let turn = read(Anthropic, stream(&[text("Sure, here"), tool_use("a")], ending)).await.unwrap();

    assert_eq!((turn.text.as_str(), turn.calls, turn.raw), ("Not this.", vec![], Value::Null));
}

#[tokio::test]
async fn an_empty_text_block_is_not_replayed() {
    let turn = read(Anthropic, stream(&[text(""), tool_use("a")], because("tool_use"))).await.unwrap();

    assert_eq!(turn.raw, json!([tool_use("a")]));
}

#[tokio::test]
async fn repeated_call_ids_are_made_unique() {
    let turn = read(Anthropic, stream(&[tool_use("a"), tool_use("a")], because("end_turn"))).await.unwrap();

    assert_eq!(turn.stop, Stop::ToolUse);
    assert_eq!(turn.calls, [call("a", "git_diff", "{}"), call("call_1", "git_diff", "{}")]);
    assert_eq!(turn.raw, json!([tool_use("a"), tool_use("call_1")]));
}

#[tokio::test]
async fn a_stream_without_its_last_event_fails() {
    let (most, _) = FULL.split_once("event: message_stop").unwrap();

    let error = read(Anthropic, most.into()).await.unwrap_err();

    assert_eq!(error.kind, ErrorKind::Transient { retry_after: None });
    assert!(error.message.contains("broke off"), "{error}");
}

#[tokio::test]
async fn an_error_inside_a_stream_is_judged_by_its_type() {
    let transient = ErrorKind::Transient { retry_after: None };
    for (kind, expected) in [("overloaded_error", transient), ("invalid_request_error", ErrorKind::Rejected)] {
        let (start, _) = FULL.split_once("event: content_block_stop").unwrap();
        let event = json!({ "type": "error", "error": { "type": kind, "message": "Its own words" } });

        let error = read(Anthropic, format!("{start}event: error\n{}", frames([event]))).await.unwrap_err();

        assert_eq!(error.kind, expected);
        assert!(error.message.contains("Its own words"), "{error}");
    }
}
