use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::reply::Ending;
use super::server::{Dialect, OUTPUT_TOKENS, Transcript, halves, is_identifier, items, picture, require, string};
use super::{Api, Call, Message, Reply};

const VERSIONS: [&str; 2] = ["2023-06-01", "2026-10-21"];

/// Like the current models, it always thinks, and binds each thinking block to all that came before it.
pub(super) struct Anthropic {
    conversation: DefaultHasher,
    call_ids: HashSet<String>,
}

impl Dialect for Anthropic {
    const API: Api = Api::Anthropic;

    fn key(headers: &HeaderMap) -> Option<&str> {
        headers.get("x-api-key")?.to_str().ok()
    }

    fn read(headers: &HeaderMap, body: &Value) -> Result<(Self, Transcript), String> {
        let version = headers.get("anthropic-version").ok_or("anthropic-version: header is required")?;
        require(VERSIONS.iter().any(|known| version == known), "anthropic-version: not a valid version")?;
        require(
            ["temperature", "top_p", "top_k"].iter().all(|name| body[name].is_null()),
            "sampling is not supported",
        )?;
        let max_tokens = body["max_tokens"].as_u64().ok_or("max_tokens: Field required")?;
        let mut transcript = Transcript { max_tokens: Some(max_tokens), ..Transcript::default() };
        transcript.system = body["system"].as_str().unwrap_or_default().into();
        for block in items(&body["system"]) {
            transcript.system.push_str(text(block)?);
        }
        for tool in items(&body["tools"]) {
            require(tool["input_schema"]["type"] == "object", "input_schema.type: must be 'object'")?;
            transcript.tools.push(string(tool, "name")?.into());
        }

        let mut dialect = Self { conversation: DefaultHasher::new(), call_ids: HashSet::new() };
        (&transcript.system, &body["tools"]).hash(&mut dialect.conversation);
        for message in items(&body["messages"]) {
            let plain = message["content"].as_str().map(|text| [json!({ "type": "text", "text": text })]);
            let blocks = plain.as_ref().map_or(items(&message["content"]), |blocks| blocks);
            require(!blocks.is_empty(), "all messages must have non-empty content")?;
            match string(message, "role")? {
                "assistant" => transcript.messages.push(dialect.turn(blocks)?),
                "user" => {
                    let (images, words): (Vec<_>, Vec<_>) = blocks.iter().partition(|block| block["type"] == "image");
                    for source in images.iter().map(|image| &image["source"]) {
                        require(source["type"] == "base64", "image.source.type: must be 'base64'")?;
                        picture(string(source, "media_type")?, string(source, "data")?)?;
                    }
                    transcript.messages.extend(words.into_iter().map(told).collect::<Result<Vec<_>, _>>()?);
                }
                other => return Err(format!("unexpected role {other:?}")),
            }
            message.hash(&mut dialect.conversation);
        }
        let prefilled = matches!(transcript.messages.last(), Some(Message::Turn { calls, .. }) if calls.is_empty());
        require(!prefilled, "the conversation must end with a user message")?;
        Ok((dialect, transcript))
    }

    fn stream(self, reply: &Reply, serial: usize, input_tokens: usize) -> Vec<String> {
        let usage = json!({ "input_tokens": input_tokens, "output_tokens": 1 });
        let message = json!({ "id": format!("msg_{serial}"), "role": "assistant", "content": [], "usage": usage });
        let mut events = vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
        for (index, (block, deltas)) in self.blocks(reply, serial).into_iter().enumerate() {
            events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
            events.extend(deltas.map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })));
            events.push(json!({ "type": "content_block_stop", "index": index }));
        }
        if reply.ending != Ending::Broken {
            let delta = match reply.ending {
                Ending::CutOff => json!({ "stop_reason": "max_tokens" }),
                Ending::Refused => json!({ "stop_reason": "refusal", "stop_details": { "explanation": reply.text } }),
                _ => json!({ "stop_reason": if reply.calls.is_empty() { "end_turn" } else { "tool_use" } }),
            };
            events
                .push(json!({ "type": "message_delta", "delta": delta, "usage": { "output_tokens": reply.output_tokens.unwrap_or(OUTPUT_TOKENS) } }));
            events.push(json!({ "type": "message_stop" }));
        }
        let frame = |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default());
        events.iter().map(frame).collect()
    }

    fn error(status: u16, message: &str) -> Value {
        let kind = match status {
            401 => "authentication_error",
            402 => "billing_error",
            403 => "permission_error",
            404 => "not_found_error",
            413 => "request_too_large",
            429 => "rate_limit_error",
            529 => "overloaded_error",
            500.. => "api_error",
            _ => "invalid_request_error",
        };
        json!({ "type": "error", "error": { "type": kind, "message": message } })
    }
}

impl Anthropic {
    fn turn(&mut self, blocks: &[Value]) -> Result<Message, String> {
        let (mut said, mut calls) = (String::new(), Vec::new());
        for block in blocks {
            match string(block, "type")? {
                "text" => said.push_str(text(block)?),
                "thinking" => require(
                    block["signature"] == self.signature(),
                    "Invalid `signature` in `thinking` block. The block is bound to a different conversation",
                )?,
                "tool_use" => {
                    let id = string(block, "id")?;
                    require(is_identifier(id), "tool_use.id: should match pattern '^[a-zA-Z0-9_-]+$'")?;
                    require(self.call_ids.insert(id.into()), "tool_use ids must be unique")?;
                    require(block["input"].is_object(), "tool_use.input: should be a valid dictionary")?;
                    let (name, arguments) = (string(block, "name")?.into(), block["input"].clone());
                    calls.push(Call { id: id.into(), name, arguments });
                }
                other => return Err(format!("unexpected {other:?} block in an assistant message")),
            }
        }
        Ok(Message::Turn { text: said, calls })
    }

    /// Each block as it starts, with its deltas.
    fn blocks(&self, reply: &Reply, serial: usize) -> Vec<(Value, [Value; 2])> {
        let thought = [
            json!({ "type": "thinking_delta", "thinking": "" }),
            json!({ "type": "signature_delta", "signature": self.signature() }),
        ];
        let mut blocks = vec![(json!({ "type": "thinking", "thinking": "", "signature": "" }), thought)];
        if !reply.text.is_empty() && reply.ending != Ending::Refused {
            let deltas = halves(&reply.text).map(|text| json!({ "type": "text_delta", "text": text }));
            blocks.push((json!({ "type": "text", "text": "" }), deltas));
        }
        for (index, (name, arguments)) in reply.calls.iter().enumerate() {
            let block =
                json!({ "type": "tool_use", "id": format!("toolu_{serial}_{index}"), "name": name, "input": {} });
            blocks.push((
                block,
                halves(arguments).map(|json| json!({ "type": "input_json_delta", "partial_json": json })),
            ));
        }
        blocks
    }

    fn signature(&self) -> String {
        format!("{:016x}", self.conversation.finish())
    }
}

fn told(block: &Value) -> Result<Message, String> {
    if block["type"] != "tool_result" {
        return Ok(Message::Prompt(text(block)?.into()));
    }
    let output = string(block, "content")?;
    require(!output.is_empty() || block["is_error"] != true, "content cannot be empty if `is_error` is true")?;
    Ok(Message::Result { call_id: string(block, "tool_use_id")?.into(), output: output.into() })
}

fn text(block: &Value) -> Result<&str, String> {
    let text = string(block, "text")?;
    require(!text.trim().is_empty(), "text content blocks must be non-empty").map(|()| text)
}
