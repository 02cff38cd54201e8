use muster_testkit::ScriptedModel;
use serde_json::{Value, json};

/// What the model answers.
pub(crate) enum Turn {
    /// An element of `tool_calls`.
    Call(Value),
    Text(&'static str),
}

/// The whole HTTP response.
pub(crate) fn response(turn: Turn, streams: bool, request_bytes: usize) -> String {
    let (message, reason) = match turn {
        Turn::Call(mut call) => {
            if streams {
                call["index"] = 0.into();
            }
            (json!({ "role": "assistant", "content": null, "tool_calls": [call] }), "tool_calls")
        }
        Turn::Text(text) => (json!({ "role": "assistant", "content": text }), "stop"),
    };
    let input = request_bytes / 4;
    let usage = json!({ "prompt_tokens": input, "completion_tokens": 20, "total_tokens": input + 20 });
    let completion = |object: &str, choices: Value, usage: Value| {
        let (id, model) = (format!("chatcmpl-{request_bytes}"), ScriptedModel::NAME);
        json!({ "id": id, "object": object, "created": 0, "model": model, "choices": choices, "usage": usage })
    };

    let (media_type, body) = if streams {
        let event = |choices, usage| format!("data: {}\n\n", completion("chat.completion.chunk", choices, usage));
        let events = [
            event(json!([{ "index": 0, "delta": message, "finish_reason": null }]), Value::Null),
            event(json!([{ "index": 0, "delta": {}, "finish_reason": reason }]), Value::Null),
            event(json!([]), usage),
            "data: [DONE]\n\n".into(),
        ];
        ("text/event-stream", events.concat())
    } else {
        let choices = json!([{ "index": 0, "message": message, "finish_reason": reason }]);
        ("application/json", completion("chat.completion", choices, usage).to_string())
    };
    format!("HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}
