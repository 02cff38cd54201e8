//! Reduces a grammar's many scopes to the few classes that the stylesheet colours.

use std::sync::LazyLock;

use syntect::parsing::{Scope, ScopeStack};

/// The first that fits a scope counts. Those without a class are code again, inside a string.
const CLASSES: [(&str, Option<&str>); 26] = [
    ("comment", Some("comment")),
    ("string", Some("string")),
    ("markup.raw", Some("string")),
    ("markup.underline.link", Some("string")),
    ("constant", Some("constant")),
    ("support.constant", Some("constant")),
    ("variable.language", Some("constant")),
    ("entity.name.constant", Some("constant")),
    ("entity.other.attribute-name", Some("constant")),
    ("support.type.property-name", Some("constant")),
    ("keyword", Some("keyword")),
    ("storage", Some("keyword")),
    ("entity.name.function", Some("function")),
    ("support.function", Some("function")),
    ("support.macro", Some("function")),
    ("variable.function", Some("function")),
    ("variable.annotation", Some("function")),
    ("entity.name.tag", Some("tag")),
    ("entity.name.section", Some("tag")),
    ("markup.heading", Some("tag")),
    ("entity", Some("type")),
    ("support.type", Some("type")),
    ("support.class", Some("type")),
    ("meta.interpolation", None),
    ("meta.template.expression", None),
    ("meta.embedded", None),
];

static SCOPES: LazyLock<Vec<(Scope, Option<&str>)>> = LazyLock::new(|| {
    CLASSES.into_iter().map(|(scope, class)| (Scope::new(scope).expect("a valid scope"), class)).collect()
});

/// A stretch of a line, from the end of the one before.
pub(super) struct Token {
    pub(super) end: usize,
    pub(super) class: Option<&'static str>,
}

/// The innermost scope that is known decides. Neighbours of one class become one token.
pub(super) fn push(tokens: &mut Vec<Token>, end: usize, scopes: &ScopeStack) {
    let known = |scope: &Scope| SCOPES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
    let class = scopes.as_slice().iter().rev().find_map(known).and_then(|(_, class)| *class);
    tokens.pop_if(|last| last.class == class);
    tokens.push(Token { end, class });
}
