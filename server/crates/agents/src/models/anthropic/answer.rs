use std::collections::BTreeMap;
use std::ops::ControlFlow;

use muster_domain::models::Provider;
use muster_domain::runs::{Stop, ToolCall, Turn, Usage};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::models::complaint::Complaint;
use crate::models::error::Fault;
use crate::models::reader::{MAX_PARTS, Reader, append, parse, settle_call};

/// An answer as far as it has arrived.
#[derive(Default)]
pub(in crate::models) struct Answer {
    blocks: BTreeMap<u64, Block>,
    ending: Ending,
    usage: Option<Usage>,
    whole: bool,
}

impl Reader for Answer {
    fn read(&mut self, data: &str) -> Result<ControlFlow<()>, Fault> {
        match parse(data)? {
            Event::MessageStart { message } => self.count(message.usage),
            Event::ContentBlockStart { .. } if self.blocks.len() == MAX_PARTS => return Err(Fault::TooLong),
            Event::ContentBlockStart { index, content_block } => {
                self.blocks.insert(index, Block { fields: content_block, input: String::new() });
            }
            Event::ContentBlockDelta { index, delta } => {
                let block = self.blocks.get_mut(&index);
                block.ok_or_else(|| Fault::Unreadable(format!("block {index} never started")))?.grow(delta);
            }
            Event::MessageDelta { delta, usage } => {
                self.count(usage);
                if delta.stop_reason.is_some() {
                    self.ending = delta;
                }
            }
            Event::MessageStop => self.whole = true,
            Event::Error { error } => return Err(Fault::Complaint(Complaint::read(&error))),
            Event::Other => {}
        }
        Ok(if self.whole { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn text(&self) -> &str {
        self.blocks.values().rev().find_map(Block::text).unwrap_or_default()
    }

    fn finish(self) -> Result<Turn, Fault> {
        if !self.whole {
            return Err(Fault::BrokeOff);
        }
        let mut blocks: Vec<_> = self.blocks.into_values().collect();
        let stop = self.ending.stop(blocks.iter().any(Block::is_call))?;
        let turn = |text, calls, raw| Turn { text, calls, stop, usage: self.usage, provider: Provider::Anthropic, raw };
        if stop == Stop::Refused {
            let explanation = self.ending.stop_details["explanation"].as_str().unwrap_or_default();
            return Ok(turn(explanation.into(), Vec::new(), Value::Null));
        }

        // The API sends empty text blocks, but does not take them back.
        blocks.retain(|block| block.text() != Some(""));
        if stop == Stop::CutOff {
            drop_unfinished(&mut blocks);
        }
        if stop != Stop::Paused && blocks.iter().all(Block::says_nothing) {
            blocks.clear();
        }
        let text = blocks.iter().filter_map(Block::text).collect();
        let mut calls = Vec::new();
        let raw: Vec<_> = blocks.into_iter().map(|block| block.settle(&mut calls)).collect();
        Ok(turn(text, calls, if raw.is_empty() { Value::Null } else { raw.into() }))
    }
}

impl Answer {
    /// Counts are running totals, so a later one replaces an earlier one.
    fn count(&mut self, counts: Option<Counts>) {
        let Some(counts) = counts else { return };
        if self.usage.is_none() && counts.input_tokens.or(counts.output_tokens).is_none() {
            return;
        }
        let usage = self.usage.get_or_insert_default();
        usage.input = counts.input_tokens.unwrap_or(usage.input);
        usage.cache_read = counts.cache_read_input_tokens.unwrap_or(usage.cache_read);
        usage.cache_write = counts.cache_creation_input_tokens.unwrap_or(usage.cache_write);
        usage.output = counts.output_tokens.unwrap_or(usage.output);
    }
}

/// Cuts from the end only: each thinking block is signed together with all that comes before it.
fn drop_unfinished(blocks: &mut Vec<Block>) {
    blocks.truncate(blocks.iter().position(Block::is_call).unwrap_or(blocks.len()));
    while blocks.pop_if(|block| block.says_nothing()).is_some() {}
}

#[derive(Default, Deserialize)]
struct Ending {
    stop_reason: Option<String>,
    #[serde(default)]
    stop_details: Value,
}

impl Ending {
    fn stop(&self, has_calls: bool) -> Result<Stop, Fault> {
        Ok(match self.stop_reason.as_deref().unwrap_or("end_turn") {
            "end_turn" | "stop_sequence" | "tool_use" | "pause_turn" if has_calls => Stop::ToolUse,
            "end_turn" | "stop_sequence" | "tool_use" => Stop::Finished,
            "pause_turn" => Stop::Paused,
            "refusal" => Stop::Refused,
            reason @ "model_context_window_exceeded" => return Err(Fault::Complaint(Complaint::context_full(reason))),
            reason @ "schema_enforcement_failed" => return Err(Fault::Discarded(reason.into())),
            // `max_tokens`, or a reason newer than this code, which is no ground for running calls or calling it done.
            _ => Stop::CutOff,
        })
    }
}

/// A content block of any type, with every field that it came with.
struct Block {
    fields: Map<String, Value>,
    /// The fragments of a call's arguments, joined.
    input: String,
}

impl Block {
    fn grow(&mut self, delta: Delta) {
        match delta {
            Delta::Text { text } => append(&mut self.fields, "text", &text),
            Delta::Thinking { thinking } => append(&mut self.fields, "thinking", &thinking),
            Delta::Signature { signature } => drop(self.fields.insert("signature".into(), signature.into())),
            Delta::Input { partial_json } => self.input.push_str(&partial_json),
            Delta::Citation { citation } => match self.fields.entry("citations").or_insert(Value::Null) {
                Value::Array(citations) => citations.push(citation),
                none => *none = vec![citation].into(),
            },
            Delta::Other => {}
        }
    }

    /// The block as it will be replayed. If it is a call, it joins `calls`.
    fn settle(mut self, calls: &mut Vec<ToolCall>) -> Value {
        if !self.input.trim().is_empty() {
            self.fields.insert("input".into(), Value::Object(serde_json::from_str(&self.input).unwrap_or_default()));
        } else if let Some(whole) = self.fields.get("input") {
            self.input = whole.to_string();
        }
        if self.is_call() {
            let (id, name) = (self.field("id").into(), self.field("name").into());
            let call = settle_call(ToolCall { id, name, arguments: self.input }, calls);
            self.fields.insert("id".into(), call.id.as_str().into());
            self.fields.insert("name".into(), call.name.as_str().into());
            if !self.fields.get("input").is_some_and(Value::is_object) {
                self.fields.insert("input".into(), Map::new().into());
            }
            calls.push(call);
        }
        self.fields.into()
    }

    fn is_call(&self) -> bool {
        self.field("type") == "tool_use"
    }

    fn text(&self) -> Option<&str> {
        (self.field("type") == "text").then(|| self.field("text"))
    }

    fn says_nothing(&self) -> bool {
        matches!(self.field("type"), "thinking" | "redacted_thinking")
            || self.text().is_some_and(|text| text.trim().is_empty())
    }

    fn field(&self, name: &str) -> &str {
        self.fields.get(name).and_then(Value::as_str).unwrap_or_default()
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Opening,
    },
    ContentBlockStart {
        index: u64,
        content_block: Map<String, Value>,
    },
    ContentBlockDelta {
        index: u64,
        delta: Delta,
    },
    MessageDelta {
        delta: Ending,
        usage: Option<Counts>,
    },
    MessageStop,
    Error {
        error: Value,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Opening {
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
    output_tokens: Option<u32>,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Delta {
    #[serde(rename = "text_delta")]
    Text { text: String },
    #[serde(rename = "thinking_delta")]
    Thinking { thinking: String },
    #[serde(rename = "signature_delta")]
    Signature { signature: String },
    #[serde(rename = "input_json_delta")]
    Input { partial_json: String },
    #[serde(rename = "citations_delta")]
    Citation { citation: Value },
    #[serde(other)]
    Other,
}
