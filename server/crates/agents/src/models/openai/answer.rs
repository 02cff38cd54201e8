use std::ops::ControlFlow;

use muster_domain::models::Provider;
use muster_domain::runs::{Stop, Turn, Usage};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::calls::{Calls, Fragment};
use crate::models::complaint::Complaint;
use crate::models::error::Fault;
use crate::models::reader::{Reader, append, parse};
use crate::models::transcript::non_blank;

/// An answer as far as it has arrived.
#[derive(Default)]
pub(in crate::models) struct Answer {
    text: String,
    refusal: String,
    calls: Calls,
    /// The rest of the message, such as reasoning, which some servers need back.
    other: Map<String, Value>,
    finish_reason: Option<String>,
    usage: Option<Usage>,
    done: bool,
}

impl Reader for Answer {
    fn read(&mut self, data: &str) -> Result<ControlFlow<()>, Fault> {
        if data.trim() == "[DONE]" {
            self.done = true;
            return Ok(ControlFlow::Break(()));
        }
        let chunk: Chunk = parse(data)?;
        let choice = chunk.choices.into_iter().flatten().next().unwrap_or_default();
        if let Some(error) = chunk.error.or(choice.error) {
            return Err(Fault::Complaint(Complaint::read(&error)));
        }
        if let Some(usage) = chunk.usage.and_then(Counts::usage) {
            self.usage = Some(usage);
        }
        if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
            self.finish_reason = Some(reason);
        }
        if let Some(delta) = choice.delta {
            self.grow(delta)?;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn text(&self) -> &str {
        &self.text
    }

    fn finish(self) -> Result<Turn, Fault> {
        // Servers leave out one or the other.
        if !self.done && self.finish_reason.is_none() {
            return Err(Fault::BrokeOff);
        }
        let turn =
            |stop, text, calls, raw| Turn { text, calls, stop, usage: self.usage, provider: Provider::OpenAi, raw };
        let reason = self.finish_reason.unwrap_or_default();
        match reason.to_lowercase().as_str() {
            "length" | "max_tokens" => return Ok(turn(Stop::CutOff, self.text, Vec::new(), Value::Null)),
            "error" => return Err(Fault::BrokeOff),
            known if known.contains("malformed_function_call") => return Err(Fault::Discarded(reason)),
            known if known.starts_with("content_filter") || known == "safety" || !self.refusal.is_empty() => {
                return Ok(turn(Stop::Refused, self.refusal, Vec::new(), Value::Null));
            }
            _ => {}
        }

        // Gemini ends a turn of calls with `stop`, so the calls decide.
        let (calls, raw_calls) = self.calls.finish();
        let mut message = self.other;
        message.insert("role".into(), "assistant".into());
        message.insert("content".into(), non_blank(&self.text).map_or(Value::Null, Into::into));
        if calls.is_empty() {
            let raw = if message["content"].is_null() { Value::Null } else { message.into() };
            return Ok(turn(Stop::Finished, self.text, calls, raw));
        }
        message.insert("tool_calls".into(), raw_calls.into());
        Ok(turn(Stop::ToolUse, self.text, calls, message.into()))
    }
}

impl Answer {
    fn grow(&mut self, delta: Delta) -> Result<(), Fault> {
        self.text.extend(delta.content);
        self.refusal.extend(delta.refusal);
        for (field, value) in delta.other {
            match value {
                Value::String(text) if field.starts_with("reasoning") => append(&mut self.other, &field, &text),
                Value::Array(items) if !items.is_empty() => {
                    if let Value::Array(list) = self.other.entry(field).or_insert(Value::Array(Vec::new())) {
                        items.into_iter().for_each(|item| add_item(list, item));
                    }
                }
                Value::Object(_) => drop(self.other.insert(field, value)),
                // Other plain values, such as `role` or a token's id, describe the chunk and not the message.
                _ => {}
            }
        }
        delta.tool_calls.into_iter().flatten().try_for_each(|fragment| self.calls.add(fragment))
    }
}

/// OpenRouter streams each item of `reasoning_details` in pieces, and its signature covers the whole.
fn add_item(list: &mut Vec<Value>, item: Value) {
    let field = match item["type"].as_str() {
        Some("reasoning.text") => Some("text"),
        Some("reasoning.summary") => Some("summary"),
        _ => None,
    };
    let last = list.last_mut().filter(|last| last["type"] == item["type"] && last["index"] == item["index"]);
    match (field, last, item) {
        (Some(field), Some(Value::Object(last)), Value::Object(piece)) => {
            for (name, value) in piece {
                match value {
                    Value::String(text) if name == field || text.is_empty() => append(last, &name, &text),
                    Value::Null => {}
                    value => drop(last.insert(name, value)),
                }
            }
        }
        (_, _, item) => list.push(item),
    }
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Counts>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Delta {
    content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<Fragment>>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u32>,
    completion_tokens: Option<u32>,
    prompt_tokens_details: Option<CacheCounts>,
}

#[derive(Default, Deserialize)]
struct CacheCounts {
    cached_tokens: Option<u32>,
    cache_write_tokens: Option<u32>,
}

impl Counts {
    /// Here the prompt's count includes the cached tokens.
    fn usage(self) -> Option<Usage> {
        let cache = self.prompt_tokens_details.unwrap_or_default();
        let (cache_read, cache_write) = (cache.cached_tokens.unwrap_or(0), cache.cache_write_tokens.unwrap_or(0));
        let input = self.prompt_tokens?.saturating_sub(cache_read).saturating_sub(cache_write);
        Some(Usage { input, cache_read, cache_write, output: self.completion_tokens? })
    }
}
