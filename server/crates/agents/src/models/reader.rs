//! What reading a streamed answer has in common between providers.

use std::ops::ControlFlow;

use muster_domain::runs::{ToolCall, Turn};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::error::Fault;

/// The most blocks or calls in one turn.
pub(super) const MAX_PARTS: usize = 1024;

/// Gathers the events of one answer into a turn.
pub(super) trait Reader: Default + Send {
    /// Takes one event's data, and breaks after the last.
    fn read(&mut self, data: &str) -> Result<ControlFlow<()>, Fault>;

    /// What it has said so far, in the part that it is at.
    fn text(&self) -> &str;

    /// Fails if the stream ended early.
    fn finish(self) -> Result<Turn, Fault>;
}

pub(super) fn parse<'a, T: Deserialize<'a>>(data: &'a str) -> Result<T, Fault> {
    serde_json::from_str(data).map_err(|error| Fault::Unreadable(format!("{error} in {data}")))
}

/// Adds a fragment to a text field, which need not exist yet.
pub(super) fn append(object: &mut Map<String, Value>, field: &str, fragment: &str) {
    match object.get_mut(field) {
        Some(Value::String(text)) => text.push_str(fragment),
        _ => drop(object.insert(field.into(), fragment.into())),
    }
}

/// A call that can be answered and replayed, whatever the server left out or repeated.
pub(super) fn settle_call(mut call: ToolCall, earlier: &[ToolCall]) -> ToolCall {
    let mut serial = earlier.len();
    while call.id.is_empty() || earlier.iter().any(|other| other.id == call.id) {
        call.id = format!("call_{serial}");
        serial += 1;
    }
    if call.name.is_empty() {
        call.name = "unnamed".into();
    }
    if call.arguments.trim().is_empty() {
        call.arguments = "{}".into();
    }
    call
}
