//! An operation to start from, for each field of Query, Mutation and Subscription.

use async_graphql::Positioned;
use async_graphql::parser::types::{BaseType, FieldDefinition, InputValueDefinition, Type, TypeKind};
use serde_json::{Map, Value, json};

use crate::schema::TYPES;

/// Of the fields of one type.
const FIELDS_SHOWN: usize = 8;

pub(super) struct Example {
    pub(super) query: String,
    /// As JSON, with a blank for each value that is required.
    pub(super) variables: String,
}

impl Example {
    pub(super) fn of(root: &str, field: &FieldDefinition) -> Self {
        let list = |show: fn(&InputValueDefinition) -> String| {
            let items: Vec<_> = required(&field.arguments).map(show).collect();
            if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
        };
        let declared = list(|argument| format!("${}: {}", argument.name, argument.ty));
        let passed = list(|argument| format!("{0}: ${0}", argument.name));
        let (kind, name, selection) = (root.to_lowercase(), &field.name, selection(&field.ty.node, "  "));
        let blanks = blanks(&field.arguments);
        Self {
            query: format!("{kind}{declared} {{\n  {name}{passed}{selection}\n}}"),
            variables: if blanks.is_empty() { String::new() } else { format!("{:#}", Value::Object(blanks)) },
        }
    }
}

/// The first plain fields, or those of a page's nodes.
fn selection(of: &Type, indent: &str) -> String {
    let Some(TypeKind::Object(object)) = kind(of) else { return String::new() };
    let inner = format!("{indent}  ");
    let fields = object.fields.iter().map(|field| &field.node).filter(|field| required(&field.arguments).count() == 0);
    let plain = |field: &&FieldDefinition| !matches!(kind(&field.ty.node), Some(TypeKind::Object(_)));
    let mut lines: Vec<_> = (fields.filter(|field| plain(field) || field.name.node == "nodes").take(FIELDS_SHOWN))
        .map(|field| format!("{inner}{}{}", field.name, selection(&field.ty.node, &inner)))
        .collect();
    if lines.is_empty() {
        lines.push(format!("{inner}__typename"));
    }
    format!(" {{\n{}\n{indent}}}", lines.join("\n"))
}

fn blanks(inputs: &[Positioned<InputValueDefinition>]) -> Map<String, Value> {
    required(inputs).map(|input| (input.name.to_string(), blank(&input.ty.node))).collect()
}

fn blank(of: &Type) -> Value {
    let BaseType::Named(name) = &of.base else { return json!([]) };
    match (name.as_str(), kind(of)) {
        (_, Some(TypeKind::InputObject(object))) => blanks(&object.fields).into(),
        (_, Some(TypeKind::Enum(choice))) => json!(choice.values.first().map(|first| first.node.value.to_string())),
        ("Boolean", _) => json!(false),
        ("Int" | "Float", _) => json!(0),
        _ => json!(""),
    }
}

fn required(inputs: &[Positioned<InputValueDefinition>]) -> impl Iterator<Item = &InputValueDefinition> {
    inputs.iter().map(|input| &input.node).filter(|input| !input.ty.node.nullable && input.default_value.is_none())
}

/// Of the type, or of what its lists hold.
fn kind(of: &Type) -> Option<&'static TypeKind> {
    match &of.base {
        BaseType::Named(name) => TYPES.get(name.as_str()).map(|definition| &definition.kind),
        BaseType::List(item) => kind(item),
    }
}
