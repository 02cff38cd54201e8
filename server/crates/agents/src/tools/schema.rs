//! How a tool's arguments are described to a model, and read back from it.

use std::str::FromStr;

use muster_domain::runs::ToolSpec;
use muster_domain::{Error, TaskId};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Tool;

pub(super) fn spec<T: Tool>() -> ToolSpec {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>();
    let description = schema.remove("description");
    schema.ensure_object().entry("properties").or_insert(json!({}));
    let description = description.as_ref().and_then(Value::as_str).unwrap_or_default().into();
    ToolSpec { name: T::NAME.into(), description, parameters: schema.to_value() }
}

pub(super) fn arguments<T: Tool>(json: &str) -> Result<T, String> {
    // Some servers send nothing for a call without arguments.
    let json = if json.trim().is_empty() { "{}" } else { json };
    let value: Value =
        serde_json::from_str(json).map_err(|error| format!("The arguments are not valid JSON: {error}."))?;
    if !value.is_object() {
        return Err("The arguments must be a JSON object.".into());
    }
    serde_path_to_error::deserialize(value).map_err(|error| format!("Invalid arguments: {error}."))
}

/// A name, slug, number or id. Models write numbers with and without quotes.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a number")]
#[schemars(with = "String")]
pub(super) enum Reference {
    Text(String),
    Number(i64),
}

impl Reference {
    pub(super) fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        }
    }
}

/// With or without its `#`.
pub(super) fn number(field: &'static str, given: &Reference) -> muster_domain::Result<i64> {
    let parsed = given.text().parse().map(|TaskId(number)| number);
    parsed.map_err(|_| Error::invalid(field, format!("Give {field} as a number.")))
}

/// Models often send a blank or a zero for one that they mean to leave out.
pub(super) fn optional_number(field: &'static str, given: Option<Reference>) -> muster_domain::Result<Option<i64>> {
    given.filter(|given| !matches!(given.text().trim(), "" | "0")).map(|given| number(field, &given)).transpose()
}

/// Blank counts as left out.
pub(super) fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

/// In any letter case.
pub(super) fn choice<T: FromStr>(field: &'static str, text: Option<String>) -> muster_domain::Result<Option<T>> {
    let unknown = |text: &str| Error::invalid(field, format!("{text:?} is not a {field}. The tool lists them."));
    given(text).map(|text| text.trim().parse().map_err(|_| unknown(&text))).transpose()
}

/// Keeps to what every server accepts, and leaves out what would only cost tokens.
fn simplify(schema: &mut Schema) {
    for keyword in ["title", "format", "default", "minimum", "additionalProperties"] {
        schema.remove(keyword);
    }
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        schema.insert("type".into(), types.into_iter().find(|kind| kind != "null").unwrap_or_default());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
