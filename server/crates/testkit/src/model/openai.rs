use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use serde_json::{Value, json};

use super::reply::Ending;
use super::server::{Dialect, OUTPUT_TOKENS, Transcript, halves, items, picture, require, string};
use super::{Api, Call, Message, Reply, ScriptedModel};

pub(super) struct OpenAi {
    include_usage: bool,
}

impl Dialect for OpenAi {
    const API: Api = Api::OpenAi;

    fn key(headers: &HeaderMap) -> Option<&str> {
        headers.get(AUTHORIZATION)?.to_str().ok()?.strip_prefix("Bearer ")
    }

    fn read(_: &HeaderMap, body: &Value) -> Result<(Self, Transcript), String> {
        let (old, new) = (body["max_tokens"].as_u64(), body["max_completion_tokens"].as_u64());
        require(old.is_none() || new.is_none(), "max_tokens and max_completion_tokens cannot both be set")?;
        require(body["tools"] != json!([]), "tools: [] is too short")?;
        let mut transcript = Transcript { max_tokens: old.or(new), ..Transcript::default() };
        for tool in items(&body["tools"]) {
            require(tool["type"] == "function", "tools: type must be 'function'")?;
            require(tool["function"]["parameters"]["type"] == "object", "parameters: must be of type 'object'")?;
            transcript.tools.push(string(&tool["function"], "name")?.into());
        }
        for message in items(&body["messages"]) {
            match string(message, "role")? {
                "system" | "developer" => transcript.system.push_str(content(message)?),
                "user" => transcript.messages.push(Message::Prompt(prompt(message)?)),
                "assistant" => transcript.messages.push(turn(message)?),
                "tool" => transcript.messages.push(Message::Result {
                    call_id: string(message, "tool_call_id")?.into(),
                    output: string(message, "content")?.into(),
                }),
                other => return Err(format!("unexpected role {other:?}")),
            }
        }
        Ok((Self { include_usage: body["stream_options"]["include_usage"] == true }, transcript))
    }

    fn stream(self, reply: &Reply, serial: usize, input_tokens: usize) -> Vec<String> {
        let chunk = |choices: Value, usage: Value| {
            let (id, object, model) = (format!("chatcmpl-{serial}"), "chat.completion.chunk", ScriptedModel::NAME);
            format!(
                "data: {}\n\n",
                json!({ "id": id, "object": object, "model": model, "choices": choices, "usage": usage })
            )
        };
        let choice = |delta: Value, reason: Option<&str>| {
            chunk(json!([{ "index": 0, "delta": delta, "finish_reason": reason }]), Value::Null)
        };

        let mut events: Vec<_> = deltas(reply, serial).into_iter().map(|delta| choice(delta, None)).collect();
        let reason = match reply.ending {
            Ending::Broken => return events,
            Ending::CutOff => "length",
            _ if reply.calls.is_empty() => "stop",
            _ => "tool_calls",
        };
        events.push(choice(json!({}), Some(reason)));
        if self.include_usage {
            events.push(chunk(json!([]), json!({ "prompt_tokens": input_tokens, "completion_tokens": reply.output_tokens.unwrap_or(OUTPUT_TOKENS) })));
        }
        events.push("data: [DONE]\n\n".into());
        events
    }

    fn error(status: u16, message: &str) -> Value {
        let (kind, code) = match status {
            401 => ("invalid_request_error", Some("invalid_api_key")),
            404 => ("invalid_request_error", Some("model_not_found")),
            429 => ("requests", Some("rate_limit_exceeded")),
            500.. => ("server_error", None),
            _ => ("invalid_request_error", None),
        };
        json!({ "error": { "message": message, "type": kind, "code": code } })
    }
}

fn content(message: &Value) -> Result<&str, String> {
    let text = string(message, "content")?;
    require(!text.is_empty(), "all messages must have non-empty content").map(|()| text)
}

/// Text, or parts of text and pictures.
fn prompt(message: &Value) -> Result<String, String> {
    let Some(parts) = message["content"].as_array() else { return content(message).map(Into::into) };
    let words = parts.iter().map(|part| match string(part, "type")? {
        "text" => string(part, "text"),
        "image_url" => {
            let data =
                string(&part["image_url"], "url")?.strip_prefix("data:").and_then(|url| url.split_once(";base64,"));
            data.ok_or("invalid base64 image_url".into()).and_then(|(kind, data)| picture(kind, data)).map(|()| "")
        }
        other => Err(format!("unexpected content part {other:?}")),
    });
    words.collect()
}

fn turn(message: &Value) -> Result<Message, String> {
    require(message["tool_calls"] != json!([]), "tool_calls: [] is too short")?;
    let calls = items(&message["tool_calls"]).iter().map(call).collect::<Result<Vec<_>, _>>()?;
    let text = if calls.is_empty() { content(message)? } else { message["content"].as_str().unwrap_or_default() };
    Ok(Message::Turn { text: text.into(), calls })
}

/// Servers that fill in a chat template parse the arguments of earlier calls.
fn call(call: &Value) -> Result<Call, String> {
    require(call["type"] == "function", "tool_calls: type must be 'function'")?;
    let arguments = serde_json::from_str::<Value>(string(&call["function"], "arguments")?);
    let arguments = arguments.ok().filter(Value::is_object).ok_or("invalid tool call arguments")?;
    Ok(Call { id: string(call, "id")?.into(), name: string(&call["function"], "name")?.into(), arguments })
}

fn deltas(reply: &Reply, serial: usize) -> Vec<Value> {
    let mut deltas = vec![json!({ "role": "assistant", "content": null })];
    if !reply.text.is_empty() {
        let field = if reply.ending == Ending::Refused { "refusal" } else { "content" };
        deltas.extend(halves(&reply.text).map(|text| json!({ field: text })));
    }
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let (id, function) = (format!("call_{serial}_{index}"), json!({ "name": name, "arguments": "" }));
        deltas.push(json!({ "tool_calls": [{ "index": index, "id": id, "type": "function", "function": function }] }));
        let fragment = |part| json!({ "tool_calls": [{ "index": index, "function": { "arguments": part } }] });
        deltas.extend(halves(arguments).map(fragment));
    }
    deltas
}
