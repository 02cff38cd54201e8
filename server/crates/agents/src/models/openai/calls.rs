//! Joins the fragments of tool calls. Few servers number and name them the way that OpenAI does.

use muster_domain::runs::ToolCall;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::models::error::Fault;
use crate::models::reader::{MAX_PARTS, settle_call};
use crate::models::transcript::as_object;

#[derive(Default)]
pub(super) struct Calls(Vec<Draft>);

#[derive(Deserialize)]
pub(super) struct Fragment {
    index: Option<u64>,
    id: Option<String>,
    function: Option<Function>,
    /// Such as Gemini's thought signature, without which it refuses the next request.
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    /// Part of a JSON text, though some servers send a whole object instead.
    #[serde(default)]
    arguments: Value,
}

#[derive(Default)]
struct Draft {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    other: Map<String, Value>,
}

impl Calls {
    pub(super) fn add(&mut self, fragment: Fragment) -> Result<(), Fault> {
        let piece = Draft::from(fragment);
        let same_id = |call: &Draft| !piece.id.is_empty() && call.id == piece.id;
        let owner = match piece.index {
            Some(_) => self.0.iter().rposition(|call| call.index == piece.index),
            None => self.0.iter().rposition(same_id).or(self.0.len().checked_sub(1)),
        };
        match owner.filter(|&owner| self.0[owner].goes_on_with(&piece)) {
            Some(owner) => self.0[owner].extend(piece),
            None if self.0.len() == MAX_PARTS => return Err(Fault::TooLong),
            None => self.0.push(piece),
        }
        Ok(())
    }

    /// The calls, and the same calls as they will be replayed.
    pub(super) fn finish(self) -> (Vec<ToolCall>, Vec<Value>) {
        let (mut calls, mut raw) = (Vec::new(), Vec::new());
        for Draft { id, name, arguments, mut other, .. } in self.0 {
            if name.is_empty() && arguments.is_empty() {
                continue;
            }
            let call = settle_call(ToolCall { id, name, arguments }, &calls);
            let arguments = as_object(&call.arguments).map_or("{}", RawValue::get);
            other.insert("id".into(), call.id.as_str().into());
            other.insert("type".into(), "function".into());
            other.insert("function".into(), json!({ "name": call.name, "arguments": arguments }));
            raw.push(other.into());
            calls.push(call);
        }
        (calls, raw)
    }
}

impl From<Fragment> for Draft {
    fn from(Fragment { index, id, function, mut other }: Fragment) -> Self {
        let Function { name, arguments } = function.unwrap_or_default();
        let arguments = match arguments {
            Value::Null => String::new(),
            Value::String(text) => text,
            whole => whole.to_string(),
        };
        other.retain(|_, value| !value.is_null());
        Self { index, id: id.unwrap_or_default(), name: name.unwrap_or_default(), arguments, other }
    }
}

impl Draft {
    /// A server that sends calls whole may give them all the same index, and the same id or none.
    fn goes_on_with(&self, piece: &Self) -> bool {
        let differ = |own: &str, other: &str| !own.is_empty() && !other.is_empty() && own != other;
        let starts_over = !piece.name.is_empty() && piece.arguments.starts_with('{');
        let another = differ(&self.id, &piece.id)
            || differ(&self.name, &piece.name)
            || (starts_over && as_object(&self.arguments).is_some());
        !another
    }

    fn extend(&mut self, piece: Self) {
        if self.id.is_empty() {
            self.id = piece.id;
        }
        if self.name.is_empty() {
            self.name = piece.name;
        }
        self.arguments.push_str(&piece.arguments);
        self.other.extend(piece.other);
    }
}
