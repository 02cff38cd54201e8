//! Operations that are written from the schema itself, so that no field can be forgotten.

use std::collections::{BTreeSet, HashMap, VecDeque};

use muster_testkit::World;
use serde_json::{Value, json};

const TYPES: &str = "{ __schema { types { name kind enumValues { name } inputFields { ...Input }
    fields { name type { ...Type } args { ...Input } } } } }
    fragment Input on __InputValue { name type { ...Type } }
    fragment Type on __Type { kind name ofType { name ofType { name ofType { name } } } }";

pub(crate) struct Schema(HashMap<String, Value>);

/// Gives an argument's value as it is written, from its field's name and its own. It is asked for optional ones too.
pub(crate) type Aim<'a> = &'a dyn Fn(&str, &str) -> Option<String>;

impl Schema {
    pub(crate) async fn of(world: &World) -> Self {
        let schema = world.graphql(TYPES, json!({})).await;
        Self(list(&schema["types"]).iter().map(|one| (name(one).into(), one.clone())).collect())
    }

    pub(crate) fn fields(&self, of: &str) -> &[Value] {
        list(&self.0[of]["fields"])
    }

    /// As `Type_field`, of every type that a query can give.
    pub(crate) fn readable_fields(&self) -> BTreeSet<String> {
        let types = self.first_ways("Query").into_keys().chain(["Query"]);
        types.flat_map(|of| self.fields(of).iter().map(move |field| format!("{of}_{}", name(field)))).collect()
    }

    /// Queries that between them ask for all that lies beneath a root field. Each type is opened where it is first
    /// reached, and gives its plain values wherever else. Each field is named as `Type_field`.
    pub(crate) fn everything(&self, root: &Value, aim: Aim<'_>) -> Vec<String> {
        let mut ways = self.first_ways(type_name(root));
        ways.insert(type_name(root), root);
        self.select("Query", root, &ways, aim).into_iter().map(|query| format!("{{ {query} }}")).collect()
    }

    /// The field with its arguments, and as little as may be beneath it.
    pub(crate) fn least(&self, field: &Value, aim: Aim<'_>) -> String {
        let beneath = if self.is_object(field) { "{ __typename }" } else { "" };
        format!("{} {beneath}", self.call(field, aim))
    }

    /// In parts, where the whole would cost more than one request may.
    fn select(&self, of: &str, field: &Value, ways: &HashMap<&str, &Value>, aim: Aim<'_>) -> Vec<String> {
        const PART_BYTES: usize = 2500;
        let call = format!("{of}_{}: {}", name(field), self.call(field, aim));
        if !self.is_object(field) {
            return vec![call];
        }
        let (inner, opens) = (type_name(field), std::ptr::eq(ways[type_name(field)], field));
        let mut parts = vec![String::from("__typename")];
        for field in self.fields(inner).iter().filter(|field| opens || !self.is_object(field)) {
            for beneath in self.select(inner, field, ways, aim) {
                match parts.last_mut().filter(|part| part.len() + beneath.len() < PART_BYTES) {
                    Some(part) => *part += &format!(" {beneath}"),
                    None => parts.push(beneath),
                }
            }
        }
        parts.into_iter().map(|part| format!("{call} {{ {part} }}")).collect()
    }

    /// For each type, the field by which the shortest way leads to it.
    fn first_ways<'a>(&'a self, start: &'a str) -> HashMap<&'a str, &'a Value> {
        let (mut ways, mut queue) = (HashMap::new(), VecDeque::from([start]));
        while let Some(of) = queue.pop_front() {
            for field in self.fields(of).iter().filter(|field| self.is_object(field)) {
                if !ways.contains_key(type_name(field)) {
                    ways.insert(type_name(field), field);
                    queue.push_back(type_name(field));
                }
            }
        }
        ways
    }

    fn call(&self, field: &Value, aim: Aim<'_>) -> String {
        match self.arguments(name(field), list(&field["args"]), aim) {
            none if none.is_empty() => name(field).into(),
            arguments => format!("{}({arguments})", name(field)),
        }
    }

    fn arguments(&self, field: &str, inputs: &[Value], aim: Aim<'_>) -> String {
        let given = inputs.iter().filter_map(|input| {
            let required = || (input["type"]["kind"] == "NON_NULL").then(|| self.any_value(field, input, aim));
            Some(format!("{}: {}", name(input), aim(field, name(input)).or_else(required)?))
        });
        given.collect::<Vec<_>>().join(", ")
    }

    /// One value will do for a list, too.
    fn any_value(&self, field: &str, input: &Value, aim: Aim<'_>) -> String {
        let of = &self.0[type_name(input)];
        match (name(of), of["kind"].as_str().unwrap()) {
            (_, "ENUM") => name(&of["enumValues"][0]).into(),
            (_, "INPUT_OBJECT") => format!("{{ {} }}", self.arguments(field, list(&of["inputFields"]), aim)),
            ("Boolean", _) => "false".into(),
            ("String", _) => r#""x""#.into(),
            _ => "1".into(),
        }
    }

    fn is_object(&self, field: &Value) -> bool {
        self.0[type_name(field)]["kind"] == "OBJECT"
    }
}

pub(crate) fn name(of: &Value) -> &str {
    of["name"].as_str().unwrap()
}

/// Without the lists and exclamation marks around it.
fn type_name(field: &Value) -> &str {
    std::iter::successors(Some(&field["type"]), |of| of.get("ofType")).find_map(|of| of["name"].as_str()).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
