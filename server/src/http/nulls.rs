//! async-graphql leaves a failed field out of `data`. GraphQL has it become null, or else its nearest parent that may.

use std::cmp::Reverse;

use async_graphql::parser::parse_query;
use async_graphql::parser::types::{BaseType, ExecutableDocument, Field, OperationType, Selection, SelectionSet, Type};
use async_graphql::{Name, PathSegment, Request, Response, Value};

use crate::schema;

/// What it takes to mend the responses to one request. It is parsed only once a field has failed.
pub(super) struct Nulls {
    query: String,
    operation_name: Option<String>,
}

impl Nulls {
    pub(super) fn of(request: &Request) -> Self {
        Self { query: request.query.clone(), operation_name: request.operation_name.clone() }
    }

    pub(super) fn fill(&self, mut response: Response) -> Response {
        let mut paths = response.errors.iter().map(|error| &error.path[..]).filter(|path| !path.is_empty()).peekable();
        // A query of which a field has run is within the limits, and so safe to parse.
        let Some(document) = paths.peek().and_then(|_| parse_query(&self.query).ok()) else { return response };
        let mut places: Vec<_> =
            paths.filter_map(|path| Some(&path[..self.nullable_depth(&document, path)?])).collect();
        places.sort_by_key(|place| Reverse(place.len()));
        for place in places {
            if let Some(value) = place.iter().try_fold(&mut response.data, step_into) {
                *value = Value::Null;
            }
        }
        response
    }

    /// The length of the longest start of the path that may be null. Zero stands for `data` itself.
    fn nullable_depth(&self, document: &ExecutableDocument, path: &[PathSegment]) -> Option<usize> {
        let chosen = self.operation_name.as_deref();
        let (_, operation) = document
            .operations
            .iter()
            .find(|(name, _)| name.zip(chosen).is_none_or(|(name, chosen)| name == chosen))?;
        let root = Type::new(match operation.node.ty {
            OperationType::Query => "Query",
            OperationType::Mutation => "Mutation",
            OperationType::Subscription => "Subscription",
        })?;
        let (mut selections, mut current, mut depth) = (vec![&operation.node.selection_set.node], &root, 0);
        for (index, segment) in path.iter().enumerate() {
            current = match (segment, &current.base) {
                (PathSegment::Index(_), BaseType::List(item)) => item,
                (PathSegment::Field(key), BaseType::Named(parent)) => {
                    let fields = fields_called(key, selections, document);
                    selections = fields.iter().map(|field| &field.selection_set.node).collect();
                    &schema::field(parent, &fields.first()?.name.node)?.ty.node
                }
                _ => return None,
            };
            if current.nullable {
                depth = index + 1;
            }
        }
        Some(depth)
    }
}

/// Fragments may each ask for a part of one field.
fn fields_called<'a>(key: &str, mut sets: Vec<&'a SelectionSet>, document: &'a ExecutableDocument) -> Vec<&'a Field> {
    let mut fields = Vec::new();
    while let Some(set) = sets.pop() {
        for selection in &set.items {
            match &selection.node {
                Selection::Field(field) => {
                    fields.extend((field.node.response_key().node == key).then_some(&field.node))
                }
                Selection::InlineFragment(fragment) => sets.push(&fragment.node.selection_set.node),
                Selection::FragmentSpread(spread) => {
                    let fragment = document.fragments.get(&spread.node.fragment_name.node);
                    sets.extend(fragment.map(|fragment| &fragment.node.selection_set.node));
                }
            }
        }
    }
    fields
}

fn step_into<'a>(value: &'a mut Value, segment: &PathSegment) -> Option<&'a mut Value> {
    // That is how async-graphql gives an object of which every field has failed.
    if matches!((&*value, segment), (Value::Null, PathSegment::Field(_))) {
        *value = Value::Object(Default::default());
    }
    match (value, segment) {
        (Value::Object(fields), PathSegment::Field(key)) => Some(fields.entry(Name::new(key)).or_default()),
        (Value::List(items), PathSegment::Index(index)) => items.get_mut(*index),
        _ => None,
    }
}
