//! How much one request may ask for. A field costs 1, and a list multiplies the cost of what it holds.

use std::sync::LazyLock;

use async_graphql::Request;
use async_graphql::parser::types::{ExecutableDocument, Selection};
use muster_domain::{Error, PageRequest, Result};
use regex::Regex;

/// The standard introspection query goes 15 deep.
pub(crate) const MAX_DEPTH: usize = 20;
/// A board with 200 cards in each column and 100 fields on each card fits.
pub(crate) const MAX_COST: usize = 200_000;
/// Of brackets. The parser recurses before any other limit is checked, and could run out of stack.
const MAX_NESTING: usize = 50;
/// For a field that reads a whole artifact, so that one request holds about twenty at most.
pub(crate) const WHOLE_FILE: usize = 10_000;
/// A search looks through everything, so one request may hold only a few.
pub(crate) const SEARCH: usize = 20_000;
/// What a list that is not paged is taken to hold.
const USUAL_LENGTH: usize = 10;

pub(crate) fn page_cost(first: Option<i32>, item: usize) -> usize {
    times(PageRequest { first, after: None }.size().unwrap_or_default(), item)
}

pub(crate) fn list_cost(item: usize) -> usize {
    times(USUAL_LENGTH, item)
}

/// Capped just past the limit, so that sums cannot overflow.
pub(crate) fn times(count: usize, item: usize) -> usize {
    count.max(1).saturating_mul(item).min(MAX_COST) + 1
}

/// Readies a request to be parsed and costed.
pub(crate) fn prepare(request: &mut Request) -> Result<()> {
    check_nesting(&request.query)?;
    // Running it reports the fault.
    let Ok(document) = request.parsed_query() else { return Ok(()) };
    check_expansion(document)?;
    // async-graphql cannot cost `first: $size` if the variable is left out, though null means the same here.
    let operations = document.operations.iter();
    let optional_numbers: Vec<_> = operations
        .flat_map(|(_, operation)| &operation.node.variable_definitions)
        .filter(|variable| variable.node.default_value.is_none() && variable.node.var_type.node.to_string() == "Int")
        .map(|variable| variable.node.name.node.clone())
        .collect();
    for name in optional_numbers {
        request.variables.entry(name).or_default();
    }
    Ok(())
}

/// async-graphql tells its limits from other faults only by their wording.
pub(crate) fn exceeded(complaint: &str) -> Option<Error> {
    if complaint == "Query is too complex." {
        return Some(too_dear());
    }
    (complaint == "Query is nested too deep." || complaint.starts_with("The recursion depth")).then(too_deep)
}

fn check_nesting(query: &str) -> Result<()> {
    // Strings and comments are matched only to pass over the brackets in them.
    static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)"""(?:\\"""|.)*?"""|"(?:\\.|[^"\\])*"|#[^\r\n]*|[\[\]{}]"#).expect("a valid pattern")
    });
    if query.bytes().filter(|byte| b"[{".contains(byte)).count() <= MAX_NESTING {
        return Ok(());
    }
    let depth = TOKENS.find_iter(query).try_fold(0, |depth: usize, token| match token.as_str() {
        "[" | "{" => (depth < MAX_NESTING).then_some(depth + 1),
        "]" | "}" => Some(depth.saturating_sub(1)),
        _ => Some(depth),
    });
    depth.map(drop).ok_or_else(too_deep)
}

/// async-graphql spells out every fragment before it checks a limit, and a few fragments can stand for billions of fields.
fn check_expansion(document: &ExecutableDocument) -> Result<()> {
    let mut sets: Vec<_> = document.operations.iter().map(|(_, operation)| &operation.node.selection_set).collect();
    let mut room = MAX_COST;
    while let Some(set) = sets.pop() {
        room = room.checked_sub(set.node.items.len()).ok_or_else(too_dear)?;
        sets.extend(set.node.items.iter().filter_map(|selection| match &selection.node {
            Selection::Field(field) => Some(&field.node.selection_set),
            Selection::InlineFragment(fragment) => Some(&fragment.node.selection_set),
            Selection::FragmentSpread(spread) => {
                document.fragments.get(&spread.node.fragment_name.node).map(|fragment| &fragment.node.selection_set)
            }
        }));
    }
    Ok(())
}

fn too_dear() -> Error {
    let message = format!("The query asks for more than {MAX_COST} values. Ask for fewer fields or smaller pages.");
    Error::Limit { field: "", message }
}

fn too_deep() -> Error {
    Error::Limit { field: "", message: format!("The query is nested too deep. The limit is {MAX_DEPTH} levels.") }
}
