//! The API's types, as its own SDL gives them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use async_graphql::parser::parse_schema;
use async_graphql::parser::types::{FieldDefinition, TypeDefinition, TypeKind, TypeSystemDefinition};

/// By name.
pub(crate) static TYPES: LazyLock<BTreeMap<String, TypeDefinition>> = LazyLock::new(|| {
    let document = parse_schema(muster_graphql::sdl()).expect("async-graphql to read the SDL that it wrote");
    let types = document.definitions.into_iter().filter_map(|definition| match definition {
        TypeSystemDefinition::Type(found) => Some((found.node.name.to_string(), found.node)),
        TypeSystemDefinition::Schema(_) | TypeSystemDefinition::Directive(_) => None,
    });
    types.collect()
});

pub(crate) fn field(type_name: &str, name: &str) -> Option<&'static FieldDefinition> {
    let TypeKind::Object(object) = &TYPES.get(type_name)?.kind else { return None };
    object.fields.iter().map(|field| &field.node).find(|field| field.name.node == name)
}
