use muster_agents::models::ErrorKind;
use muster_domain::models::Provider::OpenAi;
use muster_domain::runs::{Stop, Turn, Usage};
use serde_json::{Value, json};

use super::{call, frames, read};

pub(super) const FULL: &str = include_str!("streams/openai.sse");

fn stream(deltas: &[Value], reason: &str) -> String {
    let chunks = deltas.iter().map(|delta| json!({ "choices": [{ "delta": delta }] }));
    frames(chunks.chain([json!({ "choices": [{ "finish_reason": reason }] })])) + "data: [DONE]\n\n"
}

/// The turn of a stream with one fragment of a call in each chunk.
async fn calls(fragments: &[Value]) -> Turn {
    let deltas: Vec<_> = fragments.iter().map(|fragment| json!({ "tool_calls": [fragment] })).collect();
    read(OpenAi, stream(&deltas, "stop")).await.expect("a turn")
}

fn function(name: &str, arguments: &str) -> Value {
    json!({ "name": name, "arguments": arguments })
}

#[tokio::test]
async fn interleaved_fragments_are_joined_by_index() {
    let turn = read(OpenAi, FULL.into()).await.unwrap();

    assert_eq!((turn.text.as_str(), turn.stop), ("Grüße 🦀", Stop::ToolUse));
    assert_eq!(turn.calls, [call("call_a", "read_file", r#"{"path": "é.rs"}"#), call("call_b", "git_diff", "{}")]);
    assert_eq!(
        turn.raw,
        json!({ "role": "assistant", "content": "Grüße 🦀", "tool_calls": [
            { "id": "call_a", "type": "function", "function": function("read_file", r#"{"path": "é.rs"}"#) },
            { "id": "call_b", "type": "function", "function": function("git_diff", "{}") },
        ] })
    );
}

#[tokio::test]
async fn cached_tokens_count_once_and_missing_counts_are_unknown() {
    let counted = read(OpenAi, FULL.into()).await.unwrap();
    let uncounted = read(OpenAi, stream(&[json!({ "content": "Hi" })], "stop")).await.unwrap();

    assert_eq!(counted.usage, Some(Usage { input: 12, cache_read: 3000, cache_write: 400, output: 57 }));
    assert_eq!((uncounted.usage, uncounted.stop), (None, Stop::Finished));
}

#[tokio::test]
async fn calls_without_an_index_keep_their_signatures() {
    let signature = json!({ "google": { "thought_signature": "c2ln" } });

    let turn = calls(&[
        json!({ "id": "a", "function": function("read_file", r#"{"path":"a"}"#) }),
        json!({ "extra_content": signature }),
        json!({ "id": "b", "function": function("read_file", r#"{"path":"#) }),
        json!({ "function": { "arguments": r#""b"}"# } }),
    ])
    .await;

    assert_eq!(turn.stop, Stop::ToolUse);
    assert_eq!(turn.calls, [call("a", "read_file", r#"{"path":"a"}"#), call("b", "read_file", r#"{"path":"b"}"#)]);
    assert_eq!(turn.raw["tool_calls"][0]["extra_content"], signature);
    assert_eq!(turn.raw["tool_calls"][1].get("extra_content"), None);
}

#[tokio::test]
async fn whole_calls_with_one_index_and_missing_or_repeated_ids_stay_apart() {
    for id in [json!(null), json!(""), json!("call_1")] {
        let whole =
            |path| json!({ "index": 0, "id": id, "function": { "name": "read_file", "arguments": { "path": path } } });

        let turn = calls(&[whole("a"), whole("b"), whole("b")]).await;

        let [a, b, c] = &turn.calls[..] else { panic!("{turn:?}") };
        assert_eq!([&a.arguments, &b.arguments], [r#"{"path":"a"}"#, r#"{"path":"b"}"#]);
        assert!(!a.id.is_empty() && a.id != b.id && b.id != c.id && a.id != c.id, "{turn:?}");
        assert!((0..3).all(|index| turn.raw["tool_calls"][index]["id"] == turn.calls[index].id));
    }
}

#[tokio::test]
async fn an_id_and_name_repeated_in_every_fragment_make_one_call() {
    let fragment = |part| json!({ "index": 0, "id": "a", "function": function("edit", part) });

    let turn = calls(&[r#"{"at":"#, r#"{"line":1}"#, "}", ""].map(fragment)).await;

    assert_eq!(turn.calls, [call("a", "edit", r#"{"at":{"line":1}}"#)]);
}

#[tokio::test]
async fn reasoning_is_joined_and_kept_for_replay() {
    let detail = |detail: Value| json!({ "reasoning_details": [detail] });
    let sealed = json!({ "type": "reasoning.encrypted", "index": 0, "data": "b3BhcXVl" });
    let deltas = [
        json!({ "reasoning_content": "Let me ", "token_id": 7 }),
        json!({ "reasoning_content": "look." }),
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "Let me ", "signature": null })),
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "look.", "signature": "c2ln" })),
        detail(json!({ "type": "reasoning.text", "index": 0, "text": "", "signature": "" })),
        detail(sealed.clone()),
        json!({ "content": "Hi", "extra_content": { "google": 1 } }),
    ];

    let turn = read(OpenAi, stream(&deltas, "stop")).await.unwrap();

    let joined = json!({ "type": "reasoning.text", "index": 0, "text": "Let me look.", "signature": "c2ln" });
    assert_eq!(
        turn.raw,
        json!({
            "role": "assistant",
            "content": "Hi",
            "reasoning_content": "Let me look.",
            "reasoning_details": [joined, sealed],
            "extra_content": { "google": 1 },
        })
    );
}

#[tokio::test]
async fn only_a_whole_turn_has_calls() {
    let delta = json!({ "content": "Hi", "tool_calls": [{ "id": "a", "function": function("git_diff", "{}") }] });
    let transient = ErrorKind::Transient { retry_after: None };
    for (reason, expected) in [
        ("tool_calls", Ok(Stop::ToolUse)),
        ("function_call", Ok(Stop::ToolUse)),
        ("length", Ok(Stop::CutOff)),
        ("content_filter", Ok(Stop::Refused)),
        ("error", Err(transient)),
        ("MALFORMED_FUNCTION_CALL", Err(transient)),
    ] {
        let answer = read(OpenAi, stream(std::slice::from_ref(&delta), reason)).await;

        if let Ok(turn) = &answer {
            assert_eq!(turn.calls.is_empty(), turn.stop != Stop::ToolUse, "{reason}");
            assert_eq!(turn.raw["tool_calls"].is_null(), turn.calls.is_empty(), "{reason}");
        }
        assert_eq!(answer.map(|turn| turn.stop).map_err(|error| error.kind), expected, "{reason}");
    }
}

#[tokio::test]
async fn a_stream_needs_a_finish_reason_or_its_last_line() {
    let said = frames([json!({ "choices": [{ "delta": { "content": "Hi" } }] })]);
    let reason = frames([json!({ "choices": [{ "finish_reason": "stop" }] })]);

    assert_eq!(read(OpenAi, format!("{said}{reason}")).await.unwrap().text, "Hi");
    assert_eq!(read(OpenAi, format!("{said}data: [DONE]\n\n")).await.unwrap().text, "Hi");
    assert_eq!(read(OpenAi, said).await.unwrap_err().kind, ErrorKind::Transient { retry_after: None });
}

#[tokio::test]
async fn an_error_inside_a_stream_is_judged_by_its_code() {
    for (code, expected) in [(502, ErrorKind::Transient { retry_after: None }), (402, ErrorKind::NeedsPerson)] {
        let error =
            json!({ "code": code, "message": "Provider returned error", "metadata": { "raw": "Its own words" } });

        let error = read(OpenAi, frames([json!({ "error": error, "choices": [] })])).await.unwrap_err();

        assert_eq!(error.kind, expected);
        assert!(error.message.contains("Provider returned error: Its own words"), "{error}");
    }
}
