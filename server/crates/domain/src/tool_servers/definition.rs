//! A tool as its server describes it, and as a model is told of it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::ServerTool;
use crate::runs::ToolSpec;
use crate::secrets::fingerprint;
use crate::{Json, Revision};

/// None of Muster's own tools starts so.
const PREFIX: &str = "mcp__";
/// The most that model APIs take.
const MAX_OFFERED_CHARS: usize = 64;
const HASH_CHARS: usize = 8;
const MAX_NAME_CHARS: usize = 128;
const MAX_BYTES: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    pub description: String,
    /// A JSON Schema for its arguments.
    pub parameters: Map<String, Value>,
}

impl Definition {
    /// A name that has to be altered to suit model APIs ends in a hash, which keeps it apart from its like.
    pub fn offered_as(&self, server: &str) -> String {
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let suited: String = self.name.chars().map(plain).collect();
        let mut offered = format!("{PREFIX}{server}__{suited}");
        if suited != self.name || offered.len() > MAX_OFFERED_CHARS {
            offered.truncate(MAX_OFFERED_CHARS - HASH_CHARS - 1);
            offered = format!("{offered}_{}", &fingerprint(&self.name)[..HASH_CHARS]);
        }
        offered
    }

    pub(super) fn is_usable(&self) -> bool {
        (1..=MAX_NAME_CHARS).contains(&self.name.chars().count())
            && !self.name.contains(char::is_control)
            && Json(self).text().len() <= MAX_BYTES
    }

    /// Model APIs want a plain object at the top, and refuse the whole request otherwise. The server still checks the
    /// arguments against its own schema.
    fn plain_parameters(&self) -> Value {
        let properties_of = |schema: &Map<String, Value>| schema.get("properties").and_then(Value::as_object).cloned();
        let (mut schema, mut properties) =
            (self.parameters.clone(), properties_of(&self.parameters).unwrap_or_default());
        for keyword in ["allOf", "anyOf", "oneOf", "$schema", "enum", "not"] {
            let Some(Value::Array(branches)) = schema.shift_remove(keyword) else { continue };
            for (name, property) in branches.iter().filter_map(Value::as_object).filter_map(properties_of).flatten() {
                properties.entry(name).or_insert(property);
            }
        }
        schema.extend([("type".into(), json!("object")), ("properties".into(), properties.into())]);
        schema.into()
    }
}

impl ServerTool {
    /// Whether a model means a tool of some server by this name.
    pub fn goes_by(name: &str) -> bool {
        name.starts_with(PREFIX)
    }

    pub fn spec(&self) -> ToolSpec {
        let (description, parameters) = (self.definition.description.clone(), self.definition.plain_parameters());
        ToolSpec { name: self.offered_as.clone(), description, parameters }
    }

    /// Of its definition, which is what a safe mark vouches for.
    pub fn revision(&self) -> Revision {
        Revision::of(&*self.definition)
    }
}
